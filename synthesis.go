package cdkkarpenter

import (
	"slices"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/order"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/report"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// awaitSynthesis has the work that needs the whole app done after the user's aspects, and synthesis fail with the errors.
func (in *installation) awaitSynthesis() {
	cdkx.AfterAspects(constructs.NewConstruct(in.layout.Scope, new("Finish")), in.layout.Home.Stage, in.synthesize)
	cdkx.Node(in.layout.Scope).AddValidation(&validation{&in.report})
}

type validation struct{ report *report.Report }

func (v *validation) Validate() *[]*string { return jsii.Strings(v.report.Errors()...) }

// synthesize has four phases. Each needs the ones before it, and gets from them only what they return.
func (in *installation) synthesize() {
	stage := cdkx.Below(in.layout.Home.Stage)
	neighbours := installationsIn(stage)
	namesakes, repeating := in.namesakes(neighbours)
	app := order.TakeSurvey(in.parts(namesakes), stage)

	// Create what the rest of the app has not made already.
	forController, creating := in.controller.Complete(app.Contents)
	granted := in.nodes.Complete(app.Access)
	in.nodes.Retain(in.objects.List, in.objects.BaseOf)
	in.roles.PinDefaultPolicies()

	// Render the manifests, and the chart's values with the feature gates that they need.
	in.objects.Render()
	rendering := in.controller.Render(in.objects.Set.Gates())

	// Order all resources, now that they exist.
	ordering := app.SetOrder(slices.Concat(forController, granted.ForAll), granted.ForClass)
	ordering = append(ordering, in.meet(neighbours)...)

	// Check, which changes nothing.
	in.report.Add(in.layout.Scope, in.call, slices.Concat(
		in.problems, app.Problems, creating, granted.Problems, rendering, ordering,
		validate.Versions(in.target), repeating, in.controller.Check(app.Contents), in.nodes.Check(in.controller.Role()),
	))
	for i, problems := range in.objects.Set.Check(in.target) {
		o := in.objects.List[i]
		in.reportOn(o, append(problems, in.objects.CheckNetwork(o)...))
	}
	for _, stack := range in.layout.Stacks() {
		in.report.Add(stack.Stack, "", in.objects.CheckSize(stack, stage))
	}
}

// reportOn puts the warnings about a class that came with a pool on that pool, where users can acknowledge them.
func (in *installation) reportOn(o *stacks.Object, problems field.Problems) {
	if o.WarnsOn == nil {
		in.report.Add(o.Construct, o.Call, problems)
		return
	}
	for _, p := range problems {
		if p.Severity != field.Warning {
			in.report.Add(o.Construct, o.Call, field.Problems{p})
		} else if !o.IsHandedOut || !report.IsAcknowledged(o.Construct, p.Rule) {
			in.report.Add(o.WarnsOn.Construct, o.Call, field.Problems{p})
		}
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
