package cdkkarpenter

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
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
	admittedRoles           []admission
	al2Nodegroups           []constructs.IConstruct
	hasPodIdentityAgent     bool
	fargateSelectors        []podSelector
}

type support struct {
	constructs.IConstruct
	roleArn string
	// nodes is nil for all but a group of instances.
	nodes *nodeCount
	// late says that its stack depends on ours, so that the controller cannot wait for it.
	late bool
}

// nodeCount has Linux nodes by their taints: none, only criticalAddonsTaint, or others. A deploy-time count is infinite.
type nodeCount struct{ general, critical, tainted float64 }

// admission is cluster access that a role has without us, by the type of its access entry.
type admission struct {
	roleArn, entryType string
	byNodegroup        bool
}

// nodes counts those that are there before the controller.
func (s *survey) nodes() (sum nodeCount) {
	for _, support := range s.supports {
		if n := support.nodes; n != nil && !support.late {
			sum = nodeCount{sum.general + n.general, sum.critical + n.critical, sum.tainted + n.tainted}
		}
	}
	return sum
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

// survey takes a stage's constructs, in preorder.
func (k *karpenter) survey(all []constructs.IConstruct) *survey {
	found := k.classify(k.inOurEnvironment(all))
	waits := k.waitsForUs()
	found.supports = slices.DeleteFunc(found.supports, func(s support) bool { return waits(s.IConstruct) })
	found.loadBalancerControllers = slices.DeleteFunc(found.loadBalancerControllers, waits)
	for i, s := range found.supports {
		found.supports[i].late = k.dependsOnOurStack(k.stackOf(s.IConstruct), s.roleArn)
	}
	return found
}

// inOurEnvironment leaves out the stages and stacks in which our cluster's name means another cluster.
func (k *karpenter) inOurEnvironment(all []constructs.IConstruct) (kept []constructs.IConstruct) {
	var rivals []string // stacks of no fixed environment differ only by having a Karpenter each
	for _, c := range all {
		if other, ok := c.(*karpenter); ok && other.home.top != k.home.top && k.cluster.isNamed(other.cluster.name()) {
			rivals = append(rivals, other.home.top)
		}
	}
	environment := *k.home.Environment()
	for i := 1; i < len(all); i++ {
		_, foreign := all[i].(awscdk.Stage)
		if stack, ok := all[i].(awscdk.Stack); ok && stack != k.home.Stack {
			foreign = *stack.Environment() != environment || (rivals != nil && slices.Contains(rivals, *stack.Node().Path()))
		}
		if foreign {
			i += len(*all[i].Node().FindAll(constructs.ConstructOrder_PREORDER)) - 1
		} else {
			kept = append(kept, all[i])
		}
	}
	return kept
}

// classify sorts constructs by their Go type, which costs no round trip, and reads only those that matter.
func (s *settings) classify(all []constructs.IConstruct) *survey {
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
			found.addAccessEntry(cluster, c)
		case awseks.AwsAuth:
			if cluster.owns(resourceOf(c.Node().FindChild(new("manifest")))) {
				found.supports = append(found.supports, support{IConstruct: c})
			}
		case awseks.HelmChart:
			if valueOf(c.Chart()) == "aws-load-balancer-controller" && cluster.owns(resourceOf(c)) {
				found.loadBalancerControllers = append(found.loadBalancerControllers, c)
			}
		case awsec2.CfnVPCEndpoint:
			if s.vpc != nil && valueOf(c.VpcId()) == *s.vpc.VpcId() && servesController(c) {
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

var controllerServices = regexp.MustCompile(`\.(ec2|ecr\.api|ecr\.dkr|eks|eks-auth|s3|sqs|ssm|sts)(\.cn)?($|[\] ])`)

// servesController reads the service's name, which may be joined from the region at deploy time.
func servesController(endpoint awsec2.CfnVPCEndpoint) bool {
	return controllerServices.MatchString(fmt.Sprint(endpoint.Stack().Resolve(valueOf(endpoint.ServiceName()))))
}

func (s *survey) addAccessEntry(cluster *cluster, resource awscdk.CfnResource) {
	p := properties[struct{ ClusterName, PrincipalArn, Type string }](resource)
	if !cluster.isNamed(p.ClusterName) {
		return
	}
	s.admittedRoles = append(s.admittedRoles, admission{roleArn: p.PrincipalArn, entryType: cmp.Or(p.Type, "STANDARD")})
	if p.Type == entryType(false) || p.Type == entryType(true) {
		s.supports = append(s.supports, support{IConstruct: resource, roleArn: p.PrincipalArn})
	}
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
	windows, nodes := strings.HasPrefix(p.AmiType, "WINDOWS"), &nodeCount{}
	s.supports = append(s.supports, support{IConstruct: resource, roleArn: p.NodeRole, nodes: nodes})
	s.admittedRoles = append(s.admittedRoles, admission{roleArn: p.NodeRole, entryType: entryType(windows), byNodegroup: true})
	if windows {
		return
	}
	if strings.HasPrefix(p.AmiType, "AL2_") {
		s.al2Nodegroups = append(s.al2Nodegroups, resource)
	}
	count := &nodes.general
	for _, taint := range p.Taints {
		switch {
		case taint.Effect == "PREFER_NO_SCHEDULE":
		case taint.Key != criticalAddonsTaint:
			count = &nodes.tainted
		case count == &nodes.general:
			count = &nodes.critical
		}
	}
	if *count = valueOr(p.ScalingConfig.DesiredSize, 2); token.IsNumber(*count) { // 2 is EKS's default
		*count = math.Inf(1)
	}
}

// addAutoScalingGroup knows a group that was connected to the cluster by the cluster's name in its bootstrap script.
func (s *survey) addAutoScalingGroup(cluster *cluster, group awsautoscaling.AutoScalingGroup) {
	var script, roleArn string
	_ = attempt(func() { script, roleArn = *group.UserData().Render(), *group.Role().RoleArn() }) // a launch template may lack them
	named := strings.Contains(script, " "+cluster.ref+" ") || strings.Contains(script, `"`+cluster.ref+`"`)
	if !named && !strings.HasPrefix(*group.Node().Path(), cluster.path+"/") {
		return
	}
	// The CDK gives such a group no access entry, and makes this output where it does not map the role either.
	if cluster.usesAwsAuth() && group.Node().TryFindChild(new("InstanceRoleARN")) == nil {
		s.admittedRoles = append(s.admittedRoles, admission{roleArn: roleArn, entryType: entryType(false)})
	}
	p := properties[struct{ DesiredCapacity, MinSize string }](resourceOf(group.Node().FindChild(new("ASG"))))
	size, err := strconv.ParseFloat(cmp.Or(p.DesiredCapacity, p.MinSize), 64)
	if err != nil {
		size = math.Inf(1)
	}
	s.supports = append(s.supports, support{IConstruct: group, roleArn: roleArn, nodes: &nodeCount{general: size}})
}
