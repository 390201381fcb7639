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
	// Resource is nil for an object that cannot be rendered or repeats a name. Synthesis then fails.
	Resource awscdk.CfnResource
}

// Needs says, for each object, which resources must be created before it and deleted after it.
type Needs map[*Object][]awscdk.CfnResource
