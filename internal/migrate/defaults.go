package migrate

import (
	"regexp"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// ImpliedRequirements returns, for each key that rs leaves open, what the v1alpha5 webhook added.
// v1 adds nothing, so without these a pool would start to launch Spot, arm64 and burstable instances.
func ImpliedRequirements(rs manifest.Requirements) manifest.Requirements {
	all := impliedPlatform(rs)
	if !constrains(rs, requirement.LabelInstanceType,
		requirement.LabelInstanceFamily, requirement.LabelInstanceCategory, requirement.LabelInstanceGeneration) {
		all = append(all,
			manifest.OneOf(requirement.LabelInstanceCategory, "c", "m", "r"),
			manifest.Requirement{Key: requirement.LabelInstanceGeneration, Operator: manifest.Gt, Values: []string{"2"}})
	}
	return all
}

// impliedPlatform returns the system, architecture and capacity type that every Provisioner had unless it chose others.
func impliedPlatform(rs manifest.Requirements) manifest.Requirements {
	var implied manifest.Requirements
	if !constrains(rs, requirement.LabelOS) {
		implied = append(implied, manifest.OneOf(requirement.LabelOS, manifest.Linux))
	}
	if !constrains(rs, requirement.LabelArch) {
		implied = append(implied, manifest.OneOf(requirement.LabelArch, manifest.AMD64))
	}
	if !constrains(rs, requirement.LabelCapacityType) {
		implied = append(implied, manifest.OneOf(requirement.LabelCapacityType, manifest.OnDemand))
	}
	return implied
}

func constrains(rs manifest.Requirements, keys ...string) bool {
	return slices.ContainsFunc(rs, func(r manifest.Requirement) bool { return slices.Contains(keys, requirement.Canonical(AWSKey(r.Key))) })
}

// Disruption spells a Provisioner's two ways to remove nodes in v1. afterEmpty is a duration, or "" for none.
// If neither is set, consolidation is turned off explicitly, because v1 would consolidate by default.
func Disruption(consolidate bool, afterEmpty string) (*manifest.Disruption, field.Problems) {
	var problems field.Problems
	switch {
	case consolidate:
		if afterEmpty != "" {
			problems.Errorf(rule.ConsolidationBesideTTL, "spec.disruption.consolidateAfter",
				"consolidation and ttlSecondsAfterEmpty are mutually exclusive; consolidation removes empty nodes too, so keep one of them")
		}
		return &manifest.Disruption{ConsolidationPolicy: manifest.WhenEmptyOrUnderutilized, ConsolidateAfter: "0s"}, problems
	case afterEmpty != "":
		return &manifest.Disruption{ConsolidationPolicy: manifest.WhenEmpty, ConsolidateAfter: afterEmpty}, nil
	default:
		return &manifest.Disruption{ConsolidationPolicy: manifest.WhenEmpty, ConsolidateAfter: manifest.Never}, nil
	}
}

var bareNumber = regexp.MustCompile(`^[0-9]+$`)

// VolumeSize reads a size without a unit as GiB. Any other size stays as it is.
func VolumeSize(size string) string {
	if bareNumber.MatchString(size) {
		return size + "Gi"
	}
	return size
}
