package offering

import (
	"cmp"
	"math"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/bitset"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// The table is a snapshot. This file asks whether a pool could launch a type that the table lacks, and errs towards yes.

// nameLabels are the labels that follow from a type's name.
var nameLabels = []string{
	requirement.LabelInstanceType, requirement.LabelInstanceFamily, requirement.LabelInstanceCategory,
	requirement.LabelInstanceGeneration, requirement.LabelInstanceSize, requirement.LabelCapabilityFlex,
}

var (
	gpuLabels         = []string{requirement.LabelGPUName, requirement.LabelGPUManufacturer, requirement.LabelGPUCount, requirement.LabelGPUMemory}
	acceleratorLabels = []string{requirement.LabelAcceleratorName, requirement.LabelAcceleratorManufacturer, requirement.LabelAcceleratorCount}
)

// namesTheUnknown reports whether the pool lists a type, family, category, size, device or maker that the table has not heard of.
func (m *Catalog) namesTheUnknown(p *Pool) bool {
	for _, choice := range p.Selector.Values {
		key := choice.Key
		known, _ := requirement.WellKnown(key)
		if typeLabels[key] == nil || known.Unit != "" || known.Values != nil {
			continue
		}
		isUnknown := func(value string) bool {
			switch key {
			case requirement.LabelInstanceType:
				return !m.Table.IsReal(value)
			case requirement.LabelInstanceFamily:
				return !m.Table.IsRealFamily(value)
			}
			return !slices.Contains(m.column(key).values, value)
		}
		if slices.ContainsFunc(choice.Listed(), isUnknown) {
			return true
		}
	}
	return m.namesANewSize(p)
}

// namesANewSize reports whether the pool lists a family that is too new to be described, and a size that the family may have gained.
func (m *Catalog) namesANewSize(p *Pool) bool {
	families := m.column(requirement.LabelInstanceFamily).values
	for _, family := range p.choice(requirement.LabelInstanceFamily).Listed() {
		isNew := func(size string) bool { return !m.Table.IsReal(family + "." + size) }
		if !m.isOwnList() && !slices.Contains(families, family) && slices.ContainsFunc(p.choice(requirement.LabelInstanceSize).Listed(), isNew) {
			return true
		}
	}
	return false
}

// isOwnList reports whether the table is the user's own list, which has all that their region offers.
func (m *Catalog) isOwnList() bool { return m.Table.Date == "" }

func (p *Pool) listsTypes(s *Selector) bool {
	return s.Choice(requirement.LabelInstanceType).Listed() != nil || s.Choice(p.spelling(requirement.LabelInstanceFamily)).Listed() != nil
}

// Undescribed names the real types that the table does not describe, and that may meet the pool's requirements.
func (p *Pool) Undescribed() []string {
	var names []string
	for _, u := range p.undescribed() {
		names = append(names, u.Name)
	}
	return names
}

func (p *Pool) undescribed() []*instance.Undescribed {
	if p.mayLaunch == nil && p.class != nil && !p.catalog.isOwnList() {
		all := p.catalog.Table.Undescribed()
		p.mayLaunch = make([]*instance.Undescribed, len(all))
		for i := range all {
			p.mayLaunch[i] = &all[i]
		}
		p.mayLaunch = p.mayMeet(p.mayLaunch, p.Selector)
	}
	return p.mayLaunch
}

// mayMeet returns those of some undescribed types that may meet a selector.
func (p *Pool) mayMeet(types []*instance.Undescribed, s *Selector) []*instance.Undescribed {
	choice := func(key string) *requirement.Choice { return s.Choice(p.spelling(key)) }
	left := slices.Clone(types)
	for _, key := range nameLabels {
		if v := s.Get(p.spelling(key)); v != nil {
			left = slices.DeleteFunc(left, func(u *instance.Undescribed) bool { return !v.Takes(typeLabel(&u.Spec, key)) })
		}
	}
	needsAny := func(keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return !choice(key).AllowsAbsence() })
	}
	needsGPU, needsAccelerator, isListed := needsAny(gpuLabels), needsAny(acceleratorLabels), p.listsTypes(s) || p.listsTypes(p.Selector)
	arch, vCPUs, mebibytes := choice(requirement.LabelArch), choice(requirement.LabelInstanceCPU), choice(requirement.LabelInstanceMemory)
	return slices.DeleteFunc(left, func(u *instance.Undescribed) bool {
		switch {
		case u.Arch != "" && !arch.Allows(u.Arch), u.Arch == manifest.ARM64 && p.class.isWindows,
			needsGPU && !u.MayHaveGPU, needsAccelerator && !u.MayHaveAccelerator:
			return true
		case u.MostMiB == 0:
			return !isListed // The rest are Macs and retired types, which no pool gets unless it asks.
		}
		return !vCPUs.AllowsAnyOf(u.VCPUs, u.VCPUs) || !mebibytes.AllowsAnyOf(u.LeastMiB, u.MostMiB)
	})
}

