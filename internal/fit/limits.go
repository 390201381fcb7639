package fit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

const nodeCount = "nodes"

type limit struct {
	resource string
	amount   float64
}

func (p *pool) readLimits(version release.Version) {
	for _, resource := range slices.Sorted(maps.Keys(p.Spec.Limits)) {
		amount, ok := parseAmount(resource, p.Spec.Limits[resource])
		switch {
		case !ok || unresolved(resource):
			p.unknownLimit = atDeployTime("a limit")
		case resource != nodeCount || p.Spec.Replicas != nil || version.Has(release.LimitsNodes):
			p.limits = append(p.limits, limit{resource, amount})
		}
	}
}

// exceededLimit names a limit that the pool's first node would exceed, or returns "". Limits count a node's capacity,
// which is more than it has for pods.
func (p *pool) exceededLimit(n *node) string {
	for _, l := range p.limits {
		if p.counted(n, l.resource) > l.amount {
			return l.resource
		}
	}
	return ""
}

func (p *pool) counted(n *node, resource string) float64 {
	if resource == nodeCount {
		return 1
	}
	return p.capacity(n, resource)
}

// withinLimits returns the nodes that the limits allow, or else why they allow none.
func (p *pool) withinLimits(nodes []*node) ([]*node, string) {
	left, l, smallest := p.applyLimits(nodes)
	if len(left) > 0 {
		return left, ""
	}
	return nil, p.overLimit(l, smallest)
}

// applyLimits returns the nodes that the limits allow. If there are none, it returns the limit that ruled out the last,
// and the smallest of those.
func (p *pool) applyLimits(nodes []*node) (left []*node, blocking limit, smallest *node) {
	for _, l := range p.limits {
		left = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return p.counted(n, l.resource) > l.amount })
		if len(left) == 0 {
			return nil, l, slices.MinFunc(nodes, func(a, b *node) int { return cmp.Compare(p.counted(a, l.resource), p.counted(b, l.resource)) })
		}
		nodes = left
	}
	return nodes, limit{}, nil
}

func (p *pool) overLimit(l limit, smallest *node) string {
	if l.resource == nodeCount {
		return "its limit on nodes is 0"
	}
	return fmt.Sprintf("its limit on %s is %s, and the smallest suitable type, %s, has %s", l.resource,
		p.Spec.Limits[l.resource], smallest.Name, formatAmount(l.resource, p.capacity(smallest, l.resource), math.Ceil))
}

// unmetMinValues says which minValues the nodes fall short of, or returns "".
func (m *Model) unmetMinValues(p *pool, nodes []*node) string {
	for _, r := range p.requirements {
		if r.MinValues == nil || m.relaxesMinValues {
			continue
		}
		if count := m.countValues(p, nodes, r.Key); count < int(*r.MinValues) {
			return fmt.Sprintf("minValues asks for %d values of %s, and the suitable types have %d", int(*r.MinValues), r.Key, count)
		}
	}
	return ""
}

// countValues counts as Karpenter does: all the values that the types have, whether or not the pool allows them.
// It returns the largest number for a label whose values are not known.
func (m *Model) countValues(p *pool, nodes []*node, key string) int {
	_, isWellKnown := requirement.WellKnown(key)
	switch values := m.classLabel(p.class, key); {
	case typeLabels[key] != nil:
		return len(m.valuesOf(nodes, key))
	case key == requirement.LabelCapacityType:
		var sold instance.Spec
		for _, n := range nodes {
			sold.OnDemand, sold.Spot = sold.OnDemand || n.OnDemand, sold.Spot || n.Spot
		}
		return len(p.class.capacityTypes(&sold, nil))
	case isWellKnown && values == nil:
		return math.MaxInt
	case slices.Contains(values, absent):
		return 0
	default:
		return len(values)
	}
}

// valuesOf returns the values that the nodes have for one of the typeLabels.
func (m *Model) valuesOf(nodes []*node, key string) map[string]bool {
	values, column := map[string]bool{}, m.column(key)
	for _, n := range nodes {
		values[column.values[column.valueOf[n.index]]] = true
	}
	delete(values, absent)
	return values
}
