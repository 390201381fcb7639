package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/bitset"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/offering"
)

// needs is what a spec takes of its node.
type needs struct {
	size  *size
	ports []port
}

func (c *Cluster) needsOf(spec *kube.PodSpec) *needs {
	return intern(c.shared.specs, spec, func() *needs { return &needs{c.sizeOf(spec), portsOf(spec)} })
}

// ask is all that a pod asks of a place, but for topology. A final refusal is remembered for the ask.
type ask struct {
	askKey
	ports []port
	// refusingPools have refused it a new claim.
	refusingPools bitset.Set
}

type askKey struct {
	size      *size
	tolerance *tolerance
	selector  *offering.Selector
	reach     *reach
	portNames string
}

// attempt is one try at placing a pod, with the constraints that Karpenter has not relaxed yet.
type attempt struct {
	*ask
	// required is the selector without any preference.
	required *offering.Selector
	groups   []*group
}

// batch is a group of pods on its way through the passes.
type batch struct {
	*kube.Pod
	*needs
	// position is that of its group.
	position int
	outcome  *Outcome
	// left counts the pods that have no place yet.
	left int

	// attempts are in the order of relaxation.
	attempts []attempt
	mounts   mounts
	// repels are the groups through which its required anti-affinity keeps other pods away.
	repels []*group
	// ignored says why only existing nodes can take it, or is "".
	ignored string
	// final is set if there is no use in trying.
	final *Reason

	// selectedBy has those of the cluster's first groupsSeen groups that select it.
	selectedBy []*group
	groupsSeen int
}

func (c *Cluster) newBatch(g Group, outcome *Outcome, m mode) *batch {
	spec := g.Pod.Spec
	b := &batch{Pod: g.Pod, needs: c.needsOf(spec), outcome: outcome, left: g.Count}
	// Karpenter checks a pod only once it is pending.
	if m == planning || g.Pod.NodeName == "" {
		b.ignored = c.whyIgnored(spec)
	}
	var where *reach
	b.mounts, where, b.final = c.volumesOf(g.Pod, m)
	if b.final = cmp.Or(c.unmodelled(spec, m), b.final, c.doubtOfNamespaces(g.Pod)); b.final == nil {
		b.attempts, b.repels = c.attempts(b, where), c.repelledBy(g.Pod)
	}
	return b
}

// unmodelled returns a reason if more than Karpenter decides where a pod runs.
func (c *Cluster) unmodelled(spec *kube.PodSpec, m mode) *Reason {
	switch {
	case len(spec.ResourceClaims) > 0 && m != planning && !c.Catalog.ClaimsDevices:
		return &Reason{
			Constraint: Ignored, Detail: "Karpenter ignores the pod, since it has resourceClaims, and dynamic resource allocation is off",
			Remedy: "ask for the devices as extended resources, such as nvidia.com/gpu",
		}
	case len(spec.ResourceClaims) > 0:
		return unknown("it has resourceClaims, and only the cluster's drivers know which nodes have such devices", "")
	case m == planning && spec.SchedulerName != "" && spec.SchedulerName != "default-scheduler":
		return unknown(fmt.Sprintf("the scheduler %q places it, by rules of its own", spec.SchedulerName), "")
	}
	return nil
}

func unknown(detail, remedy string) *Reason {
	return &Reason{Constraint: Unmodelled, Detail: detail, Remedy: remedy, IsUnknown: true}
}

func addOutputOf(resource string) string {
	return fmt.Sprintf(`add it, or the output of "kubectl get %s -o yaml"`, resource)
}

// wishes are the constraints that are left of a pod.
type wishes struct {
	// Only the first of terms and of nodes applies.
	terms, nodes []kube.NodeSelectorTerm
	near, apart  []kube.PodAffinityTerm
	spreads      []kube.SpreadConstraint
	tolerance    *tolerance
	isSoftened   bool
}

