package fit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// verdict is one pool's answer to one attempt. A refusal is certain. Without one, a doubt says what could still refuse.
type verdict struct {
	refusal, doubt string
	nodes          []*node
	// choices are what both the pod and the pool leave, on the keys that the pod names.
	choices requirement.Choices
}

func (s *scheduler) try(p *pool, a attempt) verdict {
	if p.IsAutoMode() {
		return s.tryAutoMode(p, a)
	}
	return s.tryNodes(p, a)
}

func (s *scheduler) tryNodes(p *pool, a attempt) verdict {
	if p.Spec.Replicas != nil && a.Kind != daemonSet {
		return verdict{refusal: "has a fixed number of replicas, so it launches no node for a pod"}
	}
	v := p.admit(a)
	if v.doubt = cmp.Or(p.unknown, v.doubt, p.unknownLimit); v.refusal != "" || p.unknown != "" {
		return v
	}
	if p.empty != "" {
		return s.withoutType(p, v.choices, p.emptyKey, "launches nothing: "+p.empty)
	}
	selected, key := s.selected(p, a, v.choices)
	if len(selected) == 0 {
		return s.withoutType(p, v.choices, key, s.unmet(p.class, key, a.requirements, true)+s.butMayMatch(p.narrowed(v.choices), key))
	}

	daemons, itself := s.overhead(p), cmp.Or(s.repeats[a.Workload], a.Workload)
	overhead := func(n *node) resources { return daemons.on(n, itself) }
	holding := slices.DeleteFunc(slices.Clone(selected), func(n *node) bool { return !p.holds(n, a.requests, overhead(n)) })
	if len(holding) == 0 {
		return verdict{refusal: p.tooSmall(selected, a.requests, overhead)}
	}
	if v.nodes, v.refusal = p.withinLimits(holding); v.refusal == "" && a.Kind != daemonSet {
		v.refusal = s.unmetMinValues(p, v.nodes)
	}
	v.doubt = cmp.Or(v.doubt, daemons.doubt)
	return v
}

// withoutType refuses a pod for which the table has no type, unless the pool or the pod asks by name for a real type
// that the table does not describe. key ruled out the last type.
func (s *scheduler) withoutType(p *pool, choices requirement.Choices, key, refusal string) verdict {
	if both := p.narrowed(choices); both.listsTypes() && slices.Contains(nameLabels, key) {
		if newer := s.undescribed(both); len(newer) > 0 {
			return verdict{doubt: "the built-in list of instance types does not describe " + newer[0].Name}
		}
	}
	return verdict{refusal: refusal}
}

// narrowed is the pool's class and choices, with a pod's choices in the place of its own.
func (p *pool) narrowed(choices requirement.Choices) *pool {
	both := &pool{class: p.class, choices: maps.Clone(p.choices)}
	maps.Copy(both.choices, choices)
	return both
}

// admit checks what does not depend on the instance type: the pool's taints, and its own labels and requirements.
func (p *pool) admit(a attempt) verdict {
	var v verdict
	for _, taint := range p.Spec.Template.Spec.Taints {
		var may, certain bool
		for _, t := range a.tolerations {
			thisMay, thisIsCertain := t.tolerates(taint)
			may, certain = may || thisMay, certain || thisIsCertain
		}
		switch {
		case certain || a.ignoresPreferNoSchedule && taint.Effect == preferNoSchedule:
		case may || a.ignoresPreferNoSchedule && unresolved(taint.Effect):
			v.doubt = atDeployTime("a taint")
		default:
			return verdict{refusal: "does not tolerate " + spellTaint(taint)}
		}
	}

	own := requirement.Intersect(a.requirements...)
	shared := slices.DeleteFunc(slices.Clone(p.requirements), func(r manifest.Requirement) bool { return own[r.Key] == nil })
	v.choices = requirement.Intersect(slices.Concat(shared, a.requirements)...)
	for _, key := range keysOf(a.requirements) {
		switch _, isWellKnown := requirement.WellKnown(key); {
		case own[key].IsEmpty() && !own[key].AllowsAbsence():
			return verdict{refusal: fmt.Sprintf("needs %s, which no node can have", spell(key, a.requirements))}
		case p.contradicted[key] && !own[key].AllowsAbsence():
			return verdict{refusal: fmt.Sprintf("needs %s, and the pool's requirements on that label contradict each other", spell(key, a.requirements))}
		case v.choices[key].IsEmpty() && (!own[key].AllowsAbsence() || !p.choices[key].AllowsAbsence()):
			return verdict{refusal: fmt.Sprintf("needs %s, and the pool has %s", spell(key, a.requirements), spell(key, shared))}
		case p.uncertain[key] || p.uncertain[""]:
			v.doubt = atDeployTime("the pool's " + key)
		case p.choices[key] == nil && !isWellKnown && !own[key].AllowsAbsence():
			return verdict{refusal: fmt.Sprintf("needs %s, and the pool does not set that label", spell(key, a.requirements))}
		}
	}
	return v
}

