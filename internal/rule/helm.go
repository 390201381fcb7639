package rule

import "github.com/cdkkarpenter/cdkkarpenter/internal/field"

// GroupHelm rules are about Helm values and other free-form data.
var GroupHelm = Group{60, "Helm values"}

// The rules of GroupHelm.
var (
	HelmKey            = register("helm-key", GroupHelm, "A Helm key that the chart does not have. It is an error up to Karpenter 1.14, and a warning from 1.15 and in the command", field.Error, field.Warning)
	HelmValue          = register("helm-value", GroupHelm, "A Helm value that the chart or the controller does not take. A label or an annotation that is not a string is a warning, as is an unknown value after Karpenter 1.15", field.Error, field.Warning)
	HelmOwned          = refuse("helm-owned", GroupHelm, "A Helm value that contradicts or removes one that the construct sets")
	HelmVersion        = refuse("helm-version", GroupHelm, "A Helm key or prop that needs a later Karpenter")
	HelmServiceAccount = warn("helm-service-account", GroupHelm, "With IRSA, a service account that the chart does not create needs the role's annotation from you")
	PlainValue         = refuse("plain-value", GroupHelm, "A value in `HelmValues` or `MergeSpec` that is not plain data, or is too large or too deeply nested")
)
