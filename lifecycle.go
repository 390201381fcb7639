package cdkkarpenter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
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

func (l lifecycle) retains() bool {
	return l.removal == awscdk.RemovalPolicy_RETAIN || l.removal == awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE
}

// apply uses overrides, which outlast the aspect by which a cluster spreads its own RemovalPolicy to our charts.
func (l lifecycle) apply(resource awscdk.CfnResource) {
	policies, given := map[awscdk.RemovalPolicy][2]string{
		awscdk.RemovalPolicy_DESTROY:                    {"Delete", "Delete"},
		awscdk.RemovalPolicy_RETAIN:                     {"Retain", "Retain"},
		awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE: {"RetainExceptOnCreate", "Retain"},
	}[l.removal]
	if given {
		resource.AddOverride(new("DeletionPolicy"), policies[0])
		resource.AddOverride(new("UpdateReplacePolicy"), policies[1])
	}
}

// checkAdoptedEmpties warns instead of rendering them, which would in turn replace the nodes of stacks deployed without.
func (o *object) checkAdoptedEmpties() (problems field.Problems) {
	if !o.lifecycle.adopt {
		return nil
	}
	for _, path := range manifest.UnrenderedEmpties(o.model) {
		if values.Get(o.extraSpec, strings.Split(path, ".")...) == nil {
			problems.Warnf(ruleAdopt, field.Path("spec."+path), "this is empty, so it is left out; if the running object has it, "+
				"Karpenter takes that for a change and replaces the nodes. To keep it, give it to MergeSpec")
		}
	}
	return problems
}

// keepFor retains a profile or an access entry that the nodes of a retained class need. Of the classes that share
// it, the one that retains the most wins.
func (k *karpenter) keepFor(class *object, resource awscdk.CfnResource) {
	if class.lifecycle.retains() && !slices.Contains(k.retained, resource) {
		class.lifecycle.apply(resource)
	}
	if class.lifecycle.removal == awscdk.RemovalPolicy_RETAIN {
		k.retained = append(k.retained, resource)
	}
}
