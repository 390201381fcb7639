package stacks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/report"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/set"
)

// Object is a Kubernetes object at its place in a stack.
type Object struct {
	*set.Entry
	Construct constructs.Construct
	Stack     *Stack
	Lifecycle Lifecycle
	// Call is where the user added it.
	Call report.Call
	// WarnsOn is the pool that stands for this class, if one call made both.
	WarnsOn *Object
	// Uses are the role, profile, access and grants that a class's nodes have from the app. They stay if it does.
	Uses []constructs.IConstruct
	// Resource is nil for an object that cannot be rendered or repeats a name. Synthesis then fails.
	Resource awscdk.CfnResource
	// Follows is what Resource is to wait for in its own stack: its class, or the controller. The class's gate or the
	// latch may take that place, since it waits for the same, and each dependency costs a round trip.
	Follows awscdk.CfnResource
}

// DropResource is for an object with an error. The CDK would fail on its manifest before it shows that error.
func (o *Object) DropResource() {
	o.Construct.Node().TryRemoveChild(o.Resource.Node().Id())
	o.Resource = nil
}

// Needs says, for each object, which resources must be created before it and deleted after it.
type Needs map[*Object][]awscdk.CfnResource

// SecurityGroupTerms are those of a class of either kind, and nil for any other object.
func (o *Object) SecurityGroupTerms() []manifest.SecurityGroupTerm {
	switch class := o.Model.(type) {
	case *manifest.EC2NodeClass:
		return class.Spec.SecurityGroupSelectorTerms
	case *manifest.NodeClass:
		return class.Spec.SecurityGroupSelectorTerms
	}
	return nil
}
