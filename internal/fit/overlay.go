package fit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// claim is one thing that an overlay can set: a resource of a type in a pool, or its price in one capacity type.
type claim struct {
	pool                   *pool
	index                  int
	resource, capacityType string
}

// applyOverlays changes the nodes of every pool. The overlay with the highest weight wins each claim. Karpenter ignores
// an overlay entirely if it shares a claim with an earlier overlay of the same weight.
func (m *Model) applyOverlays() {
	if m.overlaysAreApplied || !m.appliesOverlays {
		return
	}
	m.overlaysAreApplied = true
	var overlays []*manifest.NodeOverlay
	for _, o := range m.Objects {
		if overlay, ok := o.(*manifest.NodeOverlay); ok {
			overlays = append(overlays, overlay)
		}
	}
	slices.SortStableFunc(overlays, func(a, b *manifest.NodeOverlay) int {
		return byWeight(a.Spec.Weight, b.Spec.Weight, a.Metadata.Name, b.Metadata.Name)
	})
	winners, lightest := map[claim]*manifest.NodeOverlay{}, map[claim]float64{}
	for _, overlay := range overlays {
		weight, claims := *cmp.Or(overlay.Spec.Weight, new(0.0)), m.claims(overlay)
		if slices.ContainsFunc(claims, func(c claim) bool { return winners[c] != nil && lightest[c] == weight }) {
			continue
		}
		for _, c := range claims {
			winners[c], lightest[c] = cmp.Or(winners[c], overlay), weight
		}
	}

	nodes := map[claim]*node{}
	for _, p := range m.pools {
		for i := 0; i < len(p.nodes) && len(winners) > 0; i++ {
			nodes[claim{pool: p, index: p.nodes[i].index}] = p.nodes[i]
		}
	}
	for c, overlay := range winners {
		if n := nodes[claim{pool: c.pool, index: c.index}]; n != nil {
			n.apply(c, &overlay.Spec)
		}
	}
}

// byWeight puts the heaviest first, and of two of one weight the last in the alphabet, as Karpenter does.
func byWeight(a, b *float64, nameA, nameB string) int {
	none := new(0.0)
	return cmp.Or(cmp.Compare(*cmp.Or(b, none), *cmp.Or(a, none)), strings.Compare(nameB, nameA))
}

func (n *node) apply(c claim, overlay *manifest.NodeOverlaySpec) {
	if c.resource != "" {
		if n.added == nil {
			n.added = resources{}
		}
		n.added[c.resource], _ = parseAmount(c.resource, overlay.Capacity[c.resource])
		if strings.HasPrefix(c.resource, "hugepages-") {
			n.allocatable.memory = max(n.allocatable.memory-n.added[c.resource], 0)
		}
		return
	}
	// A node has one price here: that of on-demand capacity, unless the pool allows none.
	if c.capacityType != c.pool.class.capacityTypes(n.Spec, c.pool.choices)[0] {
		return
	}
	text, isShare := strings.CutSuffix(cmp.Or(overlay.Price, overlay.PriceAdjustment), "%")
	switch change, _ := strconv.ParseFloat(text, 64); {
	case overlay.Price != "":
		n.overlaidPrice = change
	case n.Price == 0:
	case isShare:
		n.overlaidPrice = max(n.Price*(1+change/100), 0)
	default:
		n.overlaidPrice = max(n.Price+change, 0)
	}
}

// claims returns all that an overlay sets. It marks a pool as unknown if a deploy-time value may change its nodes.
func (m *Model) claims(overlay *manifest.NodeOverlay) []claim {
	spec := &overlay.Spec
	known := slices.DeleteFunc(slices.Clone(spec.Requirements), func(r manifest.Requirement) bool {
		return unresolved(r.Key) || unresolved(r.Operator) || slices.ContainsFunc(r.Values, unresolved)
	})
	isUnknown := len(known) < len(spec.Requirements) || unresolved(spec.Price+spec.PriceAdjustment) || spec.Weight != nil && token.IsNumber(*spec.Weight)
	for resource, amount := range spec.Capacity {
		isUnknown = isUnknown || unresolved(resource+amount)
	}
	choices := requirement.Intersect(known...)
	// A price for some zones only is left out, since the table has no zones.
	setsPrice := spec.Price+spec.PriceAdjustment != "" && choices[requirement.LabelZone] == nil && choices[requirement.LabelZoneID] == nil

	var claims []claim
	for _, p := range m.pools {
		if p.unknown != "" || p.IsAutoMode() {
			continue
		}
		types, isCertain := m.overlaid(p, choices)
		if isUnknown || !isCertain {
			if slices.ContainsFunc(p.nodes, func(n *node) bool { _, found := slices.BinarySearch(types, n.index); return found }) {
				p.unknown = atDeployTime("what the overlay " + overlay.Metadata.Name + " does")
			}
			continue
		}
		for _, i := range types {
			for resource := range maps.Keys(spec.Capacity) {
				claims = append(claims, claim{pool: p, index: i, resource: resource})
			}
			for _, capacityType := range p.class.capacityTypes(m.Table.Specs[i], choices) {
				if setsPrice {
					claims = append(claims, claim{pool: p, index: i, capacityType: capacityType})
				}
			}
		}
	}
	return claims
}

// overlaid returns the types that an overlay matches in a pool. It sees the pool's name and labels, but not its requirements.
func (m *Model) overlaid(p *pool, choices requirement.Choices) (types []int, isCertain bool) {
	for i, isOffered := range m.offered {
		if isOffered {
			types = append(types, i)
		}
	}
	isCertain = true
	for key, choice := range choices {
		value, hasLabel := p.Spec.Template.Metadata.Labels[key]
		if key == requirement.LabelNodePool {
			value, hasLabel = p.Metadata.Name, true
		}
		switch _, isWellKnown := requirement.WellKnown(key); {
		case unresolved(value):
			isCertain = false
		case hasLabel && !choice.Allows(value), !hasLabel && !isWellKnown && !choice.AllowsAbsence():
			return nil, true
		}
		types = m.meeting(p.class, types, key, choices)
	}
	return types, isCertain
}
