package stacks

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/report"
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
	// IsHandedOut is true once the user has been given the construct of such a class.
	IsHandedOut bool
	// Resource is nil for an object that cannot be rendered or repeats a name. Synthesis then fails.
	Resource awscdk.CfnResource
}

// FinalLifecycle also has a policy that an aspect, such as RemovalPolicies, has put on the resource. That costs round trips.
func (o *Object) FinalLifecycle() Lifecycle {
	final := o.Lifecycle
	if final.Removal == "" && o.Resource != nil {
		final.Removal = map[awscdk.CfnDeletionPolicy]awscdk.RemovalPolicy{
			awscdk.CfnDeletionPolicy_RETAIN:                  awscdk.RemovalPolicy_RETAIN,
			awscdk.CfnDeletionPolicy_RETAIN_EXCEPT_ON_CREATE: awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE,
		}[o.Resource.CfnOptions().DeletionPolicy()]
	}
	return final
}

// DropResource is for an object with an error. The CDK would fail on its manifest before it shows that error.
func (o *Object) DropResource() {
	o.Construct.Node().TryRemoveChild(o.Resource.Node().Id())
	o.Resource = nil
}

// Needs says, for each object, which resources must be created before it and deleted after it.
type Needs map[*Object][]awscdk.CfnResource
