package fit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

type pool struct {
	*manifest.NodePool
	// class is nil if it is not among the objects.
	class *class

	// requirements include the labels, and have canonical keys. One whose values are not known is widened or left out.
	requirements manifest.Requirements
	choices      requirement.Choices
	// uncertain has the keys that a deploy-time value constrains. The key "" stands for any key.
	uncertain map[string]bool
	// contradicted has the keys whose requirements exclude each other, and were replaced by DoesNotExist.
	contradicted map[string]bool
	limits       []limit
	// unknownLimit says which limit cannot be known, or is "".
	unknownLimit string

	// nodes are the types among which the scheduler chooses. starved are the types that match but have no room for pods.
	nodes, starved []*node
	// empty says why there is no node, and emptyKey is the requirement that ruled out the last, if one did.
	empty, emptyKey string
	// unknown says why the nodes cannot be known, or is "".
	unknown string
	// withoutReservations is what unreserved has worked out.
	withoutReservations *pool
}

// node is an instance type in one pool.
type node struct {
	*instance.Spec
	// index is the type's place in the table.
	index                 int
	capacity, allocatable amounts
	// added are the resources that overlays add.
	added         resources
	overlaidPrice float64
}

func (m *Model) newPool(object *manifest.NodePool) *pool {
	p := &pool{NodePool: object, uncertain: map[string]bool{}, contradicted: map[string]bool{}}
	ref := object.Spec.Template.Spec.NodeClassRef
	if ref == manifest.ClassRef(ref.Name) {
		p.class = m.classes[ref.Name]
	} else if object.IsAutoMode() {
		m.useAutoMode(p)
	}
	p.readRequirements()
	p.readLimits(m.Target.Karpenter)
	if p.class == nil {
		p.unknown = fmt.Sprintf("its class, %s, is not among the objects", token.Hide(ref.Name))
	} else if p.unknown = cmp.Or(p.unknown, p.class.unknown); p.unknown == "" {
		if m.chooseNodes(p); p.empty != "" && len(p.starved) == 0 {
			p.empty += m.butMayMatch(p, p.emptyKey)
		}
	}
	return p
}

func (p *pool) readRequirements() {
	given := slices.Clone(p.Spec.Template.Spec.Requirements)
	labels := p.Spec.Template.Metadata.Labels
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		given = append(given, manifest.OneOf(key, labels[key]))
	}
	// Karpenter gives every node these too.
	given = append(given, manifest.OneOf(requirement.LabelNodePool, p.Metadata.Name), manifest.OneOf(requirement.LabelNodeClass, p.Spec.Template.Spec.NodeClassRef.Name),
		manifest.OneOf("karpenter.sh/registered", "true"), manifest.OneOf("karpenter.sh/initialized", "true"))
	for _, r := range given {
		r.Key = requirement.Canonical(r.Key)
		if r.MinValues != nil && token.IsNumber(*r.MinValues) {
			p.unknown, r.MinValues = atDeployTime("a minValues"), nil
		}
		switch {
		case unresolved(r.Key) || unresolved(r.Operator):
			p.unknown, p.uncertain[""] = atDeployTime("a requirement or label"), true
			continue
		case slices.ContainsFunc(r.Values, unresolved):
			if p.uncertain[r.Key] = true; choosesTypes(r.Key) {
				p.unknown = atDeployTime("the requirement on " + r.Key)
			}
			if r.Values = nil; r.Operator != manifest.NotIn && r.Operator != manifest.DoesNotExist {
				r.Operator = manifest.Exists
			}
		}
		p.requirements = append(p.requirements, r)
	}
	p.choices = requirement.Intersect(p.requirements...)
	p.readContradictions()
}

// readContradictions follows Karpenter, which reads requirements that exclude each other as DoesNotExist. Such a pool
// does launch nodes, unless every node has that label.
func (p *pool) readContradictions() {
	seen := map[string]bool{}
	for _, r := range p.requirements {
		if known, _ := requirement.WellKnown(r.Key); seen[r.Key] && !known.Always && p.choices[r.Key].IsEmpty() {
			p.contradicted[r.Key] = true
		}
		seen[r.Key] = true
	}
	if len(p.contradicted) == 0 {
		return
	}
	for i := range p.requirements {
		if r := &p.requirements[i]; p.contradicted[r.Key] {
			r.Operator, r.Values = manifest.DoesNotExist, nil
		}
	}
	p.choices = requirement.Intersect(p.requirements...)
}

// choosesTypes reports whether the values of a requirement can change the types that the table gives.
func choosesTypes(key string) bool {
	return typeLabels[key] != nil || slices.Contains([]string{requirement.LabelCapacityType, requirement.LabelOS, requirement.LabelWindowsBuild}, key)
}

