package change

import (
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// checkControlPlanes reports the edits of a cluster's own resource that reach pools which the sources do not have.
// Such a cluster need have nothing of Karpenter's in the templates.
func (r *Report) checkControlPlanes(old *templates, before, after []*cluster) {
	for _, was := range old.ControlPlanes() {
		is, stays := old.counterpart(was)
		if !stays || old.other.renewal(is) == different {
			continue
		}
		c := newCluster(old)
		if i := slices.IndexFunc(before, func(c *cluster) bool { return c.Resource == was }); i >= 0 {
			c = before[i]
		}
		name := c.Label
		if name == "" {
			name = readable(old.ref(was))
		}
		r.compareBuiltInPools(old, name, was, is)

		from, to := assembly.KubernetesOf(was), assembly.KubernetesOf(is)
		if from == "" || to == "" || from == to || len(c.documents) > 0 {
			continue
		}
		const format = "The Kubernetes version of the cluster %s %s, and the sources have no pool for it. " +
			"That replaces all nodes of Auto Mode, and of any pool elsewhere whose class has an image alias."
		// An app that has Karpenter on other clusters only may well have none on this one.
		if len(c.Charts) > 0 || hasAutoMode(was) || len(before)+len(after) == 0 {
			r.hazard(PoolsElsewhere, stepsToSeePools, format, name, describeEdit(from, to))
		} else {
			r.notef(format, name, describeEdit(from, to))
		}
	}
}

// compareBuiltInPools follows AWS's guide: a pool that leaves the list is deleted, and its nodes are drained.
func (r *Report) compareBuiltInPools(old *templates, cluster string, was, is resource) {
	for _, name := range builtInPools(was) {
		if l := find(name, builtInPools(is)); l != same {
			cause := Cause{"cluster " + cluster, "ComputeConfig.NodePools", Deleted, "no longer turns this built-in pool on"}
			if l == maybeSame {
				cause.Nodes, cause.Detail = Unknown, "may no longer turn this built-in pool on"
			}
			r.Pools = append(r.Pools, Pool{Cluster: cluster, Name: readable(name), Nodes: cause.Nodes, Causes: []Cause{cause}, Pace: paceOfDeletion})
		}
	}
	from, to := old.nameOf(was.Text("ComputeConfig", "NodeRoleArn")), old.other.nameOf(is.Text("ComputeConfig", "NodeRoleArn"))
	if l := compareText(from, to); from != "" && to != "" && mayChange(from, to) {
		r.hazard(Immutable, "Keep the role. For nodes with another role, add a class that has it, and pools of your own.",
			"The role of the built-in pools of the cluster %s %s from %s to %s, which EKS refuses.", cluster, hedged(l, "changes", "may change"), from, to)
	}
}

// hasAutoMode is false for the zero resource.
func hasAutoMode(cluster resource) bool {
	return cluster.Resource != nil && compareText(cluster.Text("ComputeConfig", "Enabled"), "true") != different
}

func builtInPools(cluster resource) []string {
	if !hasAutoMode(cluster) {
		return nil
	}
	names, _ := cluster.Get("ComputeConfig", "NodePools")
	return cfn.Texts(names)
}
