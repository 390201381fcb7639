package fit

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// absent stands for the value of a label that a node lacks. The empty text is a value: metal has it as its hypervisor.
const absent = "\x00"

// typeLabels has the labels that follow from the instance type alone.
var typeLabels = map[string]func(*instance.Spec) string{
	requirement.LabelInstanceType:       func(s *instance.Spec) string { return s.Name },
	requirement.LabelInstanceFamily:     familyOf,
	requirement.LabelInstanceSize:       sizeOf,
	requirement.LabelInstanceCategory:   func(s *instance.Spec) string { return s.Category() },
	requirement.LabelInstanceGeneration: func(s *instance.Spec) string { return countIfAny(s.Generation()) },
	requirement.LabelCapabilityFlex:     func(s *instance.Spec) string { return strconv.FormatBool(strings.Contains(familyOf(s), "-flex")) },

	requirement.LabelArch:                func(s *instance.Spec) string { return s.Arch },
	requirement.LabelInstanceCPU:         func(s *instance.Spec) string { return strconv.Itoa(s.VCPUs) },
	requirement.LabelInstanceMemory:      func(s *instance.Spec) string { return strconv.Itoa(s.MemoryMiB) },
	requirement.LabelCPUManufacturer:     func(s *instance.Spec) string { return labelText(s.CPUMaker) },
	requirement.LabelCPUClockSpeed:       func(s *instance.Spec) string { return strconv.Itoa(s.ClockMHz) },
	requirement.LabelHypervisor:          func(s *instance.Spec) string { return s.Hypervisor },
	requirement.LabelEncryptionInTransit: func(s *instance.Spec) string { return strconv.FormatBool(s.EncryptsInTransit) },
	requirement.LabelLocalNVMe:           func(s *instance.Spec) string { return only(s.NVMe, strconv.Itoa(s.DiskGB)) },
	requirement.LabelEBSBandwidth:        func(s *instance.Spec) string { return countIfAny(s.EBSMbps) },
	requirement.LabelNetworkBandwidth:    func(s *instance.Spec) string { return countIfAny(s.NetworkMbps) },

	requirement.LabelGPUName:         func(s *instance.Spec) string { return only(s.GPU.Name != "", labelText(s.GPU.Name)) },
	requirement.LabelGPUManufacturer: func(s *instance.Spec) string { return only(s.GPU.Name != "", labelText(s.GPU.Maker)) },
	requirement.LabelGPUCount:        func(s *instance.Spec) string { return only(s.GPU.Name != "", strconv.Itoa(s.GPU.Count)) },
	requirement.LabelGPUMemory:       func(s *instance.Spec) string { return only(s.GPU.Name != "", strconv.Itoa(s.GPUMemoryMiB)) },

	requirement.LabelAcceleratorName:         func(s *instance.Spec) string { return only(s.Accelerator.Name != "", labelText(s.Accelerator.Name)) },
	requirement.LabelAcceleratorManufacturer: func(s *instance.Spec) string { return only(s.Accelerator.Name != "", labelText(s.Accelerator.Maker)) },
	requirement.LabelAcceleratorCount:        func(s *instance.Spec) string { return countIfAny(s.Accelerator.Count) },
}

func familyOf(s *instance.Spec) string {
	family, _, _ := strings.Cut(s.Name, ".")
	return family
}

func sizeOf(s *instance.Spec) string {
	_, size, _ := strings.Cut(s.Name, ".")
	return size
}

func labelText(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "-")) }

func countIfAny(n int) string { return only(n > 0, strconv.Itoa(n)) }

func only(has bool, value string) string {
	if !has {
		return absent
	}
	return value
}

// column is one of the typeLabels for the whole table. Most labels have few values, so a choice is asked of each once.
type column struct {
	values []string
	// valueOf has an index into values for each type of the table.
	valueOf []int
}

func (m *Model) column(key string) *column {
	if m.columns[key] == nil {
		c, indexes := &column{valueOf: make([]int, len(m.Table.Specs))}, map[string]int{}
		for i, spec := range m.Table.Specs {
			value := typeLabels[key](spec)
			if _, isSeen := indexes[value]; !isSeen {
				indexes[value], c.values = len(c.values), append(c.values, value)
			}
			c.valueOf[i] = indexes[value]
		}
		m.columns[key] = c
	}
	return m.columns[key]
}

// classLabel returns the values that a class gives its nodes for a label, or nil if any value may do.
func (m *Model) classLabel(c *class, key string) []string {
	switch key {
	case requirement.LabelOS:
		return []string{manifest.OS(c.family)}
	case requirement.LabelWindowsBuild:
		return []string{only(c.isWindows, requirement.WindowsBuild(c.family))}
	case requirement.LabelTenancy:
		return []string{"default", "dedicated"}
	case requirement.LabelZone:
		return c.zones
	case requirement.LabelRegion:
		if m.Target.Region != "" {
			return []string{m.Target.Region}
		}
	}
	return nil
}

