package fit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Result says where one pod of a workload would run, in a cluster that has no node yet.
type Result struct {
	Workload Workload
	// Pool takes the pod. It is "" if none does, or if that cannot be known.
	// For a DaemonSet, it is the first pool by weight whose nodes run it.
	Pool string
	// Cheapest is the cheapest type that Karpenter would launch for the pod. It is zero where Pool is "".
	Cheapest InstanceType
	// Unknown is true if the answer depends on a deploy-time value, or on a class that is elsewhere.
	Unknown bool
	// Reasons has a line for each pool, as in "gpu: does not tolerate nvidia.com/gpu:NoSchedule". It is empty where
	// Pool is set, and has one line where the reason is not a pool's.
	Reasons []string
	// PassedOver has such a line for each pool that was tried before Pool, and refused the pod.
	PassedOver []string
	// NotModelled names what could change the answer, and was left out.
	NotModelled []string
}

// Fit returns a result for each workload, in order. The DaemonSets among them take room on the nodes that they run on.
func (m *Model) Fit(workloads []Workload) []Result {
	m.applyOverlays()
	s := &scheduler{Model: m, ordered: slices.Clone(m.pools), overheads: map[*pool]*overhead{}, repeats: map[*Workload]*Workload{}}
	slices.SortStableFunc(s.ordered, func(a, b *pool) int { return byWeight(a.Spec.Weight, b.Spec.Weight, a.Metadata.Name, b.Metadata.Name) })
	for i := range workloads {
		if workloads[i].Kind == daemonSet {
			s.addDaemonSet(&workloads[i])
		}
	}
	results := make([]Result, len(workloads))
	for i := range workloads {
		results[i] = s.schedule(&workloads[i])
		results[i].Workload = workloads[i]
		results[i].NotModelled = slices.Concat(workloads[i].notModelled, results[i].NotModelled, m.builtInPoolsNote())
		if s.repeats[&workloads[i]] != nil {
			results[i].NotModelled = append(results[i].NotModelled, "the room that it takes, since only the first DaemonSet of its name counts")
		}
	}
	return results
}

type scheduler struct {
	*Model
	// ordered has the pools in the order in which Karpenter tries them.
	ordered    []*pool
	daemonSets []*Workload
	// repeats has, for each DaemonSet that is given again, the one that counts.
	repeats   map[*Workload]*Workload
	overheads map[*pool]*overhead
}

// addDaemonSet counts a DaemonSet once, although both its manifest and the cluster's list have it. A manifest often
// leaves its namespace to kubectl.
func (s *scheduler) addDaemonSet(w *Workload) {
	for _, first := range s.daemonSets {
		if first.Name == w.Name && (first.Namespace == w.Namespace || first.Namespace == "" || w.Namespace == "") {
			s.repeats[w] = first
			return
		}
	}
	s.daemonSets = append(s.daemonSets, w)
}

// attempt is one try at scheduling a pod, with the constraints that Karpenter has not relaxed yet.
type attempt struct {
	*Workload
	requirements            manifest.Requirements
	ignoresPreferNoSchedule bool
}

// attempts relaxes constraints in Karpenter's order: all required terms but the last, then preferences, and then
// the avoidance of PreferNoSchedule taints.
func (s *scheduler) attempts(w *Workload) []attempt {
	required := w.required
	if len(required) == 0 {
		required = []manifest.Requirements{nil}
	}
	var all []attempt
	if w.Kind == daemonSet {
		for _, term := range required {
			all = append(all, attempt{w, slices.Concat(w.selector, term), true})
		}
		return all
	}
	preferred := []manifest.Requirements{nil}
	if !s.ignoresPreferred {
		preferred = slices.Concat(w.preferred, preferred)
	}
	last := required[len(required)-1]
	for _, term := range required[:len(required)-1] {
		all = append(all, attempt{w, slices.Concat(w.selector, term, preferred[0]), false})
	}
	for _, wish := range preferred {
		all = append(all, attempt{w, slices.Concat(w.selector, last, wish), false})
	}
	isSoft := func(t manifest.Taint) bool { return t.Effect == preferNoSchedule || unresolved(t.Effect) }
	if slices.ContainsFunc(s.pools, func(p *pool) bool { return slices.ContainsFunc(p.Spec.Template.Spec.Taints, isSoft) }) {
		all = append(all, attempt{w, slices.Concat(w.selector, last), true})
	}
	return all
}