// attempts returns the pod as it is written, and then after each step of relaxation.
func (c *Cluster) attempts(b *batch, where *reach) []attempt {
	spec := b.Spec
	w := wishes{terms: requiredTerms(spec), tolerance: c.toleranceOf(spec.Tolerations)}
	w.spreads = slices.Clone(spec.TopologySpreadConstraints)
	if c.Catalog.IgnoresPreferences {
		w.spreads = slices.DeleteFunc(w.spreads, isSoftSpread)
	} else {
		w.nodes, w.near, w.apart = preferredNodes(spec), preferredPods(spec.Affinity.PodAffinity), preferredPods(spec.Affinity.PodAntiAffinity)
	}
	key := askKey{size: b.size, reach: where}
	if b.ports != nil {
		key.portNames = fmt.Sprint(b.ports)
	}
	var all []attempt
	for isNew := true; isNew; isNew = c.relax(&w) {
		required := c.selectorOf(spec.NodeSelector, w.terms[0])
		if key.tolerance, key.selector = w.tolerance, required; len(w.nodes) > 0 {
			key.selector = c.selectorOf(spec.NodeSelector, w.terms[0], w.nodes[0])
		}
		asked := intern(c.shared.asks, key, func() *ask { return &ask{askKey: key, ports: b.ports} })
		all = append(all, attempt{asked, required, c.groupsOf(b.Pod, &w)})
	}
	return all
}

// relax drops one constraint, in Karpenter's order. It returns false if there is none to drop.
func (c *Cluster) relax(w *wishes) bool {
	switch soft := slices.IndexFunc(w.spreads, isSoftSpread); {
	case len(w.terms) > 1:
		w.terms = w.terms[1:]
	case len(w.near) > 0:
		w.near = w.near[1:]
	case len(w.apart) > 0:
		w.apart = w.apart[1:]
	case len(w.nodes) > 0:
		w.nodes = w.nodes[1:]
	case soft >= 0:
		// Karpenter fills the gap with the last one, which changes the next to go.
		last := len(w.spreads) - 1
		w.spreads[soft], w.spreads = w.spreads[last], w.spreads[:last]
	case c.hasSoftTaints && !w.isSoftened:
		w.tolerance, w.isSoftened = c.softened(w.tolerance), true
	default:
		return false
	}
	return true
}

func isSoftSpread(s kube.SpreadConstraint) bool { return s.WhenUnsatisfiable == "ScheduleAnyway" }

// preferredNodes returns the heaviest first.
func preferredNodes(spec *kube.PodSpec) (terms []kube.NodeSelectorTerm) {
	preferred := slices.Clone(spec.Affinity.NodeAffinity.Preferred)
	slices.SortStableFunc(preferred, func(a, b kube.PreferredNodeTerm) int { return b.Weight - a.Weight })
	for _, p := range preferred {
		terms = append(terms, kube.NodeSelectorTerm{MatchExpressions: p.Preference.MatchExpressions})
	}
	return terms
}

// preferredPods returns the heaviest first.
func preferredPods(affinity kube.PodAffinity) (terms []kube.PodAffinityTerm) {
	preferred := slices.Clone(affinity.Preferred)
	slices.SortStableFunc(preferred, func(a, b kube.PreferredPodTerm) int { return b.Weight - a.Weight })
	for _, p := range preferred {
		terms = append(terms, p.Term)
	}
	return terms
}

// inQueueOrder puts the largest pods first, and then the oldest. Pods that are yet to be made come after live ones.
func inQueueOrder(a, b *batch) int {
	if order := cmp.Or(cmp.Compare(b.size.cpu, a.size.cpu), cmp.Compare(b.size.memory, a.size.memory)); order != 0 {
		return order
	}
	if a.CreationTimestamp.IsZero() != b.CreationTimestamp.IsZero() {
		return b.CreationTimestamp.Compare(a.CreationTimestamp)
	}
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp), strings.Compare(a.UID, b.UID), a.position-b.position)
}
