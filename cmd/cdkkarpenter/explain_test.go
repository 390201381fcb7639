package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/drift"
)

var unreadyDump = liveFile("pending-pod-class-not-ready", "cluster")

func explained(t *testing.T, dump string) (explainAnswer, int) {
	o := pipe(dump, "explain", "-", "-o", "json")
	return decoded[explainAnswer](t, o), o.status
}

func TestExplainAPodWhosePoolIsNotReady(t *testing.T) {
	answer, status := explained(t, edited(t, unreadyDump))
	assert.Equal(t, 1, status)
	require.Len(t, answer.Pods, 1)
	assert.Equal(t, pendingJSON{"shop", "web-1", drift.NoPlace, answer.Pods[0].Reason}, answer.Pods[0])
	assert.Contains(t, answer.Pods[0].Reason, "SubnetsNotFound")
	assert.Empty(t, answer.Claims)
	require.Len(t, answer.Failing, 2)
	assert.Equal(t, drift.Failing{Kind: "EC2NodeClass", Name: "standard", Conditions: []string{"SubnetsReady is False: SubnetsNotFound: SubnetsReady=False"}},
		answer.Failing[0])
	assert.Equal(t, 1, invoke("fit", unreadyDump).status)
}

// pendingPod is an item for a dump. It takes further fields of the spec and the status.
func pendingPod(cpu, spec, status string) string {
	return "- {apiVersion: v1, kind: Pod, metadata: {name: web-1, namespace: shop}, spec: {" + spec +
		"containers: [{name: c, resources: {requests: {cpu: " + cpu + "}}}]}, status: {" + status +
		"phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}}\n"
}

func TestExplainAPendingPod(t *testing.T) {
	atLimit := freeDump(t, "    disruption:\n", "    limits: {cpu: 4}\n    disruption:\n")
	for says, tc := range map[string]struct {
		dump string
		want drift.Prospect
	}{
		"to launch a node (m6i.xlarge)": {freeDump(t) + pendingPod("3800m", "", ""), drift.Waiting},
		"fits a running node":           {freeDump(t) + pendingPod("100m", "", ""), drift.Waiting},
		"limit":                         {atLimit + pendingPod("3800m", "", ""), drift.NoPlace},
		"cpu":                           {freeDump(t) + pendingPod("64", "", ""), drift.NoPlace},
		"scheduling gate quota":         {freeDump(t) + pendingPod("64", "schedulingGates: [{name: quota}], ", ""), drift.Waiting},
		"preempts":                      {freeDump(t) + pendingPod("64", "", "nominatedNodeName: other, "), drift.Waiting},
		"lacks nodepools":               {dumpWithout(t, freeDump(t)+pendingPod("3800m", "", ""), "NodePool"), drift.InDoubt},
		"lacks nodeclaims":              {dumpWithout(t, freeDump(t)+pendingPod("3800m", "", ""), "NodeClaim", "Node"), drift.InDoubt},
		"lacks storageclasses": {
			freeDump(t) + pendingPod("100m", "volumes: [{name: v, persistentVolumeClaim: {claimName: v}}], ", "") +
				"- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: v, namespace: shop}, spec: {storageClassName: gp3}, status: {phase: Pending}}\n",
			drift.InDoubt,
		},
		"lacks persistentvolumeclaims": {
			freeDump(t) + pendingPod("100m", "volumes: [{name: v, persistentVolumeClaim: {claimName: v}}], ", ""), drift.InDoubt,
		},
	} {
		answer, status := explained(t, tc.dump)
		if assert.Len(t, answer.Pods, 1, says) {
			assert.Equal(t, tc.want, answer.Pods[0].Outcome, answer.Pods[0].Reason)
			assert.Contains(t, answer.Pods[0].Reason, says)
			assert.Equal(t, tc.want == drift.Waiting, status == 0, says)
		}
	}
}

func TestExplainANode(t *testing.T) {
	drifted := []string{claimReady, "    - {type: Drifted, status: 'True', reason: SecurityGroupDrift}\n" + claimReady}
	deleting := []string{"    name: general-n1\n", "    name: general-n1\n    deletionTimestamp: '2026-06-02T08:00:00Z'\n"}
	grace := append([]string{"    expireAfter: 720h\n  status:\n    nodeName", "    terminationGracePeriod: 2h\n  status:\n    nodeName"}, deleting...)
	starting := []string{
		", karpenter.sh/initialized: 'true'", "",
		"{type: Initialized, status: 'True', reason: Initialized", "{type: Initialized, status: Unknown, reason: StartupTaintsExist",
	}
	for says, tc := range map[string]struct {
		dump string
		want drift.Outcome
	}{
		"budget shop/ledger":           {edited(t, heldDump, drifted...), drift.Blocked},
		"other security groups":        {freeDump(t, drifted...), drift.Replaced},
		"the drain does not end while": {edited(t, heldDump, deleting...), drift.Blocked},
		"it is being deleted":          {freeDump(t, deleting...), drift.Drained},
		"until 2026-06-02 10:00 UTC":   {edited(t, heldDump, grace...), drift.Drained},
		"StartupTaintsExist":           {freeDump(t, starting...), drift.Stays},
		"it has expired":               {edited(t, heldDump, "creationTimestamp: '2026-06-01", "creationTimestamp: '2026-04-01"), drift.Blocked},
		"lacks pods":                   {dumpWithout(t, freeDump(t, drifted...), "Pod"), drift.Unsure},
	} {
		answer, status := explained(t, tc.dump)
		if assert.Len(t, answer.Claims, 1, says) {
			assert.Equal(t, claimJSON{"general-n1", "general", answer.Claims[0].Node, tc.want, answer.Claims[0].Reason}, answer.Claims[0])
			assert.Contains(t, answer.Claims[0].Reason, says)
			assert.Equal(t, tc.want == drift.Blocked || tc.want == drift.Unsure, status == 1, says)
		}
	}
}

func TestExplainNamesANodeThatIsNotReady(t *testing.T) {
	answer, _ := explained(t, freeDump(t, "status: 'True', reason: KubeletReady", "status: Unknown, reason: NodeStatusUnknown"))
	require.Len(t, answer.Notes, 1)
	assert.Contains(t, answer.Notes[0], "Not every node is Ready: general-n1.")
}

func TestExplainGivesNoAllClearOnWhatItDidNotRead(t *testing.T) {
	assert.Equal(t, outcome{out: "0 pending pods. 0 nodes on the way in or out. That is as of 2026-06-01 08:00 UTC.\n"}, invoke("explain", heldDump))
	for kind, want := range map[string]string{"Pod": "pods", "NodeClaim": "nodeclaims"} {
		answer, status := explained(t, dumpWithout(t, edited(t, heldDump), kind))
		assert.Equal(t, []string{want}, answer.Missing)
		assert.Equal(t, 1, status)
	}
	for _, source := range []string{poolsFile, templateFile} {
		o := invoke("explain", source)
		assert.Equal(t, 2, o.status)
		assert.Contains(t, o.out, drift.DumpCommand)
	}
}
