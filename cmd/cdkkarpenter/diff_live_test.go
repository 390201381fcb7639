package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/drift"
)

func liveFile(name, side string) string { return "testdata/live/" + name + "/" + side + ".yaml" }

// heldDump has one node, whose only pod has a budget that allows no eviction. newImage makes that node drift.
var heldDump, newImage = liveFile("pdb-allows-no-eviction", "old"), liveFile("pdb-allows-no-eviction", "new")

func outcomesOf(claims []claimJSON) (all []drift.Outcome) {
	for _, claim := range claims {
		all = append(all, claim.Outcome)
	}
	return all
}

func TestDiffOnTheLiveCases(t *testing.T) {
	type outcomes = []drift.Outcome
	for name, tc := range map[string]struct {
		status int
		nodes  drift.Nodes
		claims outcomes
		says   []string
	}{
		"budget-lifted": {0, drift.None, nil, []string{"drifted nodes can now go all at once", "Busy nodes of the NodePool web are now consolidated"}},
		"do-not-disrupt-without-grace": {1, drift.All, outcomes{drift.Blocked, drift.Blocked}, []string{
			"shop/ledger-0", "shop/ledger-1", "has no terminationGracePeriod", "reaches only new nodes", "drain starts and does not end", "2026-07-01 08:00",
		}},
		"expiry-ignores-budget":          {1, drift.All, nil, []string{"still expire at their old age of 1000h, whatever the budgets"}},
		"grace-overrides-do-not-disrupt": {1, drift.All, outcomes{drift.Replaced}, []string{"shop/ledger-0", "deleted within 30m of the drain's start"}},
		// This dump has no pods, so it cannot tell whether the drifted nodes can go.
		"label-newer-than-nodes":    {1, drift.All, outcomes{drift.Unsure, drift.Unsure}, []string{"instance-capability-flex", "lacks pods"}},
		"limit-to-zero":             {1, drift.None, nil, []string{"can no longer launch any node: its limit on cpu is 0"}},
		"old-do-not-evict":          {1, drift.All, outcomes{drift.Replaced}, []string{"shop/ledger-0", "will be evicted", "does not read karpenter.sh/do-not-evict"}},
		"pdb-allows-no-eviction":    {1, drift.All, outcomes{drift.Blocked}, []string{"budget shop/ledger", "allows no eviction", "add a replica"}},
		"static-pool-at-node-limit": {1, drift.All, outcomes{drift.Blocked, drift.Blocked}, []string{"limits.nodes leaves no room", "raise the limit above replicas"}},
	} {
		t.Run(name, func(t *testing.T) {
			args := []string{"diff", liveFile(name, "old"), liveFile(name, "new")}
			text, o := invoke(args...), invoke(append(args, "-o", "json")...)
			assert.Equal(t, tc.status, o.status)
			pools := decoded[diffAnswer](t, o).Pools
			require.Len(t, pools, 1)
			assert.Equal(t, tc.nodes, pools[0].Nodes)
			assert.Equal(t, tc.claims, outcomesOf(pools[0].Claims))
			for _, words := range tc.says {
				assert.Contains(t, text.out, words)
				assert.Contains(t, o.out, words)
			}
		})
	}
}

