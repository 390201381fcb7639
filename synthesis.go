package cdkkarpenter

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/order"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// synthesizer does the work that needs the whole app, as an aspect, and then fails synthesis with the errors.
type synthesizer struct {
	in   *installation
	done bool
}

func (in *installation) awaitSynthesis() {
	s := &synthesizer{in: in}
	// An aspect is called for every construct below its scope, so it gets a scope with none.
	leaf := constructs.NewConstruct(in.layout.Scope, new("Finish"))
	awscdk.Aspects_Of(leaf).Add(s, &awscdk.AspectOptions{Priority: awscdk.AspectPriority_MUTATING()})
	in.layout.Scope.Node().AddValidation(s)
}

func (s *synthesizer) Visit(constructs.IConstruct) {
	if !s.done {
		s.done = true
		s.in.synthesize()
	}
}

func (s *synthesizer) Validate() *[]*string { return jsii.Strings(s.in.report.Errors()...) }

// synthesize has four phases. Each needs the ones before it, and gets from them only what they return.
func (in *installation) synthesize() {
	stage := *in.layout.Home.Stage.Node().FindAll(constructs.ConstructOrder_PREORDER)
	namesakes, earlier := in.namesakes(stage)
	app := order.TakeSurvey(in.parts(namesakes), stage)

	// Create what the rest of the app has not made already.
	forController, creating := in.controller.Complete(app.Contents)
	granted := in.nodes.Complete(app.Access)
	in.roles.PinDefaultPolicies()

	// Render the manifests, and the chart's values with the feature gates that they need.
	in.objects.Render()
	rendering := in.controller.Render(in.objects.Set.Gates())

	// Order all resources, now that they exist.
	ordering := app.SetOrder(slices.Concat(forController, granted.ForAll), granted.ForClass)

	// Check, which changes nothing.
	in.report.Add(in.layout.Scope, slices.Concat(
		in.problems, app.Problems, creating, granted.Problems, rendering, ordering,
		validate.Versions(in.target), in.layout.CheckOnlyInstallation(earlier), in.controller.Check(app.Contents), in.nodes.Check(),
	))
	for i, problems := range in.objects.Set.Check(in.target) {
		in.report.Add(in.objects.List[i].Construct, problems)
	}
	for _, stack := range in.layout.Stacks() {
		in.report.Add(stack.Stack, in.objects.CheckSize(stack, stage))
	}
}

func (in *installation) parts(namesakes []*stacks.Layout) order.Installation {
	charts, ready := in.controller.Releases()
	return order.Installation{
		Layout: in.layout, Network: in.network, Rivals: in.layout.Rivals(namesakes),
		Objects: in.objects.List, ClassOf: in.objects.ClassOf, BaseOf: in.objects.BaseOf, NodeRoleOf: in.nodes.RoleOf,
		Charts: charts, Ready: ready, OwnCapacity: in.ownCapacity, OnFargate: in.onFargate,
	}
}
