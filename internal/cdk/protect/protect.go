// Package protect makes a deploy protect itself, with nothing but the CDK's own kubectl handler.
//
// A gate waits until an object is Ready. The guard refuses, before anything has changed, a deploy that would harm
// running nodes. The latch stops a destroy while a node runs. In each stack they are created in this order:
//
//	Guard        the record and its admission policies
//	Controllers  a look at the controllers that run already
//	MayDeploy    the proposal, which the policies may refuse
//	             … instance profiles, aws-auth and the charts …
//	Latch        commits the record; the policies may refuse its deletion
//	             … each class, its gate, and its pools …
//	Deployed     arms the latch, and notes the version of Kubernetes
//
// A resource that can fail gets a new logical ID whenever it must run. So a rollback never runs one.
package protect

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/guard"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Options are what the user has asked for.
type Options struct {
	WaitForReady, ProtectNodes bool
	// MayDrain names the pools that may leave while they have nodes.
	MayDrain []string
}

// Objects is what this package needs to know of an installation's objects.
type Objects interface {
	// ClassOf returns a pool's class, or nil.
	ClassOf(*stacks.Object) *stacks.Object
	// IsUnchecked is true for an object with values that synthesis could not check.
	IsUnchecked(*stacks.Object) bool
	// Pattern is what the resources of the kubectl handler have in common in a stack.
	Pattern(*stacks.Stack) cdkx.Pattern
	// Room returns how many more resources and bytes the stack can take. It may understate room that is not wanted.
	Room(stack *stacks.Stack, stage []constructs.IConstruct, wanted int) (resources, bytes int)
}

// Installation is what is to be protected.
type Installation struct {
	*stacks.Layout
	Options
	Objects
	List []*stacks.Object
	// Stage has all constructs of the installation's stage.
	Stage []constructs.IConstruct
	// ClassKind tells Karpenter from Auto Mode.
	ClassKind manifest.Kind
	// HasPolicies is false for a version of Kubernetes that lacks ValidatingAdmissionPolicies.
	HasPolicies bool

	Held []stacks.Held
	// ForClass has what the nodes of single classes need, and NetworkOf what all nodes and the kubectl handler need.
	ForClass  stacks.Needs
	NetworkOf func(*stacks.Stack) []constructs.IDependable
	// Waits reports whether the user has made a construct wait for one of the objects or charts.
	Waits func(constructs.IConstruct) bool
	// NewRoleOf names a class's role if the grant to pass it may arrive with the class, and is otherwise "".
	NewRoleOf func(*stacks.Object) stacks.Name

	// Charts are the controller's releases, and Ready is complete once it runs. They are nil where it is not ours.
	Charts []constructs.IConstruct
	Ready  awscdk.CfnResource
	// Found says how to know another's controller. Its Controllers are left to this package.
	Found guard.Found

	// homeLatch keeps our own controller, so the objects of all stacks go before it.
	homeLatch awscdk.CfnResource
}

// Add protects each stack of the installation, as far as CloudFormation's limits leave room.
func (in *Installation) Add() (problems field.Problems) {
	if in.ProtectNodes && !in.HasPolicies {
		in.ProtectNodes = false
		problems.Warnf(rule.Unprotected, "ProtectNodes", "the guard needs Kubernetes 1.30, so no deploy is refused until you upgrade; "+
			"set this to false until then")
	}
	if !in.ProtectNodes && !in.WaitForReady {
		return problems
	}
	all := in.stacks()
	for _, s := range all {
		problems = append(problems, s.add()...)
	}
	in.putPoolsAfterGates(all)
	return problems
}

// putPoolsAfterGates sees to it that a pool never moves to a broken class.
func (in *Installation) putPoolsAfterGates(all []*stack) {
	gates := map[*stacks.Object]*gate{}
	for _, s := range all {
		for _, g := range s.gates {
			gates[g.Object] = g
		}
	}
	for _, pool := range in.List {
		switch g := gates[in.ClassOf(pool)]; {
		case g == nil:
		case g.Stack == pool.Stack:
			pool.Follows = g.resource
		default:
			dependOn(pool.Resource, g.resource)
		}
	}
}