// chooseNodes narrows the table step by step, so that it can name the step that left nothing.
func (m *Model) chooseNodes(p *pool) {
	types := m.allTypes()
	keys := keysOf(p.requirements)
	if p.choices[requirement.LabelCapacityType] == nil {
		keys = append(keys, requirement.LabelCapacityType) // Some types are only sold as reservations.
	}
	for i, key := range keys {
		if types = m.meeting(p.class, types, key, p.choices); len(types) == 0 || p.choices[key].IsEmpty() {
			p.empty, p.emptyKey = m.unmet(p.class, key, p.requirements, i > 0), key
			if p.contradicted[key] {
				p.empty = "has requirements on " + key + " that contradict each other"
			}
			return
		}
	}

	first := m.Table.Specs[types[0]]
	if types = slices.DeleteFunc(types, func(i int) bool { return p.class.lack(m.Table.Specs[i]) != "" }); len(types) == 0 {
		p.empty = fmt.Sprintf("no type that it allows suits the class %s: %s lacks %s", p.class.name, first.Name, p.class.lack(first))
		return
	}
	first = m.Table.Specs[types[0]]
	if types = slices.DeleteFunc(types, func(i int) bool { return !m.offered[i] }); len(types) == 0 {
		p.empty = fmt.Sprintf("%s offers none of the types that it allows, such as %s", m.Target.Region, first.Name)
		return
	}

	nodes := make([]node, len(types))
	p.nodes = make([]*node, 0, len(types))
	for i, index := range types {
		spec, n := m.Table.Specs[index], &nodes[i]
		n.Spec, n.index, n.overlaidPrice = spec, index, spec.Price
		if n.capacity, n.allocatable = p.class.size(spec); n.allocatable.holdsAPod() {
			p.nodes = append(p.nodes, n)
		} else {
			p.starved = append(p.starved, n)
		}
	}
	if len(p.nodes) == 0 {
		p.empty = p.nothingLeft(p.starved)
	}
}

// allTypes returns the index of every type in the table.
func (m *Model) allTypes() []int {
	types := make([]int, len(m.Table.Specs))
	for i := range types {
		types[i] = i
	}
	return types
}

func (p *pool) nothingLeft(starved []*node) string {
	largest := slices.MaxFunc(starved, func(a, b *node) int { return cmp.Compare(a.MemoryMiB, b.MemoryMiB) })
	return fmt.Sprintf("the class %s leaves no %s for pods, even on %s", p.class.name, p.class.shortage(largest.allocatable), largest.Name)
}

// keysOf returns each key once, in the order of its first requirement.
func keysOf(requirements manifest.Requirements) []string {
	var keys []string
	seen := map[string]bool{}
	for _, r := range requirements {
		if key := requirement.Canonical(r.Key); !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	return keys
}

func (p *pool) capacity(n *node, resource string) float64 {
	if amount, ok := n.capacity.of(resource); ok {
		return amount
	}
	return p.allocatable(n, resource)
}

func (p *pool) allocatable(n *node, resource string) float64 {
	if amount, ok := n.allocatable.of(resource); ok {
		return amount
	}
	if amount, ok := n.added[resource]; ok {
		return amount
	}
	return float64(p.class.extended(n.Spec, resource))
}

func (p *pool) withImage(nodes []*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !p.class.hasImage(n.Spec) })
}

func (p *pool) noImage(nodes []*node) string {
	return fmt.Sprintf("the class %s has no %s image for the types that are left, such as %s", p.class.name, p.class.family, nodes[0].Name)
}

// notes names what a launch depends on, and cannot be known here.
func (p *pool) notes(choices requirement.Choices) []string {
	var notes []string
	if p.IsAutoMode() {
		notes = append(notes, autoModeAmounts, autoModeTypes)
	}
	if p.class.aliasFamily == "" {
		notes = append(notes, "which architectures the class's own images have")
	}
	if slices.Equal(p.class.capacityTypes(soldEveryWay, choices), []string{manifest.Reserved}) {
		notes = append(notes, "which types the capacity reservations have room for")
	}
	if p.class.hasPlacementGroup {
		notes = append(notes, "which types the placement group takes")
	}
	if choices[requirement.LabelZoneID] != nil || choices[requirement.LabelZone] != nil && p.class.zones == nil {
		notes = append(notes, "which zones have a subnet, and which types each zone offers")
	} else if choices[requirement.LabelZone] != nil {
		notes = append(notes, "which types each zone offers")
	}
	return notes
}

// byPrice puts the cheapest first, and a type without a price last.
func byPrice(a, b *node) int {
	if hasA, hasB := a.Price > 0 || a.overlaidPrice > 0, b.Price > 0 || b.overlaidPrice > 0; hasA != hasB {
		if hasA {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.overlaidPrice, b.overlaidPrice), strings.Compare(a.Name, b.Name))
}