// dumpWithout leaves the items of some kinds out of a dump.
func dumpWithout(t *testing.T, dump string, kinds ...string) string {
	var list struct {
		Items []map[string]any
	}
	require.NoError(t, yaml.Unmarshal([]byte(dump), &list))
	items := slices.DeleteFunc(list.Items, func(item map[string]any) bool { return slices.Contains(kinds, item["kind"].(string)) })
	return asJSON(t, map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
}

// freeDump is heldDump with a budget that allows an eviction, and with further edits.
func freeDump(t *testing.T, edits ...string) string {
	return edited(t, heldDump, append([]string{"disruptionsAllowed: 0", "disruptionsAllowed: 1"}, edits...)...)
}

func diffOf(t *testing.T, old, next string, flags ...string) diffAnswer {
	return decoded[diffAnswer](t, pipe(old, append([]string{"diff", "-", file(t, next), "-o", "json"}, flags...)...))
}

const (
	oldAlias, newAlias = "v20260512", "v20260618"
	inSpec             = "spec:\n  template:"
	ledgerSpec         = "    containers:\n    - name: ledger"
	claimReady         = "    - {type: Launched"
)

func TestWhatBecomesOfOneNode(t *testing.T) {
	same := []string{newAlias, oldAlias}
	inPool := func(fields string) []string { return []string{inSpec, "spec:\n  " + fields + "\n  template:"} }
	const subnetsByTags = "subnetSelectorTerms:\n  - tags:\n      karpenter.sh/discovery: shop"
	staleClass := []string{"karpenter.k8s.aws/ec2nodeclass-hash: '2002'", "karpenter.k8s.aws/ec2nodeclass-hash: '2003'"}
	for name, tc := range map[string]struct {
		old, next []string
		nodes     drift.Nodes
		outcome   drift.Outcome
		says      string
	}{
		"no edit":                 {nil, same, drift.None, drift.Stays, "does not drift"},
		"a new image":             {nil, nil, drift.All, drift.Replaced, "another image"},
		"drifted before the edit": {staleClass, same, drift.All, drift.Replaced, "not as it was at launch"},
		"an edit that may undo a drift": {
			staleClass, append(same, "role: shop-nodes", "role: other"), drift.Unknown, drift.Unsure, "may or may not restore",
		},
		"a subnet less, in another zone": {
			nil, append(same, subnetsByTags, "subnetSelectorTerms: [{id: subnet-0aaaaaaaaaaaaaaa1}]"), drift.None, drift.Stays, "",
		},
		"a subnet less, in its zone": {
			nil, append(same, subnetsByTags, "subnetSelectorTerms: [{id: subnet-0bbbbbbbbbbbbbbb1}]"), drift.All, drift.Replaced, "subnet",
		},
		"its pod needs the type that goes": {
			[]string{ledgerSpec, "    nodeSelector: {node.kubernetes.io/instance-type: m6i.xlarge}\n" + ledgerSpec},
			append(same, "m6i.xlarge", "m7i.xlarge"), drift.All, drift.Blocked, "a pod would have no other place",
		},
		"a limit below one node": {nil, inPool("limits: {cpu: 2}"), drift.All, drift.Blocked, "limit"},
		"a limit of one node":    {nil, inPool("limits: {cpu: 4}"), drift.All, drift.Replaced, ""},
		"a budget of 0": {
			nil, inPool(`disruption: {consolidateAfter: 0s, budgets: [{nodes: "0"}]}`), drift.All, drift.Blocked, "raise the budget of 0 nodes",
		},
		"a window that is shut": {
			nil, inPool(`disruption: {consolidateAfter: 0s, budgets: [{nodes: "1"}, {nodes: "0", schedule: "0 7 * * mon-fri", duration: 10h}]}`),
			drift.All, drift.Blocked, "opens at 2026-06-01 17:00 UTC",
		},
		"windows that never open": {
			nil, inPool(`disruption: {consolidateAfter: 0s, budgets: [{nodes: "1"}, {nodes: "0", schedule: "0 7 * * *", duration: 24h}]}`),
			drift.All, drift.Blocked, "raise the budget of 0 nodes",
		},
		"the Node forbids it": {
			[]string{"    name: ip-10", "    annotations: {karpenter.sh/do-not-disrupt: 'true'}\n    name: ip-10"}, nil, drift.All, drift.Blocked, "the Node has",
		},
		"a volume that the dump lacks": {
			[]string{ledgerSpec, "    volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]\n" + ledgerSpec}, nil,
			drift.All, drift.Unsure, "lacks persistentvolumeclaims",
		},
		"the pool is renamed": {nil, []string{"name: general", "name: other"}, drift.Deleted, drift.Drained, "its pool is deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			pool := diffOf(t, freeDump(t, tc.old...), edited(t, newImage, tc.next...)).Pools[0]
			assert.Equal(t, tc.nodes, pool.Nodes, pool.Causes)
			require.Len(t, pool.Claims, 1)
			assert.Equal(t, tc.outcome, pool.Claims[0].Outcome, pool.Claims[0].Reason)
			assert.Contains(t, pool.Claims[0].Reason, tc.says)
		})
	}
}

func TestTheTimeIsTheDumpsUnlessItIsGiven(t *testing.T) {
	nights := edited(t, newImage, inSpec, "spec:\n  disruption: {consolidateAfter: 0s, budgets: [{nodes: '1'}, {nodes: '0', schedule: '0 7 * * *', duration: 10h}]}\n  template:")
	for at, want := range map[string]drift.Outcome{
		"2026-06-02T16:59:59Z": drift.Blocked, "2026-06-02T19:00:00+02:00": drift.Replaced, "2026-07-01T08:00:00Z": drift.Drained,
	} {
		assert.Equal(t, want, diffOf(t, freeDump(t), nights, "--at", at).Pools[0].Claims[0].Outcome, at)
	}
	answer := diffOf(t, freeDump(t, "reason: KubeletReady", "reason: KubeletReady, lastHeartbeatTime: '2026-06-03T10:00:00Z'"), nights)
	assert.Equal(t, "2026-06-03 10:00 UTC", drift.Stamp(answer.At))
	assert.Equal(t, "2026-06-03 17:00 UTC", drift.Stamp(answer.Pools[0].Opens))
	assert.Equal(t, 1, answer.Pools[0].Waves)
}

