package offering

import (
	"cmp"
	"maps"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// dialect is how a pool spells the provider's labels. Zero is that of Karpenter's own provider.
type dialect int

const autoMode dialect = 1

const dialects = 2

// swapDomains translates a key to or from Auto Mode's dialect. A label of the wrong domain becomes one that means nothing.
var swapDomains = strings.NewReplacer(
	manifest.AutoModeGroup+"/", manifest.AWSGroup+"/",
	manifest.AWSGroup+"/", manifest.AutoModeGroup+"/",
).Replace

// What AWS does not publish about Auto Mode, or only in part.
const (
	autoModeAmounts = "what Auto Mode reserves on a node, which AWS does not publish: the amounts are Karpenter's for Bottlerocket"
	autoModeTypes   = "which of these families Auto Mode has, since AWS's list has gaps and grows"
)

// IsAutoMode reports whether the pool belongs to EKS Auto Mode.
func (p *Pool) IsAutoMode() bool { return p.dialect == autoMode }

// spelling returns the key that the pool's nodes have for one of the provider's labels.
func (p *Pool) spelling(key string) string {
	if p.dialect == autoMode {
		return swapDomains(key)
	}
	return key
}

// meaning returns the provider's label that a key stands for in this pool.
func (p *Pool) meaning(key string) string { return p.spelling(requirement.Canonical(key)) }

// ownLabels are those that tie a node to the pool and its class.
func (p *Pool) ownLabels() map[string]string {
	if p.dialect != autoMode {
		return map[string]string{requirement.LabelNodePool: p.Name, requirement.LabelNodeClass: p.ClassName()}
	}
	return map[string]string{
		requirement.LabelNodePool: p.Name, requirement.LabelAutoModeClass: p.ClassName(),
		requirement.LabelComputeType: requirement.ComputeTypeAuto,
	}
}

// autoModeClass returns nil for a class that is neither among the objects nor built in.
func (m *Catalog) autoModeClass(name string) *class {
	key := classKey{true, name}
	if m.classes[key] == nil && name == manifest.BuiltInClass {
		m.classes[key] = m.newAutoModeClass(&manifest.NodeClass{Metadata: manifest.Metadata{Name: name}})
	}
	return m.classes[key]
}

func (m *Catalog) newAutoModeClass(object *manifest.NodeClass) *class {
	spec, status := &object.Spec, m.statusOf(object)
	c := &class{name: object.Metadata.Name, hasPlacementGroup: spec.PlacementGroupSelector != nil, notReady: failure(status)}
	c.traits = traits{
		family: manifest.Bottlerocket, aliasFamily: manifest.Bottlerocket,
		sizing: sizing{memoryOverhead: defaultMemoryOverhead}, autoModePods: manifest.AutoModeMaxPods,
	}
	m.locate(c, spec.SubnetSelectorTerms, status)
	m.reserve(c, spec.CapacityReservationSelectorTerms)
	volume := cmp.Or(spec.EphemeralStorage, &manifest.EphemeralStorage{})
	c.volumeBytes = c.amount("the volume size", Storage, cmp.Or(volume.Size, manifest.AutoModeVolumeSize))
	c.readKubelet(&manifest.Kubelet{})
	for _, f := range object.Unknown {
		settings, _ := f.Value.(map[string]any)
		if most, given := values.Get(settings, "kubelet", "maxPods").(float64); given && f.Name == "advancedCompute" {
			c.autoModePods = min(c.autoModePods, max(most, 1))
		}
	}
	return c
}

// Unreserved returns the pool with the whole of each instance left to pods, its own disks included. AWS does not publish
// what Auto Mode holds back, so only a pod that does not fit even there is sure not to fit.
func (p *Pool) Unreserved() *Pool {
	m, whole, h := p.catalog, *p, *p.hardware
	storage := p.Capacity(Storage).of
	h.allocatable = maps.Clone(h.capacity)
	h.allocatable[Pods] = m.amountsOf(func(int) kube.Quantity { return quantity(Pods, p.class.autoModePods) })
	h.allocatable[Memory] = m.amountsOf(func(i int) kube.Quantity { return kube.Quantity(m.Table.Specs[i].MemoryMiB) * mebibyte * One })
	h.allocatable[Storage] = m.amountsOf(func(i int) kube.Quantity {
		return max(storage[i], kube.Quantity(m.Table.Specs[i].DiskGB)*1e9*One)
	})
	whole.hardware = &h
	return &whole
}
