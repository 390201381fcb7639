package cdkkarpenter

import (
	"errors"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/offering"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// InstanceType is an EC2 instance type as one pool would launch it. Its amounts are allocatable: they are what the
// node has left for pods, DaemonSets included.
type InstanceType struct {
	// Name is the type's name in EC2, such as "m7g.large".
	Name string
	// Labels are a node's labels, without the ones that are chosen at launch, such as its zone and capacity type.
	Labels map[string]string
	// CpuMillis counts thousandths of a vCPU.
	CpuMillis int64
	// MemoryBytes is Karpenter's estimate. A running controller corrects it once it has seen such a node.
	MemoryBytes int64
	// Pods is the most pods that the node runs.
	Pods int64
	// StorageBytes is the node's ephemeral storage.
	StorageBytes int64
	// Resources has accelerators and other extended resources, such as "nvidia.com/gpu".
	Resources map[string]int64
	// UsEast1ListPrice is the on-demand list price of Linux in us-east-1, in US dollars an hour, whatever the stack's
	// region. It is 0 for a type that has none.
	UsEast1ListPrice float64
}

func (p *nodePool) InstanceTypes() []InstanceType {
	found := offering.OnePool(p.in.objects.Set.Installation(p.in.target), p.placed.Name())
	if found.Unknown != "" {
		panic(errors.New(*p.Node().Path() + ": InstanceTypes cannot be known, since " + found.Unknown))
	}
	types := []InstanceType{}
	for _, t := range found.Types() {
		types = append(types, InstanceType{
			Name: t.Name, Labels: t.Labels(), Resources: t.Extended(), UsEast1ListPrice: t.Price,
			CpuMillis: t.Allocatable(offering.CPU).Milli(), MemoryBytes: t.Allocatable(offering.Memory).Value(),
			Pods: t.Allocatable(offering.Pods).Value(), StorageBytes: t.Allocatable(offering.Storage).Value(),
		})
	}
	return types
}

func (in *installation) UseInstanceTypesFile(path *string) {
	table, err := instance.ReadFile(opt.Value(path))
	if err != nil {
		var problems field.Problems
		problems.Errorf(rule.Props, "UseInstanceTypesFile", "%v", err)
		in.reportAtCall(problems)
		return
	}
	in.objects.Set.Instances = table
}
