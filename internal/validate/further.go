package validate

import (
	"fmt"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// FurtherKubelet checks the kubelet settings of a class that the model has no field for. Karpenter takes them from 1.15.
func FurtherKubelet(fields map[string]any, class *manifest.EC2NodeClassSpec, t release.Target) field.Problems {
	c, family := checker{target: t}, class.Family()
	for _, name := range sortedKeys(fields) {
		at, value := kubeletAt.Child(name), fields[name]
		switch {
		case !t.Karpenter.Has(release.ChecksKubelet) && name == "maxPods":
			c.tooNew(at, "an expression in place of a number", release.ChecksKubelet.Since())
		case !t.Karpenter.Has(release.ChecksKubelet):
			c.tooNew(at, "this kubelet setting", release.ChecksKubelet.Since())
		case name == "maxPods":
			c.kubeletExpression(at, quote(fmt.Sprint(value)))
		case name == "registerWithTaints":
			c.report(rule.KubeletUnsupported, at, "Karpenter writes this setting itself, and refuses a class that has it; set the taints on the pool")
		case family != manifest.AL2023 && slices.Contains(manifest.AliasFamilies, family):
			c.report(rule.KubeletUnsupported, at, "only AL2023 can apply this setting, so Karpenter refuses a class of %s that has it; set it in the user data", family)
		default:
			c.furtherValue(name, value)
		}
	}
	return c.problems
}

func (c *checker) furtherValue(name string, value any) {
	at, mistakes := kubeletAt.Child(name), kubeletSchema.fields[name].mistakes(field.Path(name), value)
	for _, mistake := range mistakes {
		c.report(rule.KubeletValue, at, "%s", mistake.text)
	}
	if thresholds, _ := value.(map[string]any); name == "evictionMinimumReclaim" && mistakes == nil {
		texts := map[string]string{}
		for signal, threshold := range thresholds {
			texts[signal], _ = threshold.(string)
		}
		c.signals(at, texts, c.threshold)
	}
}

func (c *checker) kubeletExpression(at field.Path, quoted string) {
	c.report(rule.KubeletExpression, at, "%s is an expression, which is not checked here; Karpenter takes it only with the Helm value settings.awsFeatureGates.nodeClassCEL", quoted)
}
