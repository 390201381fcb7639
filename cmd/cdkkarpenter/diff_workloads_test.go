package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/drift"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hazard"
)

var onePool, twoPools = liveFile("new-pool-takes-workload", "old"), liveFile("new-pool-takes-workload", "new")

// apart splits those files into Karpenter's objects and the Deployment, which has six replicas of one CPU.
func apart(t *testing.T, file string, edits ...string) (pools, deployment string) {
	const start = "apiVersion: apps/v1"
	pools, deployment, _ = strings.Cut(edited(t, file, edits...), start)
	return pools, start + deployment
}

func TestANewPoolTakesAWorkload(t *testing.T) {
	o := invoke("diff", onePool, twoPools)
	assert.Zero(t, o.status)
	assert.Contains(t, o.out, "new pods move from general (on-demand) to cheap (Spot)\n  Deployment shop/web\n")

	want := []drift.Move{{Kind: "Deployment", Namespace: "shop", Name: "web", From: "general", To: "cheap", FromCapacityType: "on-demand", ToCapacityType: "spot"}}
	old, deployment := apart(t, onePool)
	next, _ := apart(t, twoPools)
	for where, answer := range map[string]diffAnswer{
		"both sides": diffOf(t, old+deployment, next+deployment),
		"OLD":        diffOf(t, old+deployment, next),
		"NEW":        diffOf(t, old, next+deployment),
		"--with":     diffOf(t, old, next, "--with", file(t, deployment)),
	} {
		assert.Equal(t, want, answer.Workloads, where)
		assert.Empty(t, answer.Hazards, where)
		assert.Zero(t, answer.Affected, where)
		// Three such pods fit a node of 4 vCPUs. In us-east-1, m6i.xlarge lists at 0.192 and m6a.xlarge at 0.1728.
		require.NotNil(t, answer.Cost, where)
		assert.InDelta(t, 2*0.192, answer.Cost.Before.High, 1e-6, where)
		assert.InDelta(t, 2*0.1728, answer.Cost.After.High, 1e-6, where)
	}
}

func TestAWorkloadMovesWhenItsFargateProfileGoes(t *testing.T) {
	pools, deployment := apart(t, onePool)
	next := templateOf(t, "shop", pools)
	old := strings.Replace(next, `"Resources": {`, `"Resources": {
		"Profile": {"Type": "AWS::EKS::FargateProfile", "Properties": {"ClusterName": "shop", "Selectors": [{"Namespace": "shop"}]}},`, 1)
	assert.Equal(t, []drift.Move{{Cluster: "shop", Kind: "Deployment", Namespace: "shop", Name: "web", From: "Fargate", To: "general", ToCapacityType: "on-demand"}},
		diffOf(t, old, next, "--with", file(t, deployment)).Workloads)
}

func TestAWorkloadThatLosesItsPlaceIsAHazard(t *testing.T) {
	for says, edit := range map[string][]string{
		"(6 of 6)": {"m6i.xlarge", "m6g.medium"},
		"(3 of 6)": {inSpec, "spec:\n  limits: {cpu: 4}\n  template:"},
		"taint":    {"      nodeClassRef", "      taints: [{key: batch, effect: NoSchedule}]\n      nodeClassRef"},
	} {
		answer := diffOf(t, edited(t, onePool), edited(t, onePool, edit...))
		if assert.Len(t, answer.Hazards, 1, says) && assert.Len(t, answer.Workloads, 1, says) {
			assert.Equal(t, hazard.Capacity, answer.Hazards[0].Kind)
			assert.Contains(t, answer.Hazards[0].Message, "Deployment shop/web")
			assert.Contains(t, answer.Hazards[0].Message, says)
			assert.Equal(t, "general", answer.Workloads[0].From)
		}
	}
}

