package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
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
func (m *Model) namesTheUnknown(p *pool) bool {
	for key, choice := range p.choices {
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
func (m *Model) namesANewSize(p *pool) bool {
	families := m.column(requirement.LabelInstanceFamily).values
	for _, family := range p.choices[requirement.LabelInstanceFamily].Listed() {
		isNew := func(size string) bool { return !m.Table.IsReal(family + "." + size) }
		if !m.isOwnList() && !slices.Contains(families, family) && slices.ContainsFunc(p.choices[requirement.LabelInstanceSize].Listed(), isNew) {
			return true
		}
	}
	return false
}

// isOwnList reports whether the table is the user's own list, which has all that their region offers.
func (m *Model) isOwnList() bool { return m.Table.Date == "" }

func (p *pool) listsTypes() bool {
	return p.choices[requirement.LabelInstanceType].Listed() != nil || p.choices[requirement.LabelInstanceFamily].Listed() != nil
}

// undescribed returns the types that only Karpenter's lists name, and that may meet the pool's requirements.
func (m *Model) undescribed(p *pool) []*instance.Undescribed {
	if m.isOwnList() {
		return nil
	}
	all := m.Table.Undescribed()
	left := make([]*instance.Undescribed, len(all))
	for i := range all {
		left[i] = &all[i]
	}
	keep := func(may func(*instance.Undescribed) bool) {
		left = slices.DeleteFunc(left, func(u *instance.Undescribed) bool { return !may(u) })
	}
	for _, key := range nameLabels {
		if choice, label := p.choices[key], typeLabels[key]; choice != nil {
			keep(func(u *instance.Undescribed) bool { return allows(choice, label(&u.Spec)) })
		}
	}
	needsAny := func(keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return !p.choices[key].AllowsAbsence() })
	}
	needsGPU, needsAccelerator, isListed := needsAny(gpuLabels), needsAny(acceleratorLabels), p.listsTypes()
	arch, vCPUs, mebibytes := p.choices[requirement.LabelArch], p.choices[requirement.LabelInstanceCPU], p.choices[requirement.LabelInstanceMemory]
	keep(func(u *instance.Undescribed) bool {
		switch {
		case u.Arch != "" && !arch.Allows(u.Arch), u.Arch == manifest.ARM64 && p.class.isWindows,
			needsGPU && !u.MayHaveGPU, needsAccelerator && !u.MayHaveAccelerator:
			return false
		case u.MostMiB == 0:
			return isListed // The rest are Macs and retired types, which no pool gets unless it asks.
		}
		return vCPUs.AllowsAnyOf(u.VCPUs, u.VCPUs) && mebibytes.AllowsAnyOf(u.LeastMiB, u.MostMiB)
	})
	return left
}

// butMayMatch ends the reason why no type is left, if one that the table only names may do. key ruled out the last type, or is "".
func (m *Model) butMayMatch(p *pool, key string) string {
	if key != "" && typeLabels[key] == nil {
		return ""
	}
	if newer := m.undescribed(p); len(newer) > 0 {
		return "; " + newer[0].Name + " may do, but the built-in list does not describe it"
	}
	return ""
}

// takesSuccessors reports whether the pool would take a later generation of a type that the table describes.
func (m *Model) takesSuccessors(p *pool) bool {
	if m.isOwnList() || p.listsTypes() {
		return false
	}
	types := m.allTypes()
	for key := range p.choices {
		if key != requirement.LabelInstanceGeneration {
			types = m.meeting(p.class, types, key, p.choices)
		}
	}
	return slices.ContainsFunc(types, func(i int) bool {
		return p.choices[requirement.LabelInstanceGeneration].AllowsAnyOf(m.Table.OpenGenerations(m.Table.Specs[i].Category()))
	})
}

// mostValues returns the most values of a label that the pool's types may have, of which the table describes nodes.
func (m *Model) mostValues(p *pool, nodes []*node, key string) int {
	count := m.countValues(p, nodes, key)
	known, _ := requirement.WellKnown(key)
	if typeLabels[key] == nil {
		return count
	}
	undescribed := m.undescribed(p)
	if slices.Contains(nameLabels, key) {
		values := m.valuesOf(nodes, key)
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
	if listed := p.choices[key].Listed(); listed != nil {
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
func (p *pool) mayBeWithinLimits(u *instance.Undescribed) bool {
	least := resources{cpu: float64(u.VCPUs) * 1000, memory: float64(u.LeastMiB) * mebibyte * (1 - p.class.memoryOverhead)}
	if !p.class.usesInstanceDisks {
		least[storage] = p.class.volumeBytes
	}
	return !slices.ContainsFunc(p.limits, func(l limit) bool { return least[l.resource] > l.amount })
}
