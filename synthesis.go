package cdkkarpenter

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/order"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/report"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// awaitSynthesis has the work that needs the whole app done after the user's aspects, and synthesis fail with the errors.
func (in *installation) awaitSynthesis() {
	cdkx.AfterAspects(constructs.NewConstruct(in.layout.Scope, new("Finish")), in.layout.Home.Stage, in.synthesize)
	cdkx.Node(in.layout.Scope).AddValidation(&validation{&in.report})
}

type validation struct{ report *report.Report }

func (v *validation) Validate() *[]*string { return jsii.Strings(v.report.Errors()...) }

// synthesize has five phases. Each needs the ones before it, and gets from them only what they return.
func (in *installation) synthesize() {
	stage := cdkx.Below(in.layout.Home.Stage)
	neighbours := installationsIn(stage)
	namesakes, repeating := in.namesakes(neighbours)
	parts := in.parts(namesakes)
	app := order.TakeSurvey(parts, stage)

	// Create what the rest of the app has not made already.
	forController, creating := in.controller.Complete(app.Contents)
	for _, role := range in.keptRoles {
		in.nodes.KeepRole(role)
	}
	granted := in.nodes.Complete(app.Access)
	in.roles.PinDefaultPolicies()

	// Render the manifests, and the chart's values with the feature gates that they need.
	in.objects.Render()
	rendering := in.controller.Render(in.objects.Set.Gates())
	in.stateKubernetes(parts.Ready)

	// Order all resources, now that they exist.
	ordering := app.SetOrder(slices.Concat(forController, granted.ForAll), granted.ForClass)
	retaining := order.Retain(parts, in.retainable())
	ordering = slices.Concat(ordering, retaining, in.meet(neighbours))

	// Protect what now has its final order and lifecycle.
	protecting := in.protect(app, granted.ForClass, stage)
	app.FinishOrder()

	// Check, which changes nothing.
	in.report.Add(in.layout.Scope, in.call, slices.Concat(
		in.problems, app.Problems, creating, granted.Problems, rendering, ordering, protecting,
		validate.Versions(in.target), repeating, in.checkClusterKey(),
		in.controller.Check(app.Contents), in.nodes.Check(in.controller.Role()),
	))
	for i, problems := range in.objects.Set.Check(in.target) {
		o := in.objects.List[i]
		if in.protection.ProtectNodes { // the latch keeps the controller until such a pool's nodes are gone
			problems = slices.DeleteFunc(problems, func(p field.Problem) bool { return p.Rule == rule.ExternalClass })
		}
		in.reportOn(o, append(problems, in.objects.CheckNetwork(o, app.Contents)...))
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
		on := o.Construct
		if p.Severity == field.Warning {
			on = o.WarnsOn.Construct
		}
		in.report.Add(on, o.Call, field.Problems{p})
	}
}

func (in *installation) parts(namesakes []*stacks.Layout) order.Installation {
	charts, ready := in.controller.Releases()
	return order.Installation{
		Layout: in.layout, Network: in.network, ClassSubnets: in.objects.Subnets, Rivals: in.layout.Rivals(namesakes),
		Objects: in.objects.List, ClassOf: in.objects.ClassOf, BaseOf: in.objects.BaseOf,
		NodeRoleOf: in.nodes.RoleOf, IsOurRole: in.roles.Created,
		Charts: charts, Ready: ready, OwnCapacity: in.ownCapacity, OnFargate: in.onFargate,
	}
}

// retainable is the controller, with the default node role, which classes outside the app may have too.
func (in *installation) retainable() order.Installed {
	own := in.ownController()
	if own == nil {
		return order.Installed{}
	}
	charts, uses := own.Retainable()
	return order.Installed{Lifecycle: own.Lifecycle, Charts: charts, Uses: slices.Concat(uses, in.nodes.Defaults())}
}

// checkClusterKey leaves out a reference that adopts nothing, whose deploy would fail on its first object and do no harm.
func (in *installation) checkClusterKey() field.Problems {
	if in.ownController() == nil && !slices.ContainsFunc(in.objects.List, func(o *stacks.Object) bool { return o.Lifecycle.Adopt }) {
		return nil
	}
	return in.layout.CheckClusterKey()
}

// stateKubernetes writes an imported cluster's version into the template, where the command finds it. The resource is
// the controller's chart, or nil if the app installs none.
func (in *installation) stateKubernetes(chart awscdk.CfnResource) {
	if in.layout.Cluster.Owned || in.target.Kubernetes == 0 {
		return
	}
	key, version := new(cfn.KubernetesKey), in.target.Kubernetes.String()
	if chart != nil {
		chart.AddMetadata(key, version)
		return
	}
	for _, o := range in.objects.List {
		if o.Kind().IsClass() && o.Resource != nil {
			o.Resource.AddMetadata(key, version)
		}
	}
}
