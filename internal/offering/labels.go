package offering

import (
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

const (
	// absent stands for the value of a label that a node lacks. The empty text is a value: metal has it as its hypervisor.
	absent = "\x00"
	// anyValue stands for a value that is not known.
	anyValue = "\x01"
)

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

// IsTypeLabel reports whether a label's value follows from the instance type alone.
func IsTypeLabel(key string) bool { return typeLabels[key] != nil }

// typeLabel returns the value of such a label, and whether the type's nodes have the label.
func typeLabel(spec *instance.Spec, key string) (value string, has bool) {
	if value = typeLabels[key](spec); value == absent {
		return "", false
	}
	return value, true
}

// column is one of the typeLabels for the whole table. Most labels have few values, so a choice is asked of each once.
type column struct {
	values []string
	// valueOf has an index into values for each type of the table.
	valueOf []int
}

func (m *Catalog) column(key string) *column {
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
