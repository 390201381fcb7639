package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/edit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/plan"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/workload"
)

// newSimulator lays the pools after the deploy over the cluster as it runs now.
func (c *comparison) newSimulator() *simulator {
	live := &c.live.Objects
	written := c.written()
	// A DaemonSet that the deploy adds or resizes takes room on each replacement.
	daemons := kube.Objects{Pods: slices.DeleteFunc(slices.Clone(live.Pods), func(pod *kube.Pod) bool { return !isOfNode(pod) })}
	for _, d := range slices.Concat(live.Documents, written.Documents) {
		if d.Kind == "DaemonSet" {
			daemons.Documents = append(daemons.Documents, d)
		}
	}
	gate, _ := chart.Gate(c.next.HelmValues, "terminateFirstDrift")
	return &simulator{
		fleet:           newFleet(live, written.Budgets, c.After.Version, c.options.At),
		input:           plan.Input(c.next, live, workload.Read(&daemons)),
		terminatesFirst: gate,
	}
}

// judgeNodes gives each live node its outcome, and settles the verdicts on their pools.
func (c *comparison) judgeNodes(s *simulator) {
	pools := map[string]*Pool{}
	for _, pool := range c.pools {
		pools[pool.Name] = pool
	}
	// Which nodes leave must be known before any is simulated.
	names := slices.Sorted(maps.Keys(s.byPool))
	for _, name := range names {
		if pools[name] == nil {
			pools[name] = &Pool{Cluster: c.Name, Name: name}
			c.pools = append(c.pools, pools[name])
		}
		c.findDrift(s.fleet, pools[name])
	}
	var going []*node
	isUnchecked := map[*node]bool{}
	for _, name := range names {
		pool, r := pools[name], s.newRollout(name, c.livePool(name))
		for _, n := range r.members {
			claim := r.judge(n)
			pool.Claims = append(pool.Claims, claim)
			if claim.Outcome == Replaced || claim.Outcome == Drained {
				going, isUnchecked[n] = append(going, n), claim.Outcome == Drained || r.isStatic()
			}
		}
		r.countWaves(pool)
	}
	c.Evictions = append(c.Evictions, s.evictions(going, isUnchecked)...)
	c.At, c.Missing = s.now, append(c.Missing, s.missing...)
	if s.shared != nil {
		c.Notef("So many pods are pending or on leaving nodes that each node was judged without them. Near a pool's limit, they may take its room.")
	}
	if len(going) > 0 && len(s.budgets) == 0 {
		c.Notef("The dump has no PodDisruptionBudget. If the cluster has any, add poddisruptionbudgets to the kubectl command.")
	}
}

func poolKey(name string) edit.Key {
	return edit.Key{Group: manifest.CoreGroup, Kind: string(manifest.KindNodePool), Name: name}
}

// livePool returns a pool as it is after the deploy, or nil if the dump lacks it.
func (c *comparison) livePool(name string) map[string]any {
	if c.Before.Documents[poolKey(name)] == nil {
		return nil
	}
	return c.Running(poolKey(name))
}

// findDrift works out which of a pool's nodes drift, and lets that take the place of the verdict on possible nodes.
func (c *comparison) findDrift(f *fleet, pool *Pool) {
	key, members := poolKey(pool.Name), f.byPool[pool.Name]
	before := c.Before.Documents[key]
	switch {
	case before == nil:
		why := c.whyNoOldPool(f, key)
		for _, n := range members {
			n.drift = finding{is: maybe, why: why}
		}
		pool.IsNew, pool.Nodes = false, Unknown
		pool.Causes = []Cause{{Object: key.String(), Nodes: Unknown, Detail: "has nodes, but " + why}}
		return
	case pool.Nodes == Deleted:
		for _, n := range members {
			n.isDoomed = true
		}
		return
	}
	next, class := c.Running(key), edit.ClassOf(before)
	check := driftCheck{
		pool: before, class: c.Before.Documents[class], next: next, nextClass: c.Running(class), causes: pool.Causes,
		livePool: c.live.documents[key], liveClass: c.live.documents[class],
		status:       cmp.Or(c.live.Status[manifest.Kind(class.Kind)][class.Name], &kube.Status{}),
		requirements: requirementsBy(next, requirement.Canonical),
	}
	var judged []finding
	for _, n := range members {
		if n.drift = check.judge(n); check.class == nil && n.drift.is != yes && !c.isLeftAlone(class) {
			n.drift = finding{is: maybe, why: f.lacks(kindsOf[class.Kind])}
		}
		// A node that has left or not yet come says nothing of the pool, unless it drifts.
		if !n.isDeleting() && (n.isLaunched() || n.drift.is == yes) {
			judged = append(judged, n.drift)
		}
	}
	if len(judged) > 0 {
		pool.settle(key, judged)
		pool.Pace = paceIf(pool.Nodes, next)
	}
}

// whyNoOldPool is for a pool with live nodes that the old side lacks. If the dump has it, the new side adds a name that is taken.
func (c *comparison) whyNoOldPool(f *fleet, key edit.Key) string {
	if c.live.documents[key] == nil {
		return f.lacks("nodepools")
	}
	return "the cluster already has the pool that NEW adds; choose another name, or give the dump as OLD to compare the two"
}

// kindsOf spells the kinds of class for kubectl.
var kindsOf = map[string]string{string(manifest.KindEC2NodeClass): "ec2nodeclasses", string(manifest.KindNodeClass): "nodeclasses"}

// settle takes what was found of each node. A drift that no cause of the edit explains becomes a cause of its own.
func (p *Pool) settle(key edit.Key, judged []finding) {
	counts, unexplained := map[certainty]int{}, map[string]int{}
	words := map[certainty]string{yes: "drifted: ", maybe: "in doubt: "}
	for _, f := range judged {
		isExplained := slices.ContainsFunc(p.Causes, func(c Cause) bool { return c.reason == f.reason })
		if counts[f.is]++; f.is != no && !isExplained {
			unexplained[words[f.is]+f.why]++
		}
	}
	switch {
	case counts[maybe] > 0:
		p.Nodes = Unknown
	case counts[yes] == 0:
		p.Nodes, p.Causes = None, nil
	case counts[no] == 0:
		p.Nodes = All
	default:
		p.Nodes = Some
	}
	for _, why := range slices.Sorted(maps.Keys(unexplained)) {
		detail := fmt.Sprintf("has %d of %d nodes %s", unexplained[why], len(judged), why)
		p.Causes = append(p.Causes, Cause{Object: key.String(), Nodes: p.Nodes, Detail: detail})
	}
}

// countWaves counts the nodes that are replaced now, and those that only wait for a window.
func (r *rollout) countWaves(pool *Pool) {
	waiting := 0
	for i, claim := range pool.Claims {
		n := r.members[i]
		awaitsWindow := !r.opens.IsZero() && len(r.holds) == 1 && claim.Outcome == Blocked && !r.isLeaving(n) && len(r.ownHolds(n)) == 0
		if claim.Outcome == Replaced && !n.isChosen() || awaitsWindow {
			waiting++
		}
	}
	if waiting > 0 && r.atOnce > 0 {
		pool.AtOnce = min(r.atOnce, waiting)
		pool.Waves, pool.Opens = (waiting+pool.AtOnce-1)/pool.AtOnce, r.opens
	}
}
