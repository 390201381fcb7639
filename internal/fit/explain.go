package fit

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// unmet says that no type meets the requirements on a key.
func (m *Model) unmet(c *class, key string, requirements manifest.Requirements, amongOthers bool) string {
	wanted := spell(key, requirements)
	switch values := m.classLabel(c, key); {
	case key == requirement.LabelZone && values != nil:
		return fmt.Sprintf("needs %s, and the class %s has subnets in %s", wanted, c.name, someOf(values))
	case key == requirement.LabelZone && m.Target.Region != "":
		return fmt.Sprintf("needs %s, and the cluster is in %s", wanted, m.Target.Region)
	case len(values) == 1 && values[0] != absent && !requirement.Intersect(requirements...)[key].Allows(values[0]):
		return fmt.Sprintf("needs %s, and its nodes have %s", wanted, values[0])
	case amongOthers:
		return fmt.Sprintf("needs %s, and no type that meets the other requirements has that", wanted)
	}
	return fmt.Sprintf("needs %s, which no type has", wanted)
}

// spell writes the requirements on one key as a label selector would, as in "team=web" or "zone in (a, b)".
func spell(key string, requirements manifest.Requirements) string {
	var parts []string
	for _, r := range requirements {
		if requirement.Canonical(r.Key) != key {
			continue
		}
		values := someOf(r.Values)
		switch sign := map[string]string{manifest.Gt: ">", manifest.Gte: ">=", manifest.Lt: "<", manifest.Lte: "<="}[r.Operator]; {
		case r.Operator == manifest.Exists:
			parts = append(parts, "the label "+key)
		case r.Operator == manifest.DoesNotExist:
			parts = append(parts, "no label "+key)
		case sign != "":
			parts = append(parts, key+" "+sign+" "+values)
		case r.Operator == manifest.In && len(r.Values) == 1:
			parts = append(parts, key+"="+values)
		case r.Operator == manifest.In:
			parts = append(parts, key+" in ("+values+")")
		default:
			parts = append(parts, key+" not in ("+values+")")
		}
	}
	return strings.Join(slices.Compact(parts), " and ")
}

// someOf lists values, and only the first few of many.
func someOf(values []string) string {
	const most = 6
	if len(values) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(values[:most], ", "), len(values)-most)
	}
	return strings.Join(values, ", ")
}

func spellTaint(t manifest.Taint) string {
	if t.Value != "" {
		return token.Hide(t.Key + "=" + t.Value + ":" + t.Effect)
	}
	return token.Hide(t.Key + ":" + t.Effect)
}

// tooSmall says which request no node can hold. overhead gives what DaemonSets take of a node.
func (p *pool) tooSmall(nodes []*node, requests resources, overhead func(*node) resources) string {
	var wanted []string
	largest, none := "the largest type", "no type"
	if len(nodes) < len(p.nodes) {
		largest, none = "the largest type that it selects", "no type that it selects"
	}
	for _, resource := range slices.Sorted(maps.Keys(requests)) {
		most, taken := math.Inf(-1), 0.0
		for _, n := range nodes {
			if free := p.allocatable(n, resource) - overhead(n)[resource]; free > most {
				most, taken = free, overhead(n)[resource]
			}
		}
		amount := formatAmount(resource, requests[resource], math.Ceil) + " of " + resource
		if resource != pods && requests[resource] > 0 {
			wanted = append(wanted, amount)
		}
		switch left := formatAmount(resource, max(most, 0), math.Floor); {
		case most >= requests[resource]:
		case resource == pods:
			return fmt.Sprintf("DaemonSets take all %d pod slots on %s", int(most+taken), largest)
		case resource == storage && !p.class.usesInstanceDisks && !p.IsAutoMode():
			return fmt.Sprintf("needs %s, and the volume of the class %s leaves %s on any type", amount, p.class.name, left)
		case taken > 0:
			return fmt.Sprintf("needs %s, and %s has %s beside its DaemonSets", amount, largest, left)
		case most <= 0:
			return fmt.Sprintf("needs %s, and %s has any", amount, none)
		default:
			return fmt.Sprintf("needs %s, and %s has %s", amount, largest, left)
		}
	}
	if slices.ContainsFunc(nodes, func(n *node) bool { return p.holds(n, requests, nil) }) {
		return "no type holds both the pod and the DaemonSets that would run on it"
	}
	return "needs " + strings.Join(wanted, " and ") + ", and no single type has them all"
}
