package cdkkarpenter

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

// lifecycle says how something comes into a stack, and how it leaves.
type lifecycle struct {
	adopt   bool
	removal awscdk.RemovalPolicy
}

func readLifecycle(adopt bool, removal awscdk.RemovalPolicy, problems *field.Problems) lifecycle {
	oneOf(problems, "RemovalPolicy", removal,
		awscdk.RemovalPolicy_DESTROY, awscdk.RemovalPolicy_RETAIN, awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE)
	if !adopt {
		return lifecycle{removal: removal}
	}
	if removal != "" && removal != awscdk.RemovalPolicy_RETAIN {
		problems.Warnf(ruleAdopt, "RemovalPolicy", "with %s, a rollback of the adopting deploy deletes what it adopted; "+
			"set it only once that deploy has succeeded", removal)
	}
	return lifecycle{adopt: true, removal: cmp.Or(removal, awscdk.RemovalPolicy_RETAIN)}
}

// apply uses overrides, which outlast the aspect by which a cluster spreads its own RemovalPolicy to our charts.
func (l lifecycle) apply(resource awscdk.CfnResource) {
	policy, retained := map[awscdk.RemovalPolicy]string{
		awscdk.RemovalPolicy_RETAIN:                     "Retain",
		awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE: "RetainExceptOnCreate",
	}[l.removal]
	if retained {
		resource.AddOverride(new("DeletionPolicy"), policy)
		resource.AddOverride(new("UpdateReplacePolicy"), "Retain")
	}
}
