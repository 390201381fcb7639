package order

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hosting"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/set"
)

// SetOrder makes the stack go away cleanly. CloudFormation deletes in reverse order of dependency, and only the
// deletion of a class waits for its instances. So a pool depends on its class, a class on the controller, and the
// controller on all that it needs in order to terminate them: what the other parts made, and what the survey found.
func (s *Survey) SetOrder(forController []constructs.IDependable, forObject stacks.Needs) (problems field.Problems) {
	if s.in.Charts != nil {
		problems = s.orderCharts(forController)
	} else {
		s.orderClasses(forController)
	}
	s.orderNetwork()
	s.orderObjects(forObject)
	return problems
}

// orderClasses is for a controller that runs whatever becomes of this app. Classes wait for what their nodes need.
func (s *Survey) orderClasses(needs []constructs.IDependable) {
	needs = append(slices.Clip(needs), s.in.vpcAndSubnets()...)
	for _, found := range s.supports {
		isOwnEntry := found.nodes == nil && s.in.NodeRoleOf(found.roleArn) != nil
		if !found.late && (found.isNetwork || isOwnEntry) {
			needs = append(needs, found.IConstruct)
		}
	}
	for _, o := range s.in.Objects {
		if o.Resource != nil && s.in.ClassOf(o) == nil {
			cdkx.Node(o.Resource).AddDependency(needs...)
		}
	}
}

func (in Installation) vpcAndSubnets() (needs []constructs.IDependable) {
	if in.Network.Vpc != nil {
		needs = append(needs, in.Network.Vpc)
	}
	for _, subnet := range in.Network.Subnets {
		needs = append(needs, subnet)
	}
	return needs
}

func (s *Survey) orderCharts(forController []constructs.IDependable) (problems field.Problems) {
	needs := slices.Concat(forController, s.in.vpcAndSubnets())
	for _, found := range s.supports {
		if found.late {
			problems = append(problems, s.putBeforeClasses(found)...)
		} else {
			needs = append(needs, found.IConstruct)
		}
	}
	for _, chart := range s.loadBalancerControllers {
		if s.loadBalancerNeedsOurNodes() {
			problems = append(problems, s.putAfterPools(chart)...)
		} else if !s.in.dependsOnOurStack(s.in.StackOf(chart), "") {
			needs = append(needs, chart) // its webhook must be up before our chart's Service
		}
	}
	for _, chart := range s.in.Charts {
		cdkx.Node(chart).AddDependency(needs...) // for the CRD chart too, which gives a new identity time to spread
	}
	return problems
}

func (s *Survey) orderObjects(forObject stacks.Needs) {
	for _, o := range s.in.Objects {
		dependOn(o, forObject[o]...)
		o.Stack.HasLateNeeds = o.Stack.HasLateNeeds || slices.ContainsFunc(o.Uses, s.Waits)
		if base := s.in.BaseOf(o); base != nil {
			followBase(o, base)
		}
		if s.in.ClassOf(o) == nil {
			follow(o, s.in.Ready, s.in.Home)
		}
	}
	// The pools come last, so that one in the wrong stack is what gets reported.
	for _, o := range s.in.Objects {
		if class := s.in.ClassOf(o); class != nil && class.Resource != nil {
			followClass(o, class)
		}
		if o.Kind() == manifest.KindCapacityBuffer {
			s.followPools(o)
		}
	}
}

// FinishOrder adds the dependencies that SetOrder has left open to a gate or the latch.
func (s *Survey) FinishOrder() {
	for _, o := range s.in.Objects {
		dependOn(o, o.Follows)
	}
}

// follow orders two stacks at once, since only that can make a cycle to report.
func follow(o *stacks.Object, earlier awscdk.CfnResource, in *stacks.Stack) {
	if in == o.Stack {
		o.Follows = earlier
	} else {
		dependOn(o, earlier)
	}
}

