package rule

import "github.com/cdkkarpenter/cdkkarpenter/internal/field"

// GroupTeams rules are about apps that share one Karpenter.
var GroupTeams = Group{55, "Teams that share an installation"}

// The rules of GroupTeams.
var (
	FeatureGate      = warn("feature-gate", GroupTeams, "An object on a reference with `ProtectNodes` off needs a feature gate, which only the installing app can turn on")
	Reference        = register("reference", GroupTeams, "A reference assumes or lacks something, or two stacks define the same object or access entry", field.Error, field.Warning)
	PinnedImages     = refuse("pinned-images", GroupTeams, "With `Rule_PinnedImages`: a class whose images can change without a deploy")
	EncryptedVolumes = refuse("encrypted-volumes", GroupTeams, "With `Rule_EncryptedVolumes`: a volume that is not encrypted")
	StandardSkipped  = note("standard-skipped", GroupTeams, "A default requirement gave way to the pool's own")
	RequiredLimits   = refuse("required-limits", GroupTeams, "With `Rule_RequiredLimits`: a pool that lacks a limit")
	RequiredTags     = refuse("required-tags", GroupTeams, "With `Rule_RequiredTags`: a class that lacks a tag")
	CompanyRule      = register("company-rule", GroupTeams, "A `Rule` of your own panicked, or reported a problem without an id", field.Error, field.Warning)
)
