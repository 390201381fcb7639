package cdkkarpenter

import (
	"slices"
	"strconv"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
)

// pendingVariant is a class for one old pool's kubelet settings, which waits for the class that it copies.
type pendingVariant struct {
	migrate.Variant
	from *yamlImport
}

func (k *karpenter) addWaitingVariants(base *nodeClass) {
	k.variants = slices.DeleteFunc(k.variants, func(v pendingVariant) bool {
		if v.Base != base.model.Meta().Name {
			return false
		}
		at, d := v.from.draft(v.Of(base.model.(*manifest.EC2NodeClass)))
		d.userData = base.userData
		variant := &nodeClass{role: base.role}
		variant.attach(k, variant, at, d)
		if base.resource != nil {
			variant.prerequisites = []awscdk.CfnResource{base.resource} // and so on its profile, access and grants
		}
		variant.extraSpec, base.variants = base.extraSpec, append(base.variants, &variant.object)
		variant.emit()
		v.from.made.EC2NodeClasses[v.Name] = variant
		return true
	})
}

func (k *karpenter) reportMissingBases() {
	for _, v := range k.variants {
		var problems field.Problems
		problems.Errorf(ruleProps, "", "kubelet settings now belong to a class, so this pool needs a copy of class %s, "+
			"which this app does not define; add it, or move the settings there", strconv.Quote(v.Base))
		k.report(v.from.scope, problems.Located(field.Origins{"": v.Origin}.Locate), asSpelled)
		for _, o := range k.objects {
			if pool, ok := o.model.(*manifest.NodePool); ok && pool.Spec.Template.Spec.NodeClassRef.Name == v.Name {
				o.ignore(atNode.Child("nodeClassRef"))
			}
		}
	}
}
