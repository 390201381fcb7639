package set

import (
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

func fillPool(f filling, pool *manifest.NodePool, defaults manifest.NodePool) {
	own, fallback := &pool.Spec.Template, &defaults.Spec.Template
	f.fillRequirements(own, fallback.Spec.Requirements)
	fallback.Spec.Requirements = nil

	// A label is a requirement too.
	fallback.Metadata.Labels = maps.Clone(fallback.Metadata.Labels)
	maps.DeleteFunc(fallback.Metadata.Labels, func(key, _ string) bool { return f.hasChosen(own, hasKey(key)) })

	if pool.Spec.Replicas != nil {
		// A static pool takes no weight and no limit on resources, and a limit on nodes would override its size.
		defaults.Spec.Weight, defaults.Spec.Limits = nil, nil
	}
	if d := pool.Spec.Disruption; d != nil && d.ConsolidationPolicy != "" && !f.entry.implies(migrate.ImpliedPolicy) &&
		opt.Value(defaults.Spec.Disruption).ConsolidateAfter == manifest.Never {
		// The policy that the pool has chosen would never act.
		defaults.Spec.Disruption = &manifest.Disruption{Budgets: defaults.Spec.Disruption.Budgets}
	}
	f.fill("", pool, defaults)
}

// fillRequirements adds each default on whose key the pool has made no choice. A pool that chooses instance types in any
// way gets no default about them or their architecture, which could leave it none.
func (f filling) fillRequirements(own *manifest.NodeTemplate, defaults manifest.Requirements) {
	choosesTypes, given := f.hasChosen(own, describesType), *own
	given.Spec.Requirements = slices.Clone(own.Spec.Requirements)
	list := &own.Spec.Requirements
	if !choosesTypes && slices.ContainsFunc(defaults, func(r manifest.Requirement) bool { return describesType(r.Key) }) {
		*list = slices.DeleteFunc(*list, func(r manifest.Requirement) bool { return describesType(r.Key) }) // all are implied
	}
	for i, r := range defaults {
		if f.hasChosen(&given, hasKey(r.Key)) || (choosesTypes && (describesType(r.Key) || hasKey(requirement.LabelArch)(r.Key))) {
			continue
		}
		// It takes the place of an implied one, so that the others keep their positions.
		at := slices.IndexFunc(*list, func(other manifest.Requirement) bool { return hasKey(r.Key)(other.Key) })
		if _, isDefault := f.entry.filled[requirementsPath.Index(at)]; at < 0 || isDefault {
			at, *list = len(*list), append(*list, r)
		}
		r.Values, r.MinValues = slices.Clone(r.Values), opt.Copy(r.MinValues)
		(*list)[at] = r
		f.note(requirementsPath.Index(at), requirementsPath.Index(i))
	}
}

const requirementsPath field.Path = "spec.template.spec.requirements"

// hasChosen reports whether the user gave the pool a label or a requirement whose key matches.
func (f filling) hasChosen(own *manifest.NodeTemplate, matches func(key string) bool) bool {
	for i, r := range own.Spec.Requirements {
		_, isDefault := f.entry.filled[requirementsPath.Index(i)]
		if matches(r.Key) && !isDefault && !f.entry.implies(migrate.ImpliedRequirement(r.Key)) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(own.Metadata.Labels)), matches)
}

func hasKey(want string) func(string) bool {
	return func(key string) bool { return commonKey(key) == commonKey(want) }
}

func describesType(key string) bool {
	key = commonKey(key)
	return key == requirement.LabelInstanceType || (strings.HasPrefix(key, manifest.AWSGroup+"/instance-") && key != requirement.LabelTenancy)
}

// commonKey spells a label one way, whichever provider's or version's spelling it came in.
func commonKey(key string) string {
	return migrate.AWSKey(strings.Replace(key, manifest.AutoModeGroup+"/instance-", manifest.AWSGroup+"/instance-", 1))
}
