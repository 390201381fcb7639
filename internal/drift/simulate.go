package drift

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/schedule"
)

// simulator asks, as Karpenter does before it replaces a node, whether the node's pods would have a place.
type simulator struct {
	*fleet
	// input has the pools as they are after the deploy.
	input schedule.Input
	// terminatesFirst is set where a static pool deletes a drifted node before it launches the replacement.
	terminatesFirst bool
	// lacksClaims is set where the cluster has NodeClaims, and the dump has none.
	lacksClaims bool

	// The rest is set on first use.
	cluster *schedule.Cluster
	// others are the pods that compete for every place: those of leaving nodes, and those that are pending.
	others []schedule.Group
	// shared is what the others come to alone, where they are too many to place along with each node's pods.
	shared *simulation
}

// simulation is what holds a node, or else why that is not known. It is zero if the node can go.
type simulation struct {
	holds []obstacle
	doubt string
}

// mostPlacements bounds the work of placing the other pods again for each node.
const mostPlacements = 300_000

func (s *simulator) prepare() {
	s.cluster = s.without(s.isLeaving)
	for _, n := range s.nodes {
		if s.isLeaving(n) {
			s.others = append(s.others, groupsOf(n.pods, s.isSimulated)...)
		}
	}
	s.others = append(s.others, groupsOf(s.pending, isProvisioned)...)
	if len(s.others)*len(s.nodes) > mostPlacements {
		s.shared = new(s.read(s.others, 0, s.cluster.Simulate(s.others)))
		s.others = nil
	}
}

// without returns the cluster with some nodes marked as deleting, so that they are no place and count against no limit.
func (s *simulator) without(isGone func(*node) bool) *schedule.Cluster {
	objects := *s.input.Objects
	objects.NodeClaims = nil
	for _, n := range s.nodes {
		claim := n.NodeClaim
		if isGone(n) && !claim.IsDeleting() {
			claim = new(*claim)
			claim.DeletionTimestamp = time.Unix(0, 0)
		}
		objects.NodeClaims = append(objects.NodeClaims, claim)
	}
	input := s.input
	input.Objects = &objects
	return schedule.New(input)
}

func (s *simulator) simulate(n *node) (holds []obstacle, doubt string) {
	if s.cluster == nil {
		s.prepare()
	}
	if s.shared != nil && (len(s.shared.holds) > 0 || s.shared.doubt != "") {
		return s.shared.holds, s.shared.doubt
	}
	own := groupsOf(n.pods, s.isSimulated)
	groups := slices.Concat(own, s.others)
	found := s.read(groups, len(own), s.cluster.Simulate(groups, n.Name))
	return found.holds, found.doubt
}

// read takes the number of groups that are the node's own, which come first.
func (s *simulator) read(groups []schedule.Group, own int, result *schedule.Result) (found simulation) {
	for i, outcome := range result.Groups {
		pod := groups[i].Pod
		if pod.NodeName == "" {
			continue // A pod that is pending already holds no node.
		}
		subject := pod.FullName()
		if doubt := s.doubtOf(pod, outcome); doubt != "" {
			found.doubt = doubt
			continue
		}
		switch {
		case outcome.Unplaced > 0 && i < own:
			return held("a pod would have no other place", cmp.Or(outcome.Reason.Remedy, "give it one"), subject+": "+outcome.Reason.String())
		case outcome.Unplaced > 0:
			return held("a pod of a node that is leaving has no other place", "give it one, or wait until that node is gone",
				subject+": "+outcome.Reason.String())
		case i < own && !outcome.Places[0].Node.IsNew && !outcome.Places[0].Node.IsInitialized:
			return held("a pod would move to a node that is not initialized", "wait for that node", subject+" to "+outcome.Places[0].Node.Name)
		}
	}
	for _, launched := range result.Nodes {
		if resource := s.exceeded(launched.Pool); resource != "" && found.doubt == "" {
			return held("its replacement cannot launch in a pool that is over its limit", "raise the limit", launched.Pool+", limits."+resource)
		}
	}
	return found
}

func held(what, remedy, subject string) simulation {
	return simulation{holds: []obstacle{{what, remedy, subject}}}
}

// doubtOf says why a pod's next place is not known, or "".
func (s *simulator) doubtOf(pod *kube.Pod, outcome schedule.Outcome) string {
	hasClaim := slices.ContainsFunc(pod.Spec.Volumes, func(v kube.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil })
	switch {
	case hasClaim && len(s.VolumeClaims) == 0:
		return s.lacks("persistentvolumeclaims")
	case hasClaim && len(s.Volumes) == 0 && (pod.NodeName != "" || slices.ContainsFunc(s.VolumeClaims, isBound)):
		return s.lacks("persistentvolumes")
	case hasClaim && len(s.StorageClasses) == 0 && pod.NodeName == "" && outcome.Reason.Constraint == schedule.Volume && outcome.Reason.IsUnknown:
		return s.lacks("storageclasses")
	case outcome.Unplaced > 0 && (outcome.Reason.IsUnknown || pod.NodeName != "" && outcome.Reason.Constraint == schedule.Ignored):
		return outcome.Reason.String()
	}
	return ""
}

func isBound(claim *kube.PersistentVolumeClaim) bool { return claim.Spec.VolumeName != "" }

// exceeded returns a resource of which a pool already has more than its limit, or "".
func (s *simulator) exceeded(pool string) string {
	limits := s.input.Catalog.Pool(pool).Limits
	if len(limits) == 0 {
		return ""
	}
	used := s.cluster.Used(pool)
	for _, resource := range slices.Sorted(maps.Keys(limits)) {
		if used[resource] > limits[resource] {
			return resource
		}
	}
	return ""
}

// isProvisioned reports whether Karpenter looks for a place for a pending pod.
func isProvisioned(pod *kube.Pod) bool {
	return pod.Status.Conditions.Get("PodScheduled").Reason == "Unschedulable" && pod.Status.NominatedNodeName == "" && !isOfNode(pod)
}

func groupsOf(pods []*kube.Pod, counts func(*kube.Pod) bool) (groups []schedule.Group) {
	for _, pod := range pods {
		if counts(pod) {
			groups = append(groups, schedule.Group{Pod: pod, Count: 1})
		}
	}
	return groups
}
