package fit

import (
	"math"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// The resources that every node has.
const (
	cpu     = "cpu"
	memory  = "memory"
	pods    = "pods"
	storage = "ephemeral-storage"
)

// The resources that some nodes have.
const (
	nvidiaGPU  = "nvidia.com/gpu"
	amdGPU     = "amd.com/gpu"
	gaudi      = "habana.ai/gaudi"
	neuron     = "aws.amazon.com/neuron"
	neuronCore = "aws.amazon.com/neuroncore"
	efa        = "vpc.amazonaws.com/efa"
	podENI     = "vpc.amazonaws.com/pod-eni"
	windowsIP  = "vpc.amazonaws.com/PrivateIPv4Address"
)

var (
	accelerators      = []string{nvidiaGPU, amdGPU, gaudi, neuron, neuronCore}
	extendedResources = append([]string{efa, podENI, windowsIP}, accelerators...)
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// resources are amounts by name. CPU counts thousandths of a core, and the others count whole units.
// They are whole numbers, held as floats so that an absurd request cannot overflow.
type resources map[string]float64

func (r resources) add(other resources) {
	for name, amount := range other {
		r[name] += amount
	}
}

func (r resources) raiseTo(other resources) {
	for name, amount := range other {
		r[name] = max(r[name], amount)
	}
}

// amounts are the resources that every node has. A struct is much cheaper than a map for each of 1,000 types.
type amounts struct{ cpu, memory, pods, storage float64 }

func (a amounts) of(resource string) (amount float64, ok bool) {
	switch resource {
	case cpu:
		return a.cpu, true
	case memory:
		return a.memory, true
	case pods:
		return a.pods, true
	case storage:
		return a.storage, true
	}
	return 0, false
}

// holdsAPod reports whether Karpenter would put a pod that asks for nothing on a node with these amounts allocatable.
func (a amounts) holdsAPod() bool { return min(a.cpu, a.memory, a.storage) >= 0 && a.pods >= 1 }

// parseAmount reads a Kubernetes quantity, and rounds it up as Kubernetes does.
func parseAmount(resource, text string) (float64, bool) {
	amount, ok := manifest.ParseQuantity(text)
	if !ok || !(amount >= 0) {
		return 0, false
	}
	if resource == cpu {
		amount *= 1000
	}
	// A decimal fraction is not exact in binary, so 0.07 cores come out a hair above 70m.
	if whole := math.Round(amount); math.Abs(amount-whole) <= whole*1e-15 {
		return whole, true
	}
	return math.Ceil(amount), true
}

// formatAmount spells an amount as a quantity. Bytes that are no whole number of mebibytes are rounded with round.
func formatAmount(resource string, amount float64, round func(float64) float64) string {
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	isBytes := resource == memory || resource == storage || strings.HasPrefix(resource, "hugepages-")
	switch {
	case resource == cpu && math.Mod(amount, 1000) != 0:
		return number(amount) + "m"
	case resource == cpu:
		return number(amount / 1000)
	case !isBytes || amount < mebibyte:
		return number(amount)
	case math.Mod(amount, gibibyte) == 0:
		return number(amount/gibibyte) + "Gi"
	default:
		return number(round(amount/mebibyte)) + "Mi"
	}
}
