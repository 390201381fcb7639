package migrate

import (
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
)

// The paths at which a migration or AddProvisioner may fill in a value that the user left unset. A company's defaults override such a value.
const (
	ImpliedExpiry           = expireAfterPath
	ImpliedPolicy           = disruptionPath + ".consolidationPolicy"
	ImpliedConsolidateAfter = disruptionPath + ".consolidateAfter"
	ImpliedBudgets          = disruptionPath + ".budgets"
	ImpliedImageVersion     = imagesPath + "[0].alias"
	impliedHopLimit         = metadataOptionsPath + ".httpPutResponseHopLimit"
)

// ImpliedRequirement stands for the requirement on a key, wherever in the list it is.
func ImpliedRequirement(key string) field.Path { return requirementsPath.Key(key) }

// Implied lists the paths that were filled in although the user left them unset.
type Implied []field.Path

// AddIf adds the paths if the user left their value unset.
func (i *Implied) AddIf(unset bool, paths ...field.Path) {
	if unset {
		*i = append(*i, paths...)
	}
}

// AddDisruption notes what Disruption writes out for a Provisioner that has the given fields.
func (i *Implied) AddDisruption(consolidate *bool, hasTTL bool) {
	i.AddIf(consolidate == nil && !hasTTL, ImpliedPolicy, ImpliedConsolidateAfter)
	i.AddIf(opt.Value(consolidate) && !hasTTL, ImpliedConsolidateAfter)
}
