package cdkkarpenter

import (
	"slices"
	"strconv"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/order"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/protect"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/guard"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

func (in *installation) readProtection(waitForReady, protectNodes *bool) {
	in.protection = protect.Options{WaitForReady: opt.Or(waitForReady, true), ProtectNodes: opt.Or(protectNodes, true)}
}

func (in *installation) AllowDrain(poolName *string) {
	var problems field.Problems
	if name := opt.Value(poolName); guard.IsName(name) {
		in.protection.MayDrain = append(in.protection.MayDrain, name)
	} else {
		problems.Invalid(rule.Props, "AllowDrain", strconv.Quote(name), "the name of one pool, which is known at synthesis")
	}
	in.reportAtCall(problems)
}

func (in *installation) KeepNodeRole(role awsiam.IRole) {
	var problems field.Problems
	if role != nil {
		in.keptRoles = append(in.keptRoles, role)
	} else {
		problems.Invalid(rule.Props, "KeepNodeRole", "nil", "the role that a class had")
	}
	in.reportAtCall(problems)
}

// retire makes every node drift, and leaves no room for a replacement in the same pool.
func (c *converter) retire(pool *manifest.NodePool, isRetired *bool) {
	if !opt.Value(isRetired) {
		return
	}
	if pool.Spec.Replicas != nil {
		c.problems.Errorf(rule.Props, "Retire", "Karpenter replaces the nodes of a static pool only within that pool; lower Replicas instead")
		return
	}
	template := &pool.Spec.Template.Metadata
	if template.Annotations == nil {
		template.Annotations = map[string]string{}
	}
	template.Annotations[manifest.RetiredAnnotation] = "true"
	pool.Spec.Limits["cpu"] = "0"
}

// protect adds the gates, the guard and the latch, once all other resources exist.
func (in *installation) protect(app *order.Survey, forClass stacks.Needs, stage []constructs.IConstruct) field.Problems {
	p := protect.Installation{
		Layout: in.layout, Options: in.protection, Objects: in.objects, List: in.objects.List, Stage: stage,
		ClassKind: manifest.KindEC2NodeClass, HasPolicies: in.target.Kubernetes == 0 || in.target.Kubernetes >= guard.FirstKubernetes,
		ForClass: forClass, NetworkOf: app.NetworkOf, Waits: app.Waits, NewRoleOf: in.nodes.NewRoleOf,
	}
	p.Charts, p.Ready = in.controller.Releases()
	if in.isAutoMode() {
		p.ClassKind = manifest.KindNodeClass
	}
	if p.ProtectNodes {
		p.Held = slices.Concat(in.nodes.Held(app.Access), in.controller.Held())
	}
	if own := in.ownController(); own != nil {
		p.Found = own.Found()
	}
	return p.Add()
}
