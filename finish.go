package cdkkarpenter

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// finisher does the work that needs the whole app, as an aspect, and then fails synthesis with the errors.
type finisher struct{ k *karpenter }

func (k *karpenter) finishAtSynthesis() {
	f := &finisher{k: k}
	// An aspect is called for every construct below its scope, so it gets a scope with none.
	leaf := constructs.NewConstruct(k, new("Finish"))
	awscdk.Aspects_Of(leaf).Add(f, &awscdk.AspectOptions{Priority: awscdk.AspectPriority_MUTATING()})
	k.Node().AddValidation(f)
}

func (f *finisher) Visit(constructs.IConstruct) {
	if !f.k.finished {
		f.k.finished = true
		f.k.finish()
	}
}

func (f *finisher) Validate() *[]*string { return jsii.Strings(f.k.errors...) }

func (k *karpenter) finish() {
	all := *k.home.stage.Node().FindAll(constructs.ConstructOrder_PREORDER)
	found := k.survey(all)

	k.problems = append(k.problems, validate.Versions(k.target)...)
	k.checkOnlyInstallation(all)
	k.addPodIdentityAgent(found)
	k.grantNodeAccess(found.admittedRoles)
	k.checkCapacity(found, k.setChartValues())
	k.checkGrantsSize()
	k.pinDefaultPolicies()
	k.setOrder(found)
	k.report(k, k.problems, asSpelled)

	k.checkObjects()
	resources := 0
	for _, c := range all {
		if _, ok := c.(awscdk.CfnResource); ok {
			resources++
		}
	}
	for _, path := range slices.Sorted(maps.Keys(k.stacks)) {
		k.report(k.stacks[path].Stack, k.stacks[path].checkSize(k.objects, resources), asSpelled)
	}
}

// checkOnlyInstallation catches a second Karpenter that came by another import of the same cluster.
func (k *karpenter) checkOnlyInstallation(all []constructs.IConstruct) {
	for _, c := range all {
		other, ok := c.(*karpenter)
		if other == k {
			return // the later of the two reports it
		}
		if !ok || other.chart == nil || !k.cluster.isNamed(other.cluster.name()) {
			continue
		}
		// Two stacks of no fixed environment may be meant for different ones.
		environment := *k.home.Environment()
		if other.home.top == k.home.top || (environment == *other.home.Environment() && !strings.Contains(environment, "unknown-")) {
			k.problems.Errorf(ruleProps, "Cluster", "%s already has a Karpenter, %s, and a cluster can have only one", k.cluster.name(), other.path)
		}
	}
}

func (k *karpenter) checkObjects() {
	k.reportMissingBases()
	models, elsewhere := make([]manifest.Object, len(k.objects)), map[manifest.Object]bool{}
	for i, o := range k.objects {
		o.refreshUserData()
		models[i], elsewhere[o.model] = o.model, o.classIsElsewhere
	}
	together := validate.Together(models, func(pool *manifest.NodePool) bool { return elsewhere[pool] })
	for i, o := range k.objects {
		found := append(validate.Object(o.model, k.target), together[i]...)
		k.report(o.self, slices.Concat(o.problems, o.unexplained(found), o.checkAdoptedEmpties()), o.locate)
	}
}
