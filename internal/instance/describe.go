package instance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// MaxBytes limits a user's list. The whole list of a region has about a tenth of that.
const MaxBytes = 64 << 20

const wantList = "want what `aws ec2 describe-instance-types --output json` prints"

// Read makes a table of a user's own list. Such a list is for one region, so the table offers all of it everywhere.
// Prices, and the rest of what the list lacks, come from the built-in table.
func Read(data []byte) (*Table, error) {
	specs, err := ReadSpecs(data)
	if err != nil {
		return nil, err
	}
	t := &Table{PriceDate: Builtin().PriceDate, Specs: specs, named: maps.Clone(Builtin().named)}
	for _, spec := range specs {
		spec.Compiled = t.named[spec.Name]
		t.named[spec.Name] = spec.Compiled
	}
	t.lineup = newLineup(t)
	return t, nil
}

// ReadFile is Read on a file. Its errors name the file.
func ReadFile(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	table, err := Read(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

// ReadSpecs reads what `aws ec2 describe-instance-types` prints. It leaves out the types that Karpenter does not
// ask for, such as Macs.
func ReadSpecs(data []byte) ([]*Spec, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("got more than %d MiB, %s", MaxBytes>>20, wantList)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("got bytes that are not text (%w), %s", err, wantList)
	}
	var list struct {
		InstanceTypes []description
		NextToken     string
	}
	if err := json.Unmarshal(text, &list); err != nil {
		return nil, fmt.Errorf("%w; %s", err, wantList)
	}
	if list.NextToken != "" {
		return nil, errors.New("got one page of the list, which ends in a NextToken; print it without --max-items and --no-paginate")
	}
	byName := map[string]*Spec{}
	for i, d := range list.InstanceTypes {
		if missing := d.missing(); missing != "" {
			return nil, fmt.Errorf("InstanceTypes[%d] (%.40q) has no %s; %s, without --query", i, d.InstanceType, missing, wantList)
		}
		if byName[d.InstanceType] != nil {
			return nil, fmt.Errorf("InstanceTypes[%d] describes %.40q a second time; keep one", i, d.InstanceType)
		}
		if spec := d.spec(); spec.Arch != "" {
			byName[spec.Name] = spec
		}
	}
	if len(byName) == 0 {
		return nil, errors.New("got no x86_64 or arm64 type under InstanceTypes, " + wantList)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *Spec) int { return strings.Compare(a.Name, b.Name) }), nil
}

// description is the part of EC2's InstanceTypeInfo that Karpenter reads.
type description struct {
	InstanceType, Hypervisor, NitroEnclavesSupport string
	SupportedUsageClasses                          []string
	VCpuInfo                                       struct{ DefaultVCpus int }
	MemoryInfo                                     struct{ SizeInMiB int }
	ProcessorInfo                                  struct {
		Manufacturer                              string
		SupportedArchitectures, SupportedFeatures []string
		SustainedClockSpeedInGhz                  float64
	}
	InstanceStorageInfo struct {
		TotalSizeInGB int
		NvmeSupport   string
	}
	EbsInfo struct {
		EbsOptimizedSupport string
		EbsOptimizedInfo    struct{ MaximumBandwidthInMbps int }
	}
	NetworkInfo struct {
		NetworkCards                                       []struct{ MaximumNetworkInterfaces int }
		DefaultNetworkCardIndex, Ipv4AddressesPerInterface int
		EnaSupport                                         string
		EncryptionInTransitSupported                       bool
		EfaInfo                                            struct{ MaximumEfaInterfaces int }
	}
	GpuInfo                  struct{ Gpus []device }
	InferenceAcceleratorInfo struct{ Accelerators []device }
	NeuronInfo               struct{ NeuronDevices []device }
}

type device struct {
	Name, Manufacturer string
	Count              int
	MemoryInfo         struct{ SizeInMiB int }
	CoreInfo           struct{ Count int }
}

// missing names a field without which Karpenter cannot size the type, or returns "".
func (d description) missing() string {
	switch network := d.NetworkInfo; {
	case !strings.Contains(d.InstanceType, "."):
		return `InstanceType such as "m5.large"`
	case len(d.ProcessorInfo.SupportedArchitectures) == 0:
		return "ProcessorInfo.SupportedArchitectures"
	case d.VCpuInfo.DefaultVCpus <= 0:
		return "VCpuInfo.DefaultVCpus"
	case d.MemoryInfo.SizeInMiB <= 0:
		return "MemoryInfo.SizeInMiB"
	case network.DefaultNetworkCardIndex < 0 || network.DefaultNetworkCardIndex >= len(network.NetworkCards):
		return "default card in NetworkInfo.NetworkCards"
	case network.Ipv4AddressesPerInterface <= 0:
		return "NetworkInfo.Ipv4AddressesPerInterface"
	case d.SupportedUsageClasses == nil:
		return "SupportedUsageClasses"
	}
	return ""
}

func (d description) spec() *Spec {
	processor, network, disks := d.ProcessorInfo, d.NetworkInfo, d.InstanceStorageInfo
	s := &Spec{
		Name: d.InstanceType, VCPUs: d.VCpuInfo.DefaultVCpus, MemoryMiB: d.MemoryInfo.SizeInMiB, Hypervisor: d.Hypervisor,
		CPUMaker: processor.Manufacturer, ClockMHz: int(math.Round(processor.SustainedClockSpeedInGhz * 1000)),
		OnDemand: slices.Contains(d.SupportedUsageClasses, manifest.OnDemand), Spot: slices.Contains(d.SupportedUsageClasses, manifest.Spot),
		DiskGB: disks.TotalSizeInGB, NVMe: disks.TotalSizeInGB > 0 && disks.NvmeSupport != "unsupported",
		DefaultCard: network.DefaultNetworkCardIndex, IPsPerENI: network.Ipv4AddressesPerInterface, EFAs: network.EfaInfo.MaximumEfaInterfaces,
		ENA: network.EnaSupport != "unsupported", EncryptsInTransit: network.EncryptionInTransitSupported,
		NestedVirtualization: slices.Contains(processor.SupportedFeatures, "nested-virtualization"), Enclaves: d.NitroEnclavesSupport == "supported",
	}
	switch {
	case slices.Contains(processor.SupportedArchitectures, "x86_64"):
		s.Arch = manifest.AMD64
	case slices.Contains(processor.SupportedArchitectures, "arm64"):
		s.Arch = manifest.ARM64
	}
	if d.EbsInfo.EbsOptimizedSupport == "default" {
		s.EBSMbps = d.EbsInfo.EbsOptimizedInfo.MaximumBandwidthInMbps
	}
	for _, card := range network.NetworkCards {
		s.CardENIs = append(s.CardENIs, card.MaximumNetworkInterfaces)
	}
	// No type mixes models of a device, and Karpenter would give no labels to one that did.
	if gpus := d.GpuInfo.Gpus; len(gpus) == 1 {
		s.GPU, s.GPUMemoryMiB = Device{gpus[0].Name, gpus[0].Manufacturer, gpus[0].Count}, gpus[0].MemoryInfo.SizeInMiB
	}
	if neurons := d.NeuronInfo.NeuronDevices; len(neurons) == 1 {
		s.Accelerator, s.NeuronCores = Device{neurons[0].Name, "AWS", neurons[0].Count}, neurons[0].Count*neurons[0].CoreInfo.Count
	} else if others := d.InferenceAcceleratorInfo.Accelerators; len(others) == 1 {
		s.Accelerator = Device{others[0].Name, others[0].Manufacturer, others[0].Count}
	}
	return s
}