// butMayMatch ends the reason why no type is left, if one that the table only names may do. key ruled out the last type, or is "".
func (p *Pool) butMayMatch(s *Selector, key string) string {
	if key != "" && typeLabels[key] == nil {
		return ""
	}
	if newer := p.mayMeet(p.undescribed(), s); len(newer) > 0 {
		return "; " + newer[0].Name + " may do, but the built-in list does not describe it"
	}
	return ""
}

// takesSuccessors reports whether the pool would take a later generation of a type that the table describes.
func (m *Catalog) takesSuccessors(p *Pool) bool {
	if m.isOwnList() || p.listsTypes(p.Selector) {
		return false
	}
	isGeneration := func(v *Values) bool { return v.Key == requirement.LabelInstanceGeneration }
	types := bitset.Below(len(m.Table.Specs))
	p.keepMeeting(types, slices.DeleteFunc(slices.Clone(p.Selector.Values), isGeneration))
	return slices.ContainsFunc(slices.Collect(types.All()), func(i int) bool {
		return p.choice(requirement.LabelInstanceGeneration).AllowsAnyOf(m.Table.OpenGenerations(m.Table.Specs[i].Category()))
	})
}

// mostValues bounds the number of a label's values, among nodes and the types that the table does not describe.
func (m *Catalog) mostValues(p *Pool, nodes bitset.Set, key string) int {
	count := p.countValues(nodes, key, math.MaxInt)
	known, _ := requirement.WellKnown(key)
	if typeLabels[key] == nil {
		return count
	}
	undescribed := p.undescribed()
	if slices.Contains(nameLabels, key) {
		values := map[string]bool{}
		for i := range nodes.All() {
			values[typeLabels[key](m.Table.Specs[i])] = true
		}
		delete(values, absent)
		for _, u := range undescribed {
			values[typeLabels[key](&u.Spec)] = true
		}
		count = len(values)
	} else {
		count += len(undescribed)
	}
	if key != requirement.LabelInstanceCategory && m.takesSuccessors(p) {
		count += max(count/4, 2) // A new generation starts with a family or two.
	}
	if listed := p.choice(key).Listed(); listed != nil {
		return min(count, len(listed))
	}
	return min(count, cmp.Or(len(known.Values), math.MaxInt))
}

// mayHaveRoom reports whether the class may leave room for pods on a type of which only the name is known.
func (c *class) mayHaveRoom(u *instance.Undescribed) bool {
	roomy := u.Spec
	roomy.VCPUs, roomy.MemoryMiB, roomy.DiskGB = cmp.Or(u.VCPUs, math.MaxInt16), cmp.Or(u.MostMiB, math.MaxInt32), math.MaxInt16
	roomy.CardENIs, roomy.IPsPerENI = []int{24}, 2
	_, allocatable := c.size(&roomy)
	return c.shortage(allocatable) == ""
}

// mayBeWithinLimits reports whether a type of which only the name is known may stay within the pool's limits.
func (p *Pool) mayBeWithinLimits(u *instance.Undescribed) bool {
	least := kube.Resources{
		CPU:    kube.Quantity(u.VCPUs) * One,
		Memory: quantity(Memory, float64(u.LeastMiB)*mebibyte*(1-p.class.memoryOverhead)),
	}
	if !p.class.usesInstanceDisks {
		least[Storage] = quantity(Storage, p.class.volumeBytes)
	}
	return !slices.ContainsFunc(p.limited, func(resource string) bool { return least[resource] > p.Limits[resource] })
}
