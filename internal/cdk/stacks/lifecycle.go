package stacks

import "github.com/aws/aws-cdk-go/awscdk/v2"

// Lifecycle says how something comes into a stack, and how it leaves.
type Lifecycle struct {
	// Adopt is true for what is in the cluster already.
	Adopt   bool
	Removal awscdk.RemovalPolicy
}

// Retains reports whether the thing stays when it leaves the stack.
func (l Lifecycle) Retains() bool {
	return l.Removal == awscdk.RemovalPolicy_RETAIN || l.Removal == awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE
}

// Apply uses overrides, which outlast the aspect by which a cluster spreads its own RemovalPolicy to our charts.
func (l Lifecycle) Apply(resource awscdk.CfnResource) {
	policies, given := map[awscdk.RemovalPolicy][2]string{
		awscdk.RemovalPolicy_DESTROY:                    {"Delete", "Delete"},
		awscdk.RemovalPolicy_RETAIN:                     {"Retain", "Retain"},
		awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE: {"RetainExceptOnCreate", "Retain"},
	}[l.Removal]
	if given {
		resource.AddOverride(new("DeletionPolicy"), policies[0])
		resource.AddOverride(new("UpdateReplacePolicy"), policies[1])
	}
}