func TestWhatADumpLacksIsUnknown(t *testing.T) {
	for kind, want := range map[string]string{"Pod": "pods", "Node": "nodes", "NodePool": "nodepools", "EC2NodeClass": "ec2nodeclasses"} {
		answer := diffOf(t, dumpWithout(t, freeDump(t), kind), edited(t, newImage))
		assert.Equal(t, []string{want}, answer.Missing)
		assert.Equal(t, drift.Unsure, answer.Pools[0].Claims[0].Outcome, kind)
		assert.NotEqual(t, drift.None, answer.Pools[0].Nodes, kind)
	}
	assert.Equal(t, []string{"nodeclaims"}, diffOf(t, dumpWithout(t, freeDump(t), "NodeClaim"), edited(t, newImage)).Missing)
	assert.Contains(t, diffOf(t, dumpWithout(t, freeDump(t), "PodDisruptionBudget"), edited(t, newImage)).Notes[0], "add poddisruptionbudgets")
}

func TestABudgetThatTheDeployAppliesCounts(t *testing.T) {
	const budget = "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: ledger, namespace: shop}, spec: {%s, selector: {matchLabels: {app: ledger}}}}"
	for spec, want := range map[string]drift.Outcome{"minAvailable: 1": drift.Blocked, "maxUnavailable: 1": drift.Replaced, "minAvailable: 50%": drift.Blocked} {
		answer := diffOf(t, edited(t, heldDump), edited(t, newImage)+fmt.Sprintf(budget, spec))
		assert.Equal(t, want, answer.Pools[0].Claims[0].Outcome, spec)
	}
}

func TestPodsThatWillNotRunAgainAreNamed(t *testing.T) {
	const local = `- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}, spec: {volumeName: disk}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {local: {path: /mnt}, nodeAffinity: {required: {nodeSelectorTerms: [
    {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [ip-10-0-1-10.eu-west-1.compute.internal]}]}]}}}}
`
	owner := regexp.MustCompile(`    ownerReferences:\n.*\n`)
	withoutPool, _, _ := strings.Cut(edited(t, newImage), "---")
	for says, sides := range map[string][2]string{
		"will have nowhere to go (": {freeDump(t), withoutPool},
		"for want of an owner":      {owner.ReplaceAllString(freeDump(t), ""), edited(t, newImage)},
		"is on that node alone":     {freeDump(t, ledgerSpec, "    volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]\n"+ledgerSpec) + local, edited(t, newImage)},
		`neither "true" nor`:        {freeDump(t, "    labels: {app: ledger}", "    labels: {app: ledger}\n    annotations: {karpenter.sh/do-not-disrupt: 'yes'}"), edited(t, newImage)},
	} {
		pods := diffOf(t, sides[0], sides[1]).Pods
		if assert.Len(t, pods, 1, says) {
			assert.Equal(t, "ledger-0", pods[0].Name)
			assert.Contains(t, pods[0].Reason, says)
		}
	}
	assert.Empty(t, diffOf(t, freeDump(t), edited(t, newImage)).Pods)
}

func TestADumpBesideTwoTemplatesGivesTheirNodes(t *testing.T) {
	// The template has the class alone. Against the dump itself, only the deploy could tell whether its role is the live one.
	template := func(alias string) string {
		class := `[{"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": "standard"}, "spec": {"role": "${Role}",
			"amiSelectorTerms": [{"alias": "al2023@` + alias + `"}], "subnetSelectorTerms": [{"id": "${Subnet}"}], "securityGroupSelectorTerms": [{"name": "nodes"}]}}]`
		return `{"Resources": {"Role": {"Type": "AWS::IAM::Role"}, "Subnet": {"Type": "AWS::EC2::Subnet"}, "Class": {
			"Type": "Custom::AWSCDK-EKS-KubernetesResource", "Properties": {"ClusterName": "shop", "Manifest": {"Fn::Sub": ` + asJSON(t, class) + `}}}}}`
	}
	for _, tc := range []struct {
		dump, alias string
		want        drift.Outcome
	}{{freeDump(t), oldAlias, drift.Stays}, {freeDump(t), newAlias, drift.Replaced}, {edited(t, heldDump), newAlias, drift.Blocked}} {
		answer := diffOf(t, template(oldAlias), template(tc.alias), "--with", file(t, tc.dump))
		require.Len(t, answer.Pools, 1)
		assert.Equal(t, []drift.Outcome{tc.want}, outcomesOf(answer.Pools[0].Claims))
		assert.Empty(t, answer.Hazards)
	}
	assert.Equal(t, 2, invoke("diff", heldDump, newImage, "--with", heldDump).status)
}

