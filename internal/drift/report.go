// Package drift says, before a deploy, which of Karpenter's nodes it reaches, and what paces or blocks them.
package drift

import (
	"slices"
	"time"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hazard"
)

// Nodes says which of a pool's running nodes a change replaces.
type Nodes string

// The verdicts on a pool.
const (
	// None is also the verdict on a new pool.
	None Nodes = "none"
	// Some are the nodes that have something which the change takes away, such as a subnet. There may be none running.
	Some Nodes = "some"
	// Unknown depends on what only the deploy, or the account, can tell.
	Unknown Nodes = "unknown"
	// All are replaced within the pool's budgets.
	All Nodes = "all"
	// Deleted drains all the nodes at once, whatever the budgets.
	Deleted Nodes = "deleted"
)

// bySeverity has Unknown above Some, since it may turn out to be All.
var bySeverity = []Nodes{None, Some, Unknown, All, Deleted}

func worse(a, b Nodes) Nodes {
	return bySeverity[max(slices.Index(bySeverity, a), slices.Index(bySeverity, b))]
}

// Report is what a change does.
type Report struct {
	// Pools has every pool of either side, by cluster and then by name.
	Pools []Pool
	hazard.Report
	// Evictions are the live pods to be warned of.
	Evictions []Eviction
	// Moves are the workloads whose new pods run elsewhere, or nowhere.
	Moves []Move
	// Cost is nil where it does not change, or there is no workload.
	Cost *Cost
	// At is the time for which the outcomes of live nodes hold. It is zero if there are none.
	At time.Time
	// Missing has the kinds that the answer needs and the dump lacks, as kubectl spells them.
	Missing []string
	// Problems are those of the workloads. With an error among them, Moves and Cost are void.
	Problems field.Problems
}

// Affected counts the pools whose nodes drift or are deleted, or are harmed by a hazard.
func (r Report) Affected() (count int) {
	isHarmed := map[[2]string]bool{}
	for _, h := range r.Hazards {
		for _, name := range h.Pools {
			isHarmed[[2]string{h.Cluster, name}] = true
		}
	}
	for _, p := range r.Pools {
		if p.Nodes != None || isHarmed[[2]string{p.Cluster, p.Name}] {
			count++
		}
	}
	return count
}

// HasDoubtfulMove reports whether a workload had a known place, and now has one that is not known.
func (r Report) HasDoubtfulMove() bool {
	return slices.ContainsFunc(r.Moves, func(m Move) bool { return m.IsUnknown })
}

// IsSafe reports whether the change replaces no node and has no hazard.
func (r Report) IsSafe() bool {
	return len(r.Hazards) == 0 && r.Affected() == 0 && !r.HasDoubtfulMove()
}

// Pool is what a change does to one NodePool.
type Pool struct {
	// Cluster is "" where the sources do not name it. Clusters of one name are told apart as "<stack>/<name>".
	Cluster, Name string
	// IsNew is true if only the new side has the pool.
	IsNew bool
	// Nodes is the worst of the causes. Where the pool has live nodes, it says which of those drift.
	Nodes  Nodes
	Causes []Cause
	// Pace says how fast the nodes go, as in "at most 10% of the nodes at a time". It is "" where Nodes is None.
	Pace string
	// Gained and Lost are instance types, sorted. They are empty for a pool that only one side has.
	Gained, Lost []string
	// Claims are the live nodes, by name.
	Claims []Claim
	// Waves is how often the budgets must let AtOnce nodes go. Both are 0 where no live node waits for the budgets alone.
	Waves, AtOnce int
	// Opens is when closed budgets next let a node go, or else zero.
	Opens time.Time
}

// Cause is one difference that replaces nodes, or may.
type Cause struct {
	// Object is a kind and a name, as in "EC2NodeClass default", or a Helm release or a cluster.
	Object string
	// Path is the field in the object. It is "" where the cause is the object as a whole.
	Path  field.Path
	Nodes Nodes
	// Detail goes on from the field's name, as in `changes from "a" to "b"`.
	Detail string

	// reason is what Karpenter will call the drift, or "" if that is not known.
	reason reason
	// lost has the ids that a selector is sure to lose.
	lost []any
}

func (c Cause) String() string {
	if c.Path == "" {
		return c.Object + " " + c.Detail
	}
	return c.Object + ": " + string(c.Path) + " " + c.Detail
}

// Outcome is what happens to one live node.
type Outcome string

// The outcomes. They leave out consolidation, which may remove a node that stays.
const (
	Stays Outcome = "stays"
	// Replaced is within the pool's budgets.
	Replaced Outcome = "replaced"
	// Blocked is for a node that should go, and that something holds.
	Blocked Outcome = "blocked"
	// Drained is with no regard to the pool's budgets.
	Drained Outcome = "drained"
	Unsure  Outcome = "unknown"
)

// Claim is what happens to one NodeClaim.
type Claim struct {
	// Node is "" until the node has registered.
	Name, Pool, Node string
	Outcome          Outcome
	// Reason is the same for nodes in the same plight. Detail names this node's own pods, budgets and times, or is "".
	Reason, Detail string
}

// Eviction is a pod that goes in spite of its protection, or that will not run again.
type Eviction struct {
	Namespace, Name, Claim string
	// Fate goes on from the pod's name, and is the same for pods in the same plight. Detail is the pod's own, or "".
	Fate, Detail string
}