// followPools has a buffer deleted before the pools of its stack, so that it asks for no nodes while they drain.
func (s *Survey) followPools(buffer *stacks.Object) {
	for _, o := range s.in.Objects {
		if o.Kind() == manifest.KindNodePool && o.Stack == buffer.Stack {
			dependOn(buffer, o.Resource)
		}
	}
}

func dependOn(o *stacks.Object, resources ...awscdk.CfnResource) {
	for _, resource := range resources {
		if o.Resource != nil && resource != nil {
			o.Resource.AddResourceDependency(resource, new("Karpenter's delete order"))
		}
	}
}

// followBase has a variant wait for its base, and so for that one's profile, access and grants.
func followBase(variant, base *stacks.Object) {
	if cdkx.Attempt(func() { dependOn(variant, base.Resource) }) == nil {
		return
	}
	variant.Problems.Errorf(rule.DeleteOrder, "", "this class holds a pool's kubelet settings and copies class %q, but that one is in %s, "+
		"which depends on this stack; use YamlOptions.Scope to put the pool there, or in a later stack", base.Name(), base.Stack.Path)
	variant.DropResource() // its manifest may refer to that stack too
}

func followClass(pool, class *stacks.Object) {
	if cdkx.Attempt(func() { follow(pool, class.Resource, class.Stack) }) != nil {
		pool.Problems.Errorf(rule.DeleteOrder, set.ClassRefPath.Child("name"), "the class is in %s, which depends on this pool's stack; "+
			"put the pool there, or in a later stack", class.Stack.Path)
	}
}

// putBeforeClasses is for what the controller cannot wait for without a cycle. Some classes can wait for it instead.
func (s *Survey) putBeforeClasses(found support) (problems field.Problems) {
	stack, home := s.in.StackOf(found.IConstruct), s.in.Home
	var exposed []string
	for _, o := range s.in.Objects {
		switch {
		case o.Kind() != manifest.KindEC2NodeClass || o.Resource == nil:
		case stack.Encloses(o.Stack) && !home.Encloses(o.Stack), stack == o.Stack, o.Stack.Top != home.Top && stack.Objects == 0:
			cdkx.Node(o.Resource).AddDependency(found.IConstruct)
		default:
			exposed = append(exposed, o.Name())
		}
	}
	// The controller survives the loss of some nodes if it has others, unless they take a role's access with them.
	spare := found.nodes != nil && (s.in.OnFargate || s.Nodes.ForAddons() > 0) && s.in.NodeRoleOf(found.roleArn) == nil
	if len(exposed) > 0 && !spare {
		problems.Warnf(rule.DeleteOrder, "", "the controller may need %s, but its stack depends on this one and is deleted first, which "+
			"can leave the instances of class %q running; put Karpenter in a stack of its own, after that one", cdkx.Path(found.IConstruct), exposed[0])
	}
	return problems
}

const loadBalancerController = "aws-load-balancer-controller"

// loadBalancerNeedsOurNodes is true where its pods can run only on nodes that Karpenter will launch. If Karpenter's
// chart waited for it then, each would wait for the other.
func (s *Survey) loadBalancerNeedsOurNodes() bool {
	pods := hosting.Pod{Namespace: "kube-system", Labels: map[string]string{hosting.NameLabel: loadBalancerController}}
	return s.in.OwnCapacity && s.in.Cluster.Owned && s.Nodes[hosting.General] == 0 && !s.Fargate.Select(pods)
}

func (s *Survey) putAfterPools(chart constructs.IConstruct) (problems field.Problems) {
	stack, waits := s.in.StackOf(chart), false
	for _, o := range s.in.Objects {
		if o.Kind() == manifest.KindNodePool && o.Stack == stack && o.Resource != nil {
			cdkx.Node(chart).AddDependency(o.Resource)
			waits = true
		}
	}
	if !waits {
		problems.Warnf(rule.ControllerCapacity, "ControllerCapacity", "the load balancer controller has no node to run on, so its Helm "+
			"install would time out; add a pool to its stack, %s, or give the cluster untainted nodes", stack.Path)
	}
	return problems
}
