// Package order surveys what the rest of the app gives the cluster, and sets the order in which a stack is deleted.
package order

import (
	"cmp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// Installation is the parts that are to be put in order.
type Installation struct {
	*stacks.Layout
	Network cluster.Network
	// ClassSubnets are the subnets that any class has been given as constructs.
	ClassSubnets []awsec2.ISubnet
	Objects      []*stacks.Object
	// Charts are the controller's releases, and Ready is complete once it runs. They are nil where it is not ours.
	Charts []constructs.IConstruct
	Ready  awscdk.CfnResource
	// OwnCapacity is true if the controller has nodes or a Fargate profile of its own, and OnFargate if it runs there.
	OwnCapacity, OnFargate bool
	// ClassOf returns a pool's class, and BaseOf the class that a variant copies. For any other object they return nil.
	ClassOf, BaseOf func(*stacks.Object) *stacks.Object
	// NodeRoleOf returns the role of an ARN if any of our nodes have it, or else nil.
	NodeRoleOf func(arn string) awsiam.IRole
	// IsOurRole reports whether the library has created a role.
	IsOurRole func(awsiam.IRole) bool
	// Rivals are the paths of deployed stacks that install Karpenter on another cluster of the same name.
	Rivals []string
}

// Survey is what the rest of the app gives the cluster.
type Survey struct {
	cluster.Contents
	// Problems name the constructs that could not be read.
	Problems field.Problems
	// Waits reports whether the user has made a construct wait for this installation.
	Waits func(constructs.IConstruct) bool

	in Installation
	// supports keep the controller running and connected: compute, add-ons, access, routes and endpoints.
	supports []support
	network  network
	// networkParts end up as those that are no supports.
	networkParts []networkPart
	groupRules   []constructs.IConstruct
	endpoints    []awsec2.CfnVPCEndpoint
	// loadBalancerControllers have a webhook that every new Service must pass.
	loadBalancerControllers []constructs.IConstruct
}

type support struct {
	constructs.IConstruct
	roleArn string
	// nodes is nil for all but a group of instances.
	nodes     cluster.NodeCount
	isNetwork bool
	// late is true if its stack depends on ours, so that the controller cannot wait for it.
	late bool
}

// TakeSurvey takes the constructs of the installation's stage, in preorder.
func TakeSurvey(in Installation, stage []constructs.IConstruct) *Survey {
	s := &Survey{in: in, network: in.readNetwork(), Contents: cluster.Contents{Nodes: cluster.NodeCount{}}}
	s.classify(in.inOurEnvironment(stage))
	s.IsPartial = s.Problems != nil
	s.HasNewWindowsClass = slices.ContainsFunc(in.Objects, func(o *stacks.Object) bool {
		return o.Kind() == manifest.KindEC2NodeClass && o.ClassSpec().IsWindows() && !o.Lifecycle.Adopt
	})
	waits := in.waitsForUs()
	s.Waits, s.AgentWaits = waits, waits(s.PodIdentityAgent)
	s.supports = slices.DeleteFunc(s.supports, func(found support) bool { return waits(found.IConstruct) })
	s.settleNetwork(waits)
	s.loadBalancerControllers = slices.DeleteFunc(s.loadBalancerControllers, waits)
	for i, found := range s.supports {
		s.supports[i].late = in.dependsOnOurStack(in.StackOf(found.IConstruct), found.roleArn)
		for kind, count := range found.nodes {
			if !s.supports[i].late {
				s.Nodes[kind] += count
			}
		}
	}
	return s
}

// inOurEnvironment leaves out the stages and stacks in which our cluster's name means another cluster.
func (in Installation) inOurEnvironment(all []constructs.IConstruct) (kept []constructs.IConstruct) {
	for i := 1; i < len(all); i++ {
		_, foreign := all[i].(awscdk.Stage)
		_, nested := all[i].(awscdk.NestedStack) // it has the environment of its parent
		if stack, ok := all[i].(awscdk.Stack); ok && !nested && stack != in.Home.Stack {
			foreign = *stack.Environment() != in.Environment() || (in.Rivals != nil && slices.Contains(in.Rivals, cdkx.Path(stack)))
		}
		if foreign {
			i += len(cdkx.Below(all[i])) - 1
		} else {
			kept = append(kept, all[i])
		}
	}
	return kept
}

// waitsForUs returns a test for whether the user has made a construct, or a scope of it, wait for this installation,
// by any chain of Node().AddDependency. To wait for such a construct would be a cycle.
func (in Installation) waitsForUs() func(constructs.IConstruct) bool {
	known := map[constructs.IConstruct]bool{nil: false, in.Home.Stack: false}
	if in.Cluster.Owned && in.Charts != nil {
		known[in.Cluster.Construct] = false // the charts wait for it
	}
	for _, chart := range in.Charts {
		known[chart] = true
	}
	for _, o := range in.Objects {
		known[o.Construct] = true
	}
	var waits func(constructs.IConstruct) bool
	// A dependency takes in all below its target, and the charts can be below the cluster.
	holdsOneThatWaits := func(target constructs.IConstruct) bool { return slices.ContainsFunc(cdkx.Below(target), waits) }
	waits = func(c constructs.IConstruct) bool {
		if _, seen := known[c]; !seen {
			known[c] = false // dependencies may lead back here
			node := cdkx.Node(c)
			known[c] = slices.ContainsFunc(*node.Dependencies(), holdsOneThatWaits) || waits(node.Scope())
		}
		return known[c]
	}
	return waits
}

// dependsOnOurStack judges a stack that has something for our cluster, with the role that this uses, if any.
// References between stacks are not yet resolved, so it goes by what each stack is known to hold.
func (in Installation) dependsOnOurStack(stack *stacks.Stack, roleArn string) bool {
	if stack == in.Home {
		return false
	}
	vpc := cmp.Or[constructs.IConstruct](in.Network.Vpc, in.Cluster.Construct)
	ours, theirs := in.Branch(in.Home, stack), in.Branch(stack, in.Home)
	isInOurs := func(c constructs.IConstruct) bool {
		return ours != nil && cdkx.ResourceOf(c) != nil && ours.Encloses(in.StackOf(c))
	}
	role := in.NodeRoleOf(roleArn)
	usesOurRole := role != nil && isInOurs(role)
	switch {
	case theirs == nil:
		return usesOurRole
	case theirs.Encloses(in.ClusterStack), theirs.Encloses(in.StackOf(vpc)), ours != nil && ours.Follows(theirs):
		return false
	}
	return usesOurRole || isInOurs(in.Cluster.Construct) || isInOurs(vpc) || in.HoldsObjects(theirs) || (ours != nil && theirs.Follows(ours))
}