var reservationLabels = []string{requirement.LabelReservationID, requirement.LabelReservationType, requirement.LabelReservationInterruptible}

// soldEveryWay stands for a type that limits no capacity type.
var soldEveryWay = &instance.Spec{OnDemand: true, Spot: true}

// capacityTypes returns those in which the choices let a type launch.
func (c *class) capacityTypes(spec *instance.Spec, choices requirement.Choices) []string {
	var allowed []string
	needsReservation := slices.ContainsFunc(reservationLabels, func(key string) bool { return !choices[key].AllowsAbsence() })
	add := func(capacityType string, isOffered bool) {
		if isOffered && choices[requirement.LabelCapacityType].Allows(capacityType) {
			allowed = append(allowed, capacityType)
		}
	}
	add(manifest.OnDemand, spec.OnDemand && !needsReservation)
	add(manifest.Spot, spec.Spot && !needsReservation)
	add(manifest.Reserved, c.hasReservations)
	return allowed
}

func allows(choice *requirement.Choice, value string) bool {
	if value == absent {
		return choice.AllowsAbsence()
	}
	return choice.Allows(value)
}

// meeting returns the types that meet the choice on one key. It reuses the slice, whose elements index the table.
func (m *Model) meeting(c *class, types []int, key string, choices requirement.Choices) []int {
	choice := choices[key]
	isAllowed := func(value string) bool { return allows(choice, value) }
	switch values := m.classLabel(c, key); {
	case typeLabels[key] != nil:
		column := m.column(key)
		isMet := make([]bool, len(column.values))
		for i, value := range column.values {
			isMet[i] = isAllowed(value)
		}
		return slices.DeleteFunc(types, func(i int) bool { return !isMet[column.valueOf[i]] })
	case key == requirement.LabelCapacityType || slices.Contains(reservationLabels, key):
		allowed := c.capacityTypes(soldEveryWay, choices)
		onDemand, spot, reserved := slices.Contains(allowed, manifest.OnDemand), slices.Contains(allowed, manifest.Spot), slices.Contains(allowed, manifest.Reserved)
		return slices.DeleteFunc(types, func(i int) bool {
			isSold := reserved || onDemand && m.Table.Specs[i].OnDemand || spot && m.Table.Specs[i].Spot
			return !isSold
		})
	case values != nil && !slices.ContainsFunc(values, isAllowed), key == requirement.LabelZone && !m.mayBeInRegion(choice):
		return nil
	case key == requirement.LabelOS && c.isWindows && !choice.OnlyExcludes():
		// Under Windows, Karpenter gives Arm types no such label, which only NotIn accepts.
		return slices.DeleteFunc(types, func(i int) bool { return m.Table.Specs[i].Arch != manifest.AMD64 })
	}
	return types
}

func (m *Model) mayBeInRegion(zones *requirement.Choice) bool {
	return zones.Listed() == nil || slices.ContainsFunc(zones.Listed(), func(zone string) bool { return strings.HasPrefix(zone, m.Target.Region) })
}

func (m *Model) instanceType(p *pool, n *node, choices requirement.Choices) InstanceType {
	t := InstanceType{
		Name: n.Name, Labels: map[string]string{}, Extended: map[string]int64{}, CapacityTypes: p.class.capacityTypes(n.Spec, choices),
		CPUMillis: int64(n.allocatable.cpu), MemoryBytes: int64(n.allocatable.memory), Pods: int64(n.allocatable.pods), StorageBytes: int64(n.allocatable.storage),
		ListPrice: n.Price, Price: n.overlaidPrice,
	}
	for key, value := range p.Spec.Template.Metadata.Labels {
		t.Labels[key] = only(!unresolved(value), value)
	}
	t.Labels[requirement.LabelNodePool] = p.Metadata.Name
	for key, label := range typeLabels {
		t.Labels[key] = label(n.Spec)
	}
	for _, key := range []string{requirement.LabelOS, requirement.LabelWindowsBuild, requirement.LabelRegion} {
		if values := m.classLabel(p.class, key); values != nil {
			t.Labels[key] = values[0]
		}
	}
	maps.DeleteFunc(t.Labels, func(_, value string) bool { return value == absent })
	if p.IsAutoMode() {
		t.Labels = autoModeLabels(t.Labels)
	}
	for _, resource := range slices.AppendSeq(slices.Clone(extendedResources), maps.Keys(n.added)) {
		if amount := p.allocatable(n, resource); amount > 0 {
			t.Extended[resource] = int64(amount)
		}
	}
	return t
}