// selected returns the pool's nodes that meet the choices, or else the key that ruled out the last.
func (s *scheduler) selected(p *pool, a attempt, choices requirement.Choices) ([]*node, string) {
	if len(choices) == 0 {
		return p.nodes, ""
	}
	all := maps.Clone(p.choices)
	maps.Copy(all, choices)
	types := make([]int, len(p.nodes))
	for i, n := range p.nodes {
		types[i] = n.index
	}
	for _, key := range keysOf(a.requirements) {
		if types = s.meeting(p.class, types, key, all); len(types) == 0 {
			return nil, key
		}
	}
	nodes := make([]*node, 0, len(types))
	for _, n := range p.nodes {
		if len(nodes) < len(types) && n.index == types[len(nodes)] {
			nodes = append(nodes, n)
		}
	}
	return nodes, ""
}

func (p *pool) holds(n *node, requests, overhead resources) bool {
	for resource, amount := range requests {
		if amount+overhead[resource] > p.allocatable(n, resource) {
			return false
		}
	}
	for resource, amount := range overhead {
		if amount > p.allocatable(n, resource) {
			return false
		}
	}
	return true
}

// overhead is what DaemonSets take of each node of a pool.
type overhead struct {
	total map[*node]resources
	runs  map[*Workload]map[*node]bool
	doubt string
}

// on returns what the DaemonSets take of a node, but for w if it is one of them.
func (o *overhead) on(n *node, w *Workload) resources {
	if !o.runs[w][n] {
		return o.total[n]
	}
	others := maps.Clone(o.total[n])
	for resource, amount := range w.requests {
		others[resource] -= amount
	}
	return others
}

// firstWithOverheadByType is the minor from which a DaemonSet counts only on the types that it selects.
// Before, it counts on all of a pool's types unless the pool's own requirements rule it out.
const firstWithOverheadByType = 14

func (s *scheduler) overhead(p *pool) *overhead {
	if s.overheads[p] != nil {
		return s.overheads[p]
	}
	o := &overhead{total: map[*node]resources{}, runs: map[*Workload]map[*node]bool{}}
	for _, daemon := range s.daemonSets {
		if daemon.unknown != "" {
			o.doubt = fmt.Sprintf("%s may run on it, and %s", daemon, daemon.unknown)
			continue
		}
		if daemon.claimsDevices && !s.claimsDevices {
			continue
		}
		runs := map[*node]bool{}
		for _, a := range s.attempts(daemon) {
			a = a.asSeenBy(p)
			v, nodes := p.admit(a), p.nodes
			if v.refusal != "" || v.doubt != "" {
				if v.refusal == "" {
					o.doubt = fmt.Sprintf("%s may run on it, and %s", daemon, v.doubt)
				}
				continue
			}
			if s.Target.Karpenter.Minor >= firstWithOverheadByType {
				nodes, _ = s.selected(p, a, requirement.Intersect(a.requirements...))
			}
			for _, n := range nodes {
				runs[n] = true
			}
		}
		for n := range runs {
			if o.total[n] == nil {
				o.total[n] = resources{}
			}
			o.total[n].add(daemon.requests)
		}
		o.runs[daemon] = runs
	}
	s.overheads[p] = o
	return o
}