func TestANewPoolWhoseNameTheDumpHasIsNoLackOfTheDump(t *testing.T) {
	old := edited(t, newImage, "name: general", "name: other")
	answer := diffOf(t, old, edited(t, newImage), "--with", heldDump)
	assert.Empty(t, answer.Missing)
	require.Len(t, answer.Pools, 2)
	assert.Equal(t, drift.Unknown, answer.Pools[0].Nodes)
	require.Equal(t, []drift.Outcome{drift.Unsure}, outcomesOf(answer.Pools[0].Claims))
	assert.Contains(t, answer.Pools[0].Claims[0].Reason, "already has the pool that NEW adds")

	answer = diffOf(t, old, edited(t, newImage), "--with", file(t, dumpWithout(t, edited(t, heldDump), "NodePool")))
	assert.Equal(t, []string{"nodepools"}, answer.Missing)
}

func TestTheAccountsSubnetsSettleAnEditOfTheirTags(t *testing.T) {
	subnet := func(letter, tier string) string {
		return fmt.Sprintf(`{"SubnetId": "subnet-0%s1", "AvailabilityZone": "eu-west-1%s", "CidrBlock": "10.0.0.0/20", "AvailableIpAddressCount": 4000,
			"Tags": [{"Key": "karpenter.sh/discovery", "Value": "shop"}, {"Key": "tier", "Value": %q}]}`, strings.Repeat(letter, 15), letter, tier)
	}
	account := file(t, `{"Subnets": [`+subnet("a", "one")+","+subnet("b", "two")+","+subnet("c", "two")+"]}")
	for tier, want := range map[string]drift.Outcome{"one": drift.Stays, "two": drift.Replaced} {
		next := edited(t, newImage, newAlias, oldAlias, "karpenter.sh/discovery: shop", "tier: "+tier)
		assert.Equal(t, drift.Unsure, diffOf(t, freeDump(t), next).Pools[0].Claims[0].Outcome)
		assert.Equal(t, want, diffOf(t, freeDump(t), next, "--account", account).Pools[0].Claims[0].Outcome, tier)
	}
}

func TestADurationProtectsAPodOnlyFromKarpenter112(t *testing.T) {
	dump := freeDump(t, "    labels: {app: ledger}", "    labels: {app: ledger}\n    annotations: {karpenter.sh/do-not-disrupt: 2h}")
	for version, want := range map[string]drift.Outcome{"1.11.0": drift.Replaced, "1.12.0": drift.Blocked} {
		assert.Equal(t, want, diffOf(t, dump, edited(t, newImage), "--karpenter-version", version).Pools[0].Claims[0].Outcome, version)
	}
}

func TestLiveNodesOfAutoMode(t *testing.T) {
	autoMode := strings.NewReplacer("ec2nodeclass", "nodeclass", "karpenter.k8s.aws", "eks.amazonaws.com", "EC2NodeClass", "NodeClass")
	images := regexp.MustCompile(`(?m)^ *(amiSelectorTerms:\n.*|metadataOptions: .*)\n`)
	dump, same := autoMode.Replace(images.ReplaceAllString(freeDump(t), "")), autoMode.Replace(images.ReplaceAllString(edited(t, newImage), ""))
	dump = strings.ReplaceAll(dump, "720h", "336h")
	for next, want := range map[string]drift.Outcome{
		same: drift.Stays,
		strings.Replace(same, "m6i.xlarge", "m7i.xlarge", 1):                   drift.Replaced,
		strings.Replace(same, "  role:", "  snatPolicy: Disabled\n  role:", 1): drift.Unsure,
	} {
		assert.Equal(t, []drift.Outcome{want}, outcomesOf(diffOf(t, dump, next).Pools[0].Claims))
	}
}

func TestAStaticPoolAtItsLimitIsNotBlockedIfItTerminatesFirst(t *testing.T) {
	old, next := edited(t, liveFile("static-pool-at-node-limit", "old")), edited(t, liveFile("static-pool-at-node-limit", "new"))
	for _, values := range []string{
		"{settings: {featureGates: {staticCapacity: true, terminateFirstDrift: true}}}",
		"{controller: {env: [{name: FEATURE_GATES, value: 'StaticCapacity=true,TerminateFirstDrift=true'}]}}",
	} {
		release := "---\n{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: k}, " +
			"spec: {chart: {spec: {chart: karpenter, version: 1.15.0}}, values: " + values + "}}"
		// What remains in doubt is that the dump has no pods.
		assert.Equal(t, []drift.Outcome{drift.Unsure, drift.Unsure}, outcomesOf(diffOf(t, old, next+release).Pools[0].Claims), values)
	}
}