func (s *scheduler) schedule(w *Workload) Result {
	if w.unknown != "" {
		return Result{Unknown: true, Reasons: []string{w.unknown}}
	}
	attempts := s.attempts(w)
	if reason := s.ignored(attempts[0]); reason != "" {
		return Result{Reasons: []string{"Karpenter ignores the pod, since " + reason}}
	}
	if len(s.pools) == 0 {
		return Result{Reasons: []string{"there is no NodePool"}}
	}
	var reasons []string
	for _, a := range attempts {
		reasons = nil
		for _, p := range s.ordered {
			v := s.try(p, a)
			if v.refusal == "" && v.doubt == "" {
				v.doubt = s.doubtOfOrder(p, a)
			}
			switch {
			case v.refusal != "":
				reasons = append(reasons, p.Metadata.Name+": "+v.refusal)
			case v.doubt != "":
				return Result{Unknown: true, Reasons: append(reasons, p.Metadata.Name+": cannot be known, since "+v.doubt)}
			default:
				return s.launch(p, w, v, reasons)
			}
		}
	}
	if len(w.required) > 1 {
		for i := range reasons {
			reasons[i] += fmt.Sprintf(" (under the last of %d terms of node affinity)", len(w.required))
		}
	}
	return Result{Reasons: reasons}
}

// doubtOfOrder says why another pool may come before p, or returns "".
func (s *scheduler) doubtOfOrder(p *pool, a attempt) string {
	hasUnknownWeight := func(p *pool) bool { return p.Spec.Weight != nil && token.IsNumber(*p.Spec.Weight) }
	for _, other := range s.ordered {
		if other != p && (hasUnknownWeight(p) || hasUnknownWeight(other)) && s.try(other, a).refusal == "" {
			return "the pool " + other.Metadata.Name + " may take it too, and " + atDeployTime("a weight")
		}
	}
	return ""
}

// typesInLaunch is the most types that Karpenter offers EC2 for one node.
const typesInLaunch = 60

// launch picks the type, once the scheduler has settled on a pool.
func (s *scheduler) launch(p *pool, w *Workload, v verdict, reasons []string) Result {
	hasMinValues := slices.ContainsFunc(p.requirements, func(r manifest.Requirement) bool { return r.MinValues != nil })
	if !hasMinValues {
		if ordinary := slices.DeleteFunc(slices.Clone(v.nodes), func(n *node) bool { return p.class.isSpecial(n.Spec) }); len(ordinary) > 0 {
			v.nodes = ordinary
		}
	}
	nodes := p.withImage(v.nodes)
	if len(nodes) == 0 {
		return Result{Reasons: append(reasons, p.Metadata.Name+": Karpenter picks this pool and fails, since "+p.noImage(v.nodes))}
	}
	choices := maps.Clone(p.choices)
	maps.Copy(choices, v.choices)
	result := Result{Pool: p.Metadata.Name, Cheapest: s.instanceType(p, slices.MinFunc(nodes, byPrice), choices), PassedOver: reasons, NotModelled: p.notes(choices)}
	if hasMinValues && len(nodes) > typesInLaunch {
		if slices.SortFunc(nodes, byPrice); s.unmetMinValues(p, nodes[:typesInLaunch]) != "" {
			result.NotModelled = append(result.NotModelled, fmt.Sprintf("current prices: Karpenter offers EC2 only the %d cheapest types, and at list prices those do not meet the pool's minValues", typesInLaunch))
		}
	}
	for _, l := range p.limits {
		if w.replicas*w.requests[l.resource] > l.amount {
			result.NotModelled = append(result.NotModelled, fmt.Sprintf("its %.0f replicas, which together exceed the pool's limit on %s", w.replicas, l.resource))
		}
	}
	return result
}

// ignored says why Karpenter does not try to schedule a pod, or returns "". first is its first attempt.
func (s *scheduler) ignored(first attempt) string {
	// Karpenter reads the heaviest preference here even where it is set to ignore preferences.
	wanted := slices.Concat(first.requirements, slices.Concat(first.preferred[:min(1, len(first.preferred))]...))
	switch {
	case first.Kind == daemonSet:
		return ""
	case first.matchesFields:
		return "its node affinity has matchFields"
	case first.claimsDevices && !s.claimsDevices:
		return "it has resourceClaims, and dynamic resource allocation is off"
	case slices.ContainsFunc(wanted, func(r manifest.Requirement) bool {
		return r.Key == requirement.LabelNodePool && r.Operator == manifest.DoesNotExist
	}):
		return "it needs a node without the label " + requirement.LabelNodePool
	}
	for _, r := range slices.Concat(first.selector, slices.Concat(first.required...)) {
		known, isWellKnown := requirement.WellKnown(requirement.Canonical(r.Key))
		domain, _, hasDomain := strings.Cut(r.Key, "/")
		isReserved := hasDomain && (strings.HasSuffix("."+domain, "."+manifest.CoreGroup) || strings.HasSuffix("."+domain, "."+manifest.AWSGroup))
		if r.Key == requirement.LabelHostname || isReserved && !isWellKnown {
			return "it selects on the restricted label " + r.Key
		}
		isKnownValue := func(value string) bool { return slices.Contains(known.Values, value) }
		if (r.Key == requirement.LabelCapacityType || r.Key == requirement.LabelTenancy) && r.Operator == manifest.In && !slices.ContainsFunc(r.Values, isKnownValue) {
			return fmt.Sprintf("it needs %s, and that label is one of %s", spell(r.Key, manifest.Requirements{r}), someOf(known.Values))
		}
	}
	return ""
}
