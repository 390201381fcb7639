package instance

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Spec is what is known of one instance type. Text is spelled as EC2 spells it, and zero means none.
type Spec struct {
	Name string
	// Arch is "amd64" or "arm64".
	Arch                       string
	VCPUs, MemoryMiB, ClockMHz int
	CPUMaker, Hypervisor       string
	OnDemand, Spot             bool

	// DiskGB is the size of all the instance's own disks, and NVMe says whether they are NVMe devices.
	DiskGB int
	NVMe   bool
	// EBSMbps is the most bandwidth to EBS, for a type that is EBS-optimized by default.
	EBSMbps int

	// CardENIs has the number of network interfaces that each network card takes.
	CardENIs                     []int
	DefaultCard, IPsPerENI, EFAs int
	ENA, EncryptsInTransit       bool

	GPU, Accelerator Device
	GPUMemoryMiB     int
	// NeuronCores counts the cores of all the accelerators, if they are Neuron devices.
	NeuronCores int

	NestedVirtualization, Enclaves bool

	Compiled
	// regions has a bit for each of the table's regions that offers the type.
	regions uint64
}

// Category returns the letters that the name starts with.
func (s *Spec) Category() string {
	return s.Name[:len(s.Name)-len(strings.TrimLeftFunc(s.Name, unicode.IsLetter))]
}

// Generation returns the number after the category, or 0. It agrees with Parse, and is much faster.
func (s *Spec) Generation() int {
	rest := s.Name[len(s.Category()):]
	if strings.HasPrefix(rest, "-") {
		_, rest, _ = strings.Cut(rest, "tb")
	}
	generation, _ := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsDigit))])
	return generation
}

// Device is the GPUs or other accelerators of a type. A type with a share of a GPU has a Name, and a Count of 0.
type Device struct {
	Name, Maker string
	Count       int
}

// Compiled is what EC2's description lacks, and Karpenter has compiled in.
type Compiled struct {
	// Price is the on-demand list price of Linux in us-east-1, in US dollars an hour.
	Price       float64
	NetworkMbps int
	// BranchENIs is the number of pods that can have security groups of their own.
	BranchENIs int
	// WindowsIPs is the number of addresses that a Windows node has for pods.
	WindowsIPs int
}

// Table is a list of instance types. It does not change once made.
type Table struct {
	// Date is the month of EC2's descriptions, such as "2026-03". It is "" for a user's own list.
	Date string
	// PriceDate is the month of the prices.
	PriceDate string
	// Specs are the described types, sorted by name.
	Specs []*Spec

	// named has what Karpenter knows of each real type, whether or not it is described.
	named   map[string]Compiled
	regions []string
	lineup  func() *lineup
}

//go:embed table.csv
var builtinText string

// Builtin returns the table that `make instance-table` wrote. The first call parses it.
var Builtin = sync.OnceValue(func() *Table {
	table, err := parseCSV(builtinText)
	if err != nil {
		panic("the embedded table of instance types is damaged: " + err.Error())
	}
	return table
})

// Index returns the place of a type in Specs, or -1.
func (t *Table) Index(name string) int {
	i, found := slices.BinarySearchFunc(t.Specs, name, func(s *Spec, name string) int { return strings.Compare(s.Name, name) })
	if !found {
		return -1
	}
	return i
}

// Find returns the description of a type, or nil.
func (t *Table) Find(name string) *Spec {
	if i := t.Index(name); i >= 0 {
		return t.Specs[i]
	}
	return nil
}

// IsReal reports whether the table describes the type, or Karpenter's lists name it.
func (t *Table) IsReal(name string) bool {
	_, found := t.named[name]
	return found
}

// Names returns the name of every type that IsReal, in order.
func (t *Table) Names() []string { return slices.Sorted(maps.Keys(t.named)) }

// KnowsRegion reports whether the table says which types a region offers.
func (t *Table) KnowsRegion(region string) bool { return slices.Contains(t.regions, region) }

// Offers reports whether a region has a type. A region that the table does not know has them all.
func (t *Table) Offers(region string, s *Spec) bool {
	bit := slices.Index(t.regions, region)
	return bit < 0 || s.regions>>bit&1 == 1
}

// In returns the types that a region offers.
func (t *Table) In(region string) []*Spec {
	return slices.DeleteFunc(slices.Clone(t.Specs), func(s *Spec) bool { return !t.Offers(region, s) })
}
