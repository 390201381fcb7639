package requirement

import (
	"maps"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// Label is what is known of a well-known label. At most one of Values, Usual and Unit is set.
type Label struct {
	// Always is true if every node has the label.
	Always bool
	// PoolOnly is true if the NodeOverlay CRD refuses the label.
	PoolOnly bool
	// Values are all the values that the label can have.
	Values []string
	// Usual are the values that the label has had so far.
	Usual []string
	// Unit is what the values count, for a label whose values are numbers.
	Unit string
}

// WellKnown returns what is known of a label, and whether Karpenter gives its key a meaning in any known version.
func WellKnown(key string) (Label, bool) {
	label, ok := wellKnown[key]
	return label, ok
}

// WellKnownKeys returns the keys of the well-known labels, in order.
func WellKnownKeys() []string { return slices.Sorted(maps.Keys(wellKnown)) }

// WindowsBuild returns the value of LabelWindowsBuild on the nodes of an image family, or "" if it is not Windows.
func WindowsBuild(family string) string { return windowsBuilds[family] }

// ArchOfMaker returns the architecture that a value of LabelCPUManufacturer implies, or "" for an unknown one.
func ArchOfMaker(maker string) string { return processorMakers[maker] }

var (
	booleans      = []string{"true", "false"}
	windowsBuilds = map[string]string{
		manifest.Windows2019: "10.0.17763", manifest.Windows2022: "10.0.20348", manifest.Windows2025: "10.0.26100",
	}
	processorMakers = map[string]string{
		"intel": manifest.AMD64, "amd": manifest.AMD64, "aws": manifest.ARM64, "nvidia": manifest.ARM64, "apple": manifest.ARM64,
	}
)

// wellKnown has the labels of every known version; release.Lines says which came later.
var wellKnown = map[string]Label{
	LabelArch:         {Always: true, Values: []string{manifest.AMD64, manifest.ARM64}},
	LabelOS:           {Always: true, Values: []string{manifest.Linux, manifest.Windows}},
	LabelCapacityType: {Always: true, Values: []string{manifest.Spot, manifest.OnDemand, manifest.Reserved}},
	LabelNodePool:     {Always: true},
	LabelWindowsBuild: {Values: []string{
		windowsBuilds[manifest.Windows2019], windowsBuilds[manifest.Windows2022], windowsBuilds[manifest.Windows2025],
	}},

	LabelZone:   {Always: true},
	LabelZoneID: {},
	LabelRegion: {Always: true},

	LabelInstanceType:       {Always: true},
	LabelInstanceFamily:     {Always: true},
	LabelInstanceCategory:   {Always: true},
	LabelInstanceSize:       {Always: true},
	LabelInstanceGeneration: {Always: true, Unit: "generations"},
	LabelInstanceCPU:        {Always: true, Unit: "vCPUs"},
	LabelInstanceMemory:     {Always: true, Unit: "MiB"},
	LabelCPUManufacturer:    {Usual: slices.Sorted(maps.Keys(processorMakers))},

	LabelCPUClockSpeed:       {Unit: "MHz"},
	LabelLocalNVMe:           {Unit: "GB"},
	LabelEBSBandwidth:        {Unit: "Mbit/s"},
	LabelNetworkBandwidth:    {Unit: "Mbit/s"},
	LabelHypervisor:          {Values: []string{"nitro", "xen", ""}},
	LabelEncryptionInTransit: {Always: true, Values: booleans},
	LabelCapabilityFlex:      {Always: true, Values: booleans},
	LabelTenancy:             {Always: true, PoolOnly: true, Values: []string{"default", "dedicated"}},

	LabelGPUName:                 {},
	LabelGPUManufacturer:         {Usual: []string{"nvidia", "amd", "habana"}},
	LabelGPUCount:                {Unit: "GPUs"},
	LabelGPUMemory:               {Unit: "MiB"},
	LabelAcceleratorName:         {},
	LabelAcceleratorManufacturer: {Usual: []string{"aws", "qualcomm"}},
	LabelAcceleratorCount:        {Unit: "accelerators"},

	LabelReservationID:            {PoolOnly: true},
	LabelReservationType:          {PoolOnly: true, Values: []string{"default", "capacity-block"}},
	LabelReservationInterruptible: {PoolOnly: true, Values: booleans},
	LabelPlacementGroupID:         {PoolOnly: true},
	LabelPlacementGroupPartition:  {PoolOnly: true, Unit: "partitions"},
}
