package cdkkarpenter

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsautoscaling"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

const podIdentityAgent = "eks-pod-identity-agent"

// survey is what the rest of the app gives the cluster.
type survey struct {
	// supports keep the controller running and connected: compute, add-ons, access, routes and endpoints.
	supports []support
	// loadBalancerControllers have a webhook that every new Service must pass.
	loadBalancerControllers []constructs.IConstruct
	// admittedRoles are the ARNs of roles that have cluster access already.
	admittedRoles       []string
	hasPodIdentityAgent bool
	fargateSelectors    []podSelector
	// Linux nodes by their taints: none, only criticalAddonsTaint, or others. A deploy-time count is infinite.
	generalNodes, criticalNodes, taintedNodes float64
}

type support struct {
	constructs.IConstruct
	roleArn string
}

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
	fargateProfileResource interface {
		awscdk.CfnResource
		PodExecutionRoleArn() *string
	}
)

// survey sorts constructs by their Go type, which costs no round trip, and reads only those that matter.
func (s *settings) survey(all []constructs.IConstruct) *survey {
	found, cluster := &survey{}, s.cluster
	routeTables := sync.OnceValue(s.routeTableIDs)
	for _, c := range all {
		switch c := c.(type) {
		case nodegroupResource:
			found.addNodegroup(cluster, c)
		case awsautoscaling.AutoScalingGroup:
			found.addAutoScalingGroup(cluster, c)
		case fargateProfileResource:
			found.addFargateProfile(cluster, c)
		case awseks.FargateProfile: // its resource is a custom one
			found.addFargateProfile(cluster, resourceOf(c))
		case addonResource:
			// CoreDNS is left out: the controller does without it, and it may have to wait for our pools.
			p := properties[struct{ ClusterName, AddonName string }](c)
			if cluster.isNamed(p.ClusterName) && slices.Contains([]string{podIdentityAgent, "vpc-cni", "kube-proxy"}, p.AddonName) {
				found.supports = append(found.supports, support{IConstruct: c})
				found.hasPodIdentityAgent = found.hasPodIdentityAgent || p.AddonName == podIdentityAgent
			}
		case accessEntryResource:
			if p := properties[struct{ ClusterName, PrincipalArn, Type string }](c); cluster.isNamed(p.ClusterName) && strings.HasPrefix(p.Type, "EC2") {
				found.supports = append(found.supports, support{c, p.PrincipalArn})
				found.admittedRoles = append(found.admittedRoles, p.PrincipalArn)
			}
		case awseks.AwsAuth:
			if cluster.owns(resourceOf(c.Node().FindChild(new("manifest")))) {
				found.supports = append(found.supports, support{IConstruct: c})
			}
		case awseks.HelmChart:
			if valueOf(c.Chart()) == "aws-load-balancer-controller" && cluster.owns(resourceOf(c)) {
				found.loadBalancerControllers = append(found.loadBalancerControllers, c)
			}
		case awsec2.CfnVPCEndpoint:
			if s.vpc != nil && valueOf(c.VpcId()) == *s.vpc.VpcId() {
				found.supports = append(found.supports, support{IConstruct: c})
			}
		case awsec2.CfnRoute:
			if slices.Contains(routeTables(), valueOf(c.RouteTableId())) {
				found.supports = append(found.supports, support{IConstruct: c})
			}
		}
	}
	return found
}

func (c *cluster) owns(resource awscdk.CfnResource) bool {
	return c.isNamed(properties[struct{ ClusterName string }](resource).ClusterName)
}

func (s *survey) addNodegroup(cluster *cluster, resource awscdk.CfnResource) {
	p := properties[struct {
		ClusterName, NodeRole, AmiType string
		ScalingConfig                  struct{ DesiredSize *float64 }
		Taints                         []struct{ Key, Effect string }
	}](resource)
	if !cluster.isNamed(p.ClusterName) {
		return
	}
	s.supports = append(s.supports, support{resource, p.NodeRole})
	s.admittedRoles = append(s.admittedRoles, p.NodeRole)
	if strings.HasPrefix(p.AmiType, "WINDOWS") {
		return
	}
	count := &s.generalNodes
	for _, taint := range p.Taints {
		if taint.Key == criticalAddonsTaint && count == &s.generalNodes {
			count = &s.criticalNodes
		} else if taint.Key != criticalAddonsTaint && taint.Effect != "PREFER_NO_SCHEDULE" {
			count = &s.taintedNodes
		}
	}
	size := valueOr(p.ScalingConfig.DesiredSize, 2) // EKS's default
	if token.IsNumber(size) {
		size = math.Inf(1)
	}
	*count += size
}

// addAutoScalingGroup knows a group that was connected to the cluster by the cluster's name in its bootstrap script.
func (s *survey) addAutoScalingGroup(cluster *cluster, group awsautoscaling.AutoScalingGroup) {
	var script, roleArn string
	_ = attempt(func() { script, roleArn = *group.UserData().Render(), *group.Role().RoleArn() }) // a launch template may lack them
	named := strings.Contains(script, " "+cluster.ref+" ") || strings.Contains(script, `"`+cluster.ref+`"`)
	if !named && !strings.HasPrefix(*group.Node().Path(), cluster.path+"/") {
		return
	}
	s.supports = append(s.supports, support{group, roleArn})
	if cluster.usesAwsAuth() { // elsewhere the CDK gives such a group no access entry
		s.admittedRoles = append(s.admittedRoles, roleArn)
	}
	p := properties[struct{ DesiredCapacity, MinSize string }](resourceOf(group.Node().FindChild(new("ASG"))))
	size, err := strconv.ParseFloat(cmp.Or(p.DesiredCapacity, p.MinSize), 64)
	if err != nil {
		size = math.Inf(1)
	}
	s.generalNodes += size
}
