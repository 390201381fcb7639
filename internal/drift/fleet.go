package drift

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/offering"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// node is a NodeClaim of a dump, with what runs on it.
type node struct {
	*kube.NodeClaim
	// registered is nil until the instance has joined the cluster, and where the dump has no Nodes.
	registered *kube.Node
	pods       []*kube.Pod
	drift      finding
	// isDoomed is set where the deploy deletes the node's pool.
	isDoomed bool
}

func (n *node) pool() string { return n.Labels[requirement.LabelNodePool] }

func (n *node) isLaunched() bool {
	return n.Status.ProviderID != "" || n.Status.Conditions.IsTrue("Launched")
}

func (n *node) isInitialized() bool {
	if n.registered == nil {
		return n.Status.Conditions.IsTrue("Initialized")
	}
	return n.registered.Labels[offering.LabelInitialized] == "true"
}

// isTerminating reports whether the drain is over, and only the instance is left.
func (n *node) isTerminating() bool { return n.Status.Conditions.IsTrue("InstanceTerminating") }

func (n *node) isDeleting() bool { return n.IsDeleting() || n.isTerminating() }

// isChosen reports whether Karpenter has begun to disrupt the node, and waits for any replacement.
func (n *node) isChosen() bool { return n.Status.Conditions.IsTrue("DisruptionReason") }

// expiry is zero for a node that never expires. The claim's own age counts, whatever its pool says today.
func (n *node) expiry() time.Time {
	age, err := time.ParseDuration(n.Spec.ExpireAfter)
	if err != nil || n.CreationTimestamp.IsZero() {
		return time.Time{}
	}
	return n.CreationTimestamp.Add(age)
}

func (n *node) isExpired(at time.Time) bool { return !n.expiry().IsZero() && !at.Before(n.expiry()) }

// fleet is the live nodes and pods of one cluster at one time.
type fleet struct {
	*kube.Objects
	version release.Version
	now     time.Time
	nodes   []*node
	byPool  map[string][]*node
	pending []*kube.Pod
	budgets podBudgets
	// missing has the kinds that an outcome needed and the dump lacks, as kubectl spells them.
	missing []string
}

// newFleet takes the budgets that the deploy applies. A zero time stands for that of the dump.
func newFleet(objects *kube.Objects, written []*kube.PodDisruptionBudget, version release.Version, now time.Time) *fleet {
	f := &fleet{Objects: objects, version: version, now: now, byPool: map[string][]*node{}, budgets: newPodBudgets(objects, written)}
	if now.IsZero() {
		f.now = newestTime(objects)
	}
	byProvider, byName, pods := map[string]*kube.Node{}, map[string]*kube.Node{}, map[string][]*kube.Pod{}
	for _, n := range objects.Nodes {
		byProvider[n.Spec.ProviderID], byName[n.Name] = n, n
	}
	delete(byProvider, "")
	for _, pod := range objects.Pods {
		if pod.NodeName != "" {
			pods[pod.NodeName] = append(pods[pod.NodeName], pod)
		} else if isActive(pod) {
			f.pending = append(f.pending, pod)
		}
	}
	for _, claim := range objects.NodeClaims {
		n := &node{NodeClaim: claim, registered: cmp.Or(byProvider[claim.Status.ProviderID], byName[claim.Status.NodeName])}
		if n.pods = pods[claim.Status.NodeName]; n.registered != nil {
			n.pods = pods[n.registered.Name]
		}
		f.nodes = append(f.nodes, n)
	}
	slices.SortStableFunc(f.nodes, func(a, b *node) int { return strings.Compare(a.Name, b.Name) })
	for _, n := range f.nodes {
		f.byPool[n.pool()] = append(f.byPool[n.pool()], n)
	}
	return f
}

// isLeaving reports whether the node goes whatever this edit makes of its drift.
func (f *fleet) isLeaving(n *node) bool {
	return n.isDoomed || n.isDeleting() || n.isChosen() || n.isExpired(f.now)
}

// lacks records that the dump needs more kinds, and says so.
func (f *fleet) lacks(kinds string) string {
	if !slices.Contains(f.missing, kinds) {
		f.missing = append(f.missing, kinds)
	}
	return "the dump lacks " + kinds + "; add that to the kubectl command"
}

// newestTime is about when a dump was taken, since each kubelet stamps its Node every five minutes.
func newestTime(objects *kube.Objects) (newest time.Time) {
	see := func(t time.Time) {
		if t.After(newest) {
			newest = t
		}
	}
	seeAll := func(conditions kube.Conditions) {
		for _, c := range conditions {
			see(c.LastTransitionTime)
			see(c.LastHeartbeatTime)
		}
	}
	for _, n := range objects.Nodes {
		seeAll(n.Status.Conditions)
	}
	for _, claim := range objects.NodeClaims {
		see(claim.CreationTimestamp)
		see(claim.DeletionTimestamp) // Unlike a pod's, this one is not in the future.
		seeAll(claim.Status.Conditions)
	}
	for _, pod := range objects.Pods {
		see(pod.CreationTimestamp)
		see(pod.Status.StartTime)
	}
	return newest
}

// Stamp spells a time for people.
func Stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
