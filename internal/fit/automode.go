package fit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// The model uses the labels of Karpenter's provider. For a pool of EKS Auto Mode, the two label domains are swapped in
// the input and swapped back in the output. A label of the wrong domain then counts as one that the nodes lack.
var swapDomains = strings.NewReplacer(manifest.AutoModeGroup+"/", manifest.AWSGroup+"/", manifest.AWSGroup+"/", manifest.AutoModeGroup+"/").Replace

// What AWS does not publish about Auto Mode, or only in part.
const (
	autoModeAmounts = "what Auto Mode reserves on a node, which AWS does not publish: the amounts are Karpenter's for Bottlerocket"
	autoModeTypes   = "which of these families Auto Mode has, since AWS's list has gaps and grows"
	autoModeBuiltIn = "the built-in pools of Auto Mode, which may take it first; add the output of `kubectl get nodepools -o yaml` to the sources"
)

// useAutoMode puts an Auto Mode pool in the model's terms, and finds its class.
func (m *Model) useAutoMode(p *pool) {
	name := p.Spec.Template.Spec.NodeClassRef.Name
	p.NodePool = requirement.Rekeyed(p.NodePool, swapDomains)
	labels := map[string]string{swapDomains(requirement.LabelComputeType): requirement.ComputeTypeAuto, swapDomains(requirement.LabelAutoModeClass): name}
	maps.Copy(labels, p.Spec.Template.Metadata.Labels)
	p.Spec.Template.Metadata.Labels = labels
	for _, o := range m.Objects {
		if class, ok := o.(*manifest.NodeClass); ok && class.Metadata.Name == name {
			p.class = m.newAutoModeClass(class)
			return
		}
	}
	if name == manifest.BuiltInClass {
		p.class = m.newAutoModeClass(&manifest.NodeClass{Metadata: manifest.Metadata{Name: name}})
	}
}

func (m *Model) newAutoModeClass(object *manifest.NodeClass) *class {
	spec := &object.Spec
	c := &class{
		name: object.Metadata.Name, family: manifest.Bottlerocket, aliasFamily: manifest.Bottlerocket,
		memoryOverhead: readSettings(nil).memoryOverhead, autoModePods: manifest.AutoModeMaxPods,
		hasReservations: len(spec.CapacityReservationSelectorTerms) > 0, hasPlacementGroup: spec.PlacementGroupSelector != nil,
	}
	if zones := m.Zones[c.name]; len(zones) > 0 && !slices.ContainsFunc(zones, unresolved) {
		c.zones = slices.Compact(slices.Sorted(slices.Values(zones)))
	}
	c.volumeBytes = c.amount("the volume size", storage, cmp.Or(cmp.Or(spec.EphemeralStorage, &manifest.EphemeralStorage{}).Size, "80Gi"))
	c.readKubelet(&manifest.Kubelet{})
	for _, f := range object.Unknown {
		settings, _ := f.Value.(map[string]any)
		if most, given := values.Get(settings, "kubelet", "maxPods").(float64); given && f.Name == "advancedCompute" {
			c.autoModePods = min(c.autoModePods, max(most, 1))
		}
	}
	return c
}

// inOwnWords swaps the labels in a text, on the way in or out.
func (p *pool) inOwnWords(text string) string {
	if !p.IsAutoMode() {
		return text
	}
	return swapDomains(text)
}

// asSeenBy returns the attempt with its keys in the terms in which the model has the pool.
func (a attempt) asSeenBy(p *pool) attempt {
	if p.IsAutoMode() {
		a.requirements = slices.Clone(a.requirements)
		for i := range a.requirements {
			a.requirements[i].Key = swapDomains(a.requirements[i].Key)
		}
	}
	return a
}

// tryAutoMode refuses a pod only if no reservation that AWS might make would leave room for it.
func (s *scheduler) tryAutoMode(p *pool, a attempt) verdict {
	for _, r := range a.requirements {
		if strings.HasPrefix(r.Key, manifest.AutoModeGroup+"/") && requirement.AutoModeLacks(r.Key) != "" {
			return verdict{doubt: "AWS does not say whether Auto Mode's nodes have the label " + r.Key}
		}
	}
	v := s.tryNodes(p, a.asSeenBy(p))
	if v.refusal != "" && s.tryNodes(p.unreserved(), a.asSeenBy(p)).refusal == "" {
		return verdict{doubt: "it fits only if Auto Mode leaves pods more of a node than Karpenter does, which AWS does not publish"}
	}
	v.refusal, v.doubt = swapDomains(v.refusal), swapDomains(v.doubt)
	return v
}

// unreserved returns the pool with the whole of each instance left to pods, its own disks included.
func (p *pool) unreserved() *pool {
	if p.withoutReservations == nil {
		whole := *p
		whole.nodes = make([]*node, len(p.nodes))
		for i, n := range p.nodes {
			whole.nodes[i] = new(*n)
			whole.nodes[i].allocatable = amounts{
				cpu: n.capacity.cpu, memory: float64(n.MemoryMiB) * mebibyte, pods: p.class.autoModePods, storage: max(n.capacity.storage, float64(n.DiskGB)*1e9),
			}
		}
		p.withoutReservations = &whole
	}
	return p.withoutReservations
}

// autoModeLabels returns a node's labels as Auto Mode spells them, without those that it is not known to set.
func autoModeLabels(labels map[string]string) map[string]string {
	own := map[string]string{}
	for key, value := range labels {
		if requirement.AutoModeLacks(key) == "" {
			own[swapDomains(key)] = value
		}
	}
	return own
}

// builtInPoolsNote speaks of the pools that EKS provides, unless one of them is among the objects.
func (m *Model) builtInPoolsNote() []string {
	isBuiltIn := func(p *pool) bool { return p.IsAutoMode() && slices.Contains(manifest.BuiltInPools, p.Metadata.Name) }
	if slices.ContainsFunc(m.pools, (*pool).IsAutoMode) && !slices.ContainsFunc(m.pools, isBuiltIn) {
		return []string{autoModeBuiltIn}
	}
	return nil
}