// stack is the protection of one stack.
type stack struct {
	*stacks.Stack
	in      *Installation
	objects []*stacks.Object
	// candidates are its resources of the kinds that a class can use.
	candidates []candidate
	// kubernetes is the cluster's version if a deploy of this stack can change it, and otherwise "".
	kubernetes string
	// key tells this installation's resources from those of another that has objects in the same stack.
	key string

	record *guard.Record
	gates  []*gate
}

// stacks returns those that have objects, with the installation's own first. That one is protected while it has no
// object too, so that the last pool cannot take the guard with it.
func (in *Installation) stacks() (all []*stack) {
	byStack := map[*stacks.Stack]*stack{}
	add := func(s *stacks.Stack) *stack {
		if byStack[s] == nil {
			byStack[s] = in.newStack(s)
			all = append(all, byStack[s])
		}
		return byStack[s]
	}
	if in.Charts != nil || len(in.List) == 0 || slices.ContainsFunc(in.List, func(o *stacks.Object) bool { return o.Stack == in.Home }) {
		add(in.Home)
	}
	for _, o := range in.List {
		if o.Resource != nil && !o.Stack.IsForeign {
			s := add(o.Stack)
			s.objects = append(s.objects, o)
		}
	}
	if in.ProtectNodes {
		in.findCandidates(byStack)
	}
	return all
}

func (in *Installation) newStack(of *stacks.Stack) *stack {
	s := &stack{Stack: of, in: in}
	if of != in.Home {
		s.key = guard.Digest(in.Home.DeployedName, string(in.ClassKind))
	}
	if !in.ProtectNodes {
		s.key += "Gates" // a record of its own, so that the guard's leaves with its policies
	}
	if in.Cluster.Owned && of.Top == in.ClusterStack.Top {
		s.kubernetes = in.Cluster.Kubernetes
	}
	s.record = guard.NewRecord(of.DeployedName, s.key)
	return s
}

func (s *stack) add() (problems field.Problems) {
	in := s.in
	documents := s.resolve()
	if in.ProtectNodes {
		s.fillRecord(documents)
	}
	if in.WaitForReady {
		s.planGates(documents)
	}
	guards, problems := s.fitLimits()
	if !guards && len(s.gates) == 0 {
		return problems
	}
	if guards {
		s.addGates(s.addLatch(s.addProposal(s.addRecord(in.ClassKind))))
		return problems
	}
	var record awscdk.CfnResource
	if s.kubernetes != "" {
		record = s.addRecord("")
		for _, g := range s.gates {
			dependOn(g.Resource, record)
		}
	}
	s.addGates(record)
	return problems
}

// newResource keeps out of the objects' constructs, so that it takes no part in the order that users give those.
func (s *stack) newResource(id string, name stacks.Name, props *awscdk.CfnResourceProps) awscdk.CfnResource {
	return s.in.Pin(awscdk.NewCfnResource(s.in.SharedScope(s.Stack), &id, props), name)
}

// dependOn gives up on a cycle between stacks, which the order of the objects has reported already.
func dependOn(resource awscdk.CfnResource, earlier ...awscdk.CfnResource) {
	for _, other := range earlier {
		if resource != nil && other != nil {
			_ = cdkx.Attempt(func() { resource.AddResourceDependency(other, new("Karpenter's guard")) })
		}
	}
}

// These outlast an aspect, such as RemovalPolicies.
var (
	// alwaysDeleted suits the record, which no other stack could take over.
	alwaysDeleted = stacks.Lifecycle{Removal: awscdk.RemovalPolicy_DESTROY}
	// neverUndone suits a patch whose deletion has nothing to do, and could only fail.
	neverUndone = stacks.Lifecycle{Removal: awscdk.RemovalPolicy_RETAIN}
)