func TestTheWorkloadsOfADumpGoOnRunning(t *testing.T) {
	_, deployment := apart(t, onePool)
	tainted := edited(t, newImage, "      nodeClassRef", "      taints: [{key: batch, effect: NoSchedule}]\n      nodeClassRef")
	tolerant := strings.Replace(deployment, "      containers:", "      tolerations: [{key: batch, operator: Exists}]\n      containers:", 1)
	answer := diffOf(t, freeDump(t), tainted+"---\n"+tolerant)
	require.Len(t, answer.Workloads, 1)
	assert.Equal(t, drift.Move{Kind: "StatefulSet", Namespace: "shop", Name: "ledger", From: "general", FromCapacityType: "on-demand", Reason: answer.Workloads[0].Reason},
		answer.Workloads[0])
	assert.Len(t, answer.Hazards, 1)
}

func TestAWorkloadThatNeverHadAPlaceIsNoHazard(t *testing.T) {
	huge := []string{"cpu: '1'", "cpu: '100'"}
	answer := diffOf(t, edited(t, onePool, huge...), edited(t, twoPools, huge...))
	assert.Empty(t, answer.Hazards)
	assert.Empty(t, answer.Workloads)

	_, added := apart(t, onePool, append(huge, "name: web,", "name: huge,")...)
	answer = diffOf(t, edited(t, onePool), edited(t, onePool)+"---\n"+added)
	assert.Empty(t, answer.Hazards)
	if assert.Len(t, answer.Notes, 1) {
		assert.Contains(t, answer.Notes[0], "The new Deployment shop/huge has no place for 6 of its 6 pods")
	}
}

func TestAMistakeInAWorkloadStopsOnlyTheNewSide(t *testing.T) {
	misspelt := edited(t, onePool, "      containers:", "      nodeselector: {a: b}\n      containers:")
	o := pipe(misspelt, "diff", onePool, "-")
	assert.Equal(t, 2, o.status)
	assert.Contains(t, o.out, "nodeselector")
	assert.Zero(t, pipe(misspelt, "diff", "-", onePool).status)
}

func TestAPoolThatCanNoLongerLaunch(t *testing.T) {
	old := edited(t, liveFile("limit-to-zero", "old"))
	limited := func(limits string) string { return strings.Replace(old, "{cpu: 400}", limits, 1) }
	for _, limits := range []string{"{cpu: 0}", "{cpu: 3}", "{memory: 1Gi}"} {
		if hazards := diffOf(t, old, limited(limits)).Hazards; assert.Len(t, hazards, 1, limits) {
			assert.Equal(t, hazard.Capacity, hazards[0].Kind)
		}
	}
	assert.Empty(t, diffOf(t, old, limited("{cpu: 4}")).Hazards)
	assert.Empty(t, diffOf(t, limited("{cpu: 0}"), limited("{cpu: 3}")).Hazards, "it launched nothing before")
}

func TestOnlyAnEditThatUnleashesDisruptionGetsANote(t *testing.T) {
	with := func(disruption string) string {
		return edited(t, liveFile("limit-to-zero", "old"), "limits: {cpu: 400}", "disruption: {"+disruption+"}")
	}
	const window = `consolidateAfter: Never, budgets: [{nodes: "10%"}, {nodes: "0", schedule: "0 9 * * *", duration: 8h}]`
	for _, tc := range []struct{ before, after, says string }{
		{`consolidateAfter: Never`, `consolidateAfter: Never, budgets: [{nodes: "50%"}]`, "can now go at most 50% of the nodes at a time"},
		{window, `consolidateAfter: Never`, "are loosened"},
		{`consolidateAfter: Never`, `consolidateAfter: 1m`, "Busy nodes"},
		{`consolidateAfter: Never`, `consolidateAfter: 1m, consolidationPolicy: WhenEmpty`, "Empty nodes"},
		{`consolidateAfter: 1m, budgets: [{nodes: "10%"}, {nodes: "0", reasons: [Underutilized]}]`, `consolidateAfter: 1m`, "Busy nodes"},
	} {
		if notes := diffOf(t, with(tc.before), with(tc.after)).Notes; assert.Len(t, notes, 1, tc.after) {
			assert.Contains(t, notes[0], tc.says)
		}
		assert.Empty(t, diffOf(t, with(tc.after), with(tc.before)).Notes, tc.before)
	}
}
