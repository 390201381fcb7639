package order

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsautoscaling"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hosting"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// The L1 resources of awseks and awseksv2 are different Go types, so these name what tells each kind apart.
type (
	nodegroupResource interface {
		awscdk.CfnResource
		NodeRole() *string
		ScalingConfig() any
	}
	addonResource interface {
		awscdk.CfnResource
		AddonName() *string
	}
	accessEntryResource interface {
		awscdk.CfnResource
		PrincipalArn() *string
		KubernetesGroups() *[]*string
	}
)

// classify sorts constructs by their Go type, which costs no round trip, and reads only those that matter.
func (s *Survey) classify(all []constructs.IConstruct) {
	for _, c := range all {
		var err error
		switch c := c.(type) {
		case nodegroupResource:
			err = s.addNodegroup(c)
		case awsautoscaling.AutoScalingGroup:
			err = s.addAutoScalingGroup(c)
		case addonResource:
			err = s.addAddon(c)
		case accessEntryResource:
			err = s.addAccessEntry(c)
		case awseks.Cluster, awseksv2.Cluster:
			// To delete this patch moves CoreDNS from Fargate to our nodes, where its disruption budget holds the last one.
			if patch := cdkx.Child(c, cdkx.ClusterCoreDNSPatch); patch != nil {
				err = s.ifOurs(cdkx.Child(patch, cdkx.PatchResource), func() { s.add(support{IConstruct: patch}) })
			}
		case awseks.AwsAuth:
			err = s.ifOurs(cdkx.Child(c, cdkx.AwsAuthManifest), func() { s.add(support{IConstruct: c}) })
		case awseks.HelmChart:
			if !slices.Contains(s.in.Charts, constructs.IConstruct(c)) && opt.Value(c.Chart()) == loadBalancerController {
				err = s.ifOurs(c, func() { s.loadBalancerControllers = append(s.loadBalancerControllers, c) })
			}
		default:
			if !s.addNetworkPart(c) {
				err = s.addFargateProfile(c)
			}
		}
		if err != nil {
			s.Problems.Warnf(rule.UnreadableResource, field.Path(cdkx.Path(c)), "this construct cannot be read with this version of "+
				"the CDK, because %v. If Karpenter's controller needs it, a destroy may delete it too early; make Karpenter's Chart() depend on it", err)
		}
	}
}

func (s *Survey) add(found support) { s.supports = append(s.supports, found) }

// ifOurs calls add if a chart or manifest is applied to our cluster.
func (s *Survey) ifOurs(c constructs.IConstruct, add func()) error {
	p, err := cdkx.Properties[struct{ ClusterName string }](c, "ClusterName")
	if s.in.Cluster.IsNamed(p.ClusterName) {
		add()
	}
	return err
}

func (s *Survey) addFargateProfile(candidate constructs.IConstruct) error {
	resource, selectors, err := s.in.Cluster.FargateProfile(candidate)
	if resource != nil {
		s.add(support{IConstruct: resource})
		s.Fargate = append(s.Fargate, selectors...)
	}
	return err
}

// addAddon leaves CoreDNS out: the controller does without it, and it may have to wait for our pools.
func (s *Survey) addAddon(resource awscdk.CfnResource) error {
	p, err := cdkx.Properties[struct{ ClusterName, AddonName string }](resource, "ClusterName", "AddonName")
	if s.in.Cluster.IsNamed(p.ClusterName) && slices.Contains([]string{cluster.PodIdentityAgent, "vpc-cni", "kube-proxy"}, p.AddonName) {
		s.add(support{IConstruct: resource})
		if p.AddonName == cluster.PodIdentityAgent {
			s.PodIdentityAgent = resource
		}
	}
	return err
}

func (s *Survey) addAccessEntry(resource awscdk.CfnResource) error {
	p, err := cdkx.Properties[struct{ ClusterName, PrincipalArn, Type string }](resource, "ClusterName", "PrincipalArn")
	if !s.in.Cluster.IsNamed(p.ClusterName) {
		return err
	}
	s.Access = append(s.Access, cluster.RoleAccess{RoleArn: p.PrincipalArn, EntryType: cmp.Or(p.Type, "STANDARD"), Entry: resource})
	if p.Type == cluster.EntryType(false) || p.Type == cluster.EntryType(true) {
		s.add(support{IConstruct: resource, roleArn: p.PrincipalArn})
	}
	return nil
}

func (s *Survey) addNodegroup(resource awscdk.CfnResource) error {
	p, err := cdkx.Properties[struct {
		hosting.Nodegroup
		ClusterName, NodeRole string
		ScalingConfig         struct{ DesiredSize *float64 }
	}](resource, "ClusterName", "NodeRole")
	if !s.in.Cluster.IsNamed(p.ClusterName) {
		return err
	}
	count := opt.Or(p.ScalingConfig.DesiredSize, 2) // EKS's default
	if token.IsNumber(count) {
		count = math.Inf(1)
	}
	s.add(support{IConstruct: resource, roleArn: p.NodeRole, nodes: cluster.NodeCount{p.Nodes(): count}})
	entryType := cluster.EntryType(p.Nodes() == hosting.Windows)
	s.Access = append(s.Access, cluster.RoleAccess{RoleArn: p.NodeRole, EntryType: entryType, ByNodegroup: true})
	if strings.HasPrefix(p.AmiType, "AL2_") {
		s.AL2Nodegroups = append(s.AL2Nodegroups, resource)
	}
	return nil
}

// addAutoScalingGroup knows a group that was connected to the cluster by the cluster's name in its bootstrap script.
func (s *Survey) addAutoScalingGroup(group awsautoscaling.AutoScalingGroup) error {
	var script, roleArn string
	_ = cdkx.Attempt(func() { script, roleArn = *group.UserData().Render(), *group.Role().RoleArn() }) // a launch template may lack them
	ours := s.in.Cluster
	named := strings.Contains(script, " "+ours.Ref+" ") || strings.Contains(script, `"`+ours.Ref+`"`)
	if !named && !strings.HasPrefix(cdkx.Path(group), ours.Path+"/") {
		return nil
	}
	// The CDK gives such a group no access entry, only a mapping in aws-auth.
	if ours.UsesAwsAuth() && cdkx.Child(group, cdkx.GroupRoleOutput) == nil {
		s.Access = append(s.Access, cluster.RoleAccess{RoleArn: roleArn, EntryType: cluster.EntryType(false)})
	}
	p, err := cdkx.Properties[struct{ DesiredCapacity, MinSize string }](cdkx.Child(group, cdkx.GroupResource), "MinSize")
	size, notLiteral := strconv.ParseFloat(cmp.Or(p.DesiredCapacity, p.MinSize), 64)
	if notLiteral != nil {
		size = math.Inf(1)
	}
	s.add(support{IConstruct: group, roleArn: roleArn, nodes: cluster.NodeCount{hosting.General: size}})
	return err
}
