package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cdkkarpenter/cdkkarpenter/internal/plan"
)

// liveNode spells an m5.xlarge, and a running pod of shop/web on it that asks for 3 of its 3920m.
func liveNode(name, labels, metadata string) string {
	return fmt.Sprintf(`---
{apiVersion: v1, kind: Node, metadata: {name: %s, uid: %[1]s, labels: {node.kubernetes.io/instance-type: m5.xlarge, %s}, %s},
  status: {capacity: {cpu: "4"}, allocatable: {cpu: 3920m, memory: 14Gi, pods: "58"}, conditions: [{type: Ready, status: "True"}]}}
---
{apiVersion: v1, kind: Pod, status: {phase: Running}, spec: {nodeName: %[1]s, containers: [{name: app, resources: {requests: {cpu: "3"}}}]},
  metadata: {name: on-%[1]s, namespace: shop, uid: on-%[1]s, labels: {app: web, pod-template-hash: 5d8f},
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d8f, controller: true}]}}
`, name, labels, metadata)
}

const inPool = `karpenter.sh/nodepool: web, karpenter.sh/capacity-type: on-demand, karpenter.sh/registered: "true", karpenter.sh/initialized: "true"`

func TestLiveNodesTakeTheirRoomAndTheirShareOfALimit(t *testing.T) {
	pools, dump := file(t, edited(t, poolsFile, "cpu: 100", "cpu: 12")), file(t, liveNode("one", inPool, "")+liveNode("two", inPool, ""))
	for name, tc := range map[string]struct {
		manifest                                string
		status, placed, running, launched, more int
	}{
		"the same manifest":         {deploymentOf("web", 2, "3", ""), 0, 2, 2, 0, 0},
		"more replicas than fit":    {deploymentOf("web", 4, "3", ""), 1, 3, 2, 1, 0},
		"smaller pods in their own": {deploymentOf("web", 6, "1", ""), 0, 6, 0, 0, 0},
		"pods that no type holds":   {deploymentOf("web", 2, "5", ""), 1, 0, 0, 0, 0},
		"another in the room left":  {deploymentOf("small", 2, "900m", ""), 0, 2, 2, 0, 2},
	} {
		r := asReport(t, tc.status, "fit", pools, dump, file(t, tc.manifest))
		web := r.workload(t, "web")
		assert.Equal(t, []int{tc.placed, tc.running, tc.launched}, []int{web.Placed, web.Running, r.Pools[0].NewNodes}, name)
		assert.Equal(t, plan.Cost{Low: 0.384, High: 0.384}, r.LiveHourlyCost, name)
		if tc.more > 0 {
			assert.Equal(t, tc.more, r.workload(t, "small").Placed, name)
		}
	}
}

func TestThePodsOfADeletingNodeNeedANewOne(t *testing.T) {
	r := asReport(t, 0, "fit", poolsFile, file(t, liveNode("one", inPool, `deletionTimestamp: "2026-06-01T08:00:00Z"`)))
	assert.Zero(t, r.workload(t, "web").Running)
	assert.Equal(t, []int{0, 1}, []int{r.Pools[0].LiveNodes, r.Pools[0].NewNodes})
}

func TestAPoolThatIsNotReadyLaunchesNothing(t *testing.T) {
	pools := edited(t, poolsFile) + "status: {conditions: [{type: Ready, status: 'False'}, {type: NodeClassReady, status: 'False', message: no subnets}]}\n"
	assertUnfit(t, asReport(t, 1, "fit", file(t, pools), workloadsFile).workload(t, "shop"), 0, "NodeClassReady is False: no subnets")
	assert.Contains(t, pipe(pools, "pools", "-").out, "launches nothing")
}

const onSystem = "nodeSelector: {eks.amazonaws.com/nodegroup: system}"

func TestALiveNodeGroupHoldsPodsWhileItHasRoom(t *testing.T) {
	dump := file(t, liveNode("one", "eks.amazonaws.com/nodegroup: system", ""))
	r := asReport(t, 1, "fit", poolsFile, dump, file(t, deploymentOf("small", 1, "20m", onSystem)+deploymentOf("large", 2, "900m", onSystem)))
	assert.Equal(t, plan.Outside, r.workload(t, "web").Verdict)
	assert.Equal(t, plan.Outside, r.workload(t, "small").Verdict)
	assertUnfit(t, r.workload(t, "large"), 1, "node group system")
}

func TestTheNodeGroupsAndFargateProfilesOfATemplateHoldPods(t *testing.T) {
	template := strings.Replace(templateOf(t, "shop", edited(t, poolsFile)), `"Resources": {`, `"Resources": {
		"Group": {"Type": "AWS::EKS::Nodegroup", "Properties": {"ClusterName": "shop", "NodegroupName": "system", "InstanceTypes": ["m5.large"],
			"Labels": {"role": "system"}, "Taints": [{"Key": "CriticalAddonsOnly", "Effect": "NO_SCHEDULE"}], "ScalingConfig": {"DesiredSize": 2}}},
		"Profile": {"Type": "AWS::EKS::FargateProfile", "Properties": {"ClusterName": "shop",
			"Selectors": [{"Namespace": "sh*", "Labels": [{"Key": "app", "Value": "light"}]}]}},`, 1)
	const byLabel = "nodeSelector: {role: system}, tolerations: [{key: CriticalAddonsOnly, operator: Exists}]"
	fit := func(status int, manifest string) plan.Workload {
		return asReport(t, status, "fit", file(t, template), file(t, manifest)).Workloads[0]
	}
	assert.Equal(t, []plan.Place{{Outside: "node group system", Count: 2}}, fit(0, deploymentOf("a", 2, "1", byLabel)).Places)
	assertUnfit(t, fit(1, deploymentOf("a", 3, "1", byLabel)), 2, "no place left on its 2 m5.large nodes")
	assertUnfit(t, fit(1, deploymentOf("a", 1, "1", onSystem)), 0, "taints keep it away")
	assert.Equal(t, []plan.Place{{Outside: "Fargate", Count: 9}}, fit(0, deploymentOf("light", 9, "1", "")).Places)
	assertUnfit(t, fit(1, deploymentOf("light", 1, "1", "hostNetwork: true")), 0, "Fargate has no host network")
	assert.Equal(t, "web", fit(0, deploymentOf("a", 1, "1", "tolerations: [{operator: Exists}]")).Pool)
}

func TestAPodMayChooseAmongNodeGroupsAndTheirDevices(t *testing.T) {
	const group = `"%s": {"Type": "AWS::EKS::Nodegroup", "Properties": {"ClusterName": "shop", "NodegroupName": "%[1]s",
		"InstanceTypes": ["inf2.xlarge"], "Taints": [{"Key": "models", "Effect": "NO_SCHEDULE"}], "ScalingConfig": {"DesiredSize": 1}}},`
	template := strings.Replace(templateOf(t, "shop", edited(t, poolsFile)), `"Resources": {`,
		`"Resources": {`+fmt.Sprintf(group, "a")+fmt.Sprintf(group, "b"), 1)
	among := func(terms ...string) string {
		for i, names := range terms {
			terms[i] = "{matchExpressions: [{key: eks.amazonaws.com/nodegroup, operator: In, values: [" + names + "]}]}"
		}
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + strings.Join(terms, ", ") + "]}}}"
	}
	fit := func(status int, manifest string) plan.Workload {
		return asReport(t, status, "fit", file(t, template), file(t, manifest)).Workloads[0]
	}
	assertUnfit(t, fit(1, deploymentOf("a", 1, "1", among("a, b"))), 0, "taints keep it away")
	assert.Equal(t, plan.Outside, fit(0, deploymentOf("a", 1, "1", among("elsewhere", "a"))).Verdict)
	// An inf2.xlarge has one Inferentia chip.
	assertUnfit(t, fit(1, deploymentOf("a", 3, "1, aws.amazon.com/neuron: 1", among("a, b")+", tolerations: [{operator: Exists}]")), 2, "no place left")
}

func TestTheBuiltInPoolsOfAutoModeTakePods(t *testing.T) {
	cluster := func(pools string) string {
		return file(t, strings.Replace(templateOf(t, "shop", edited(t, autoModeFile)), `"Resources": {`, `"Resources": {
			"Cluster": {"Type": "AWS::EKS::Cluster", "Properties": {"Name": "shop", "ComputeConfig": {"Enabled": true, "NodePools": [`+pools+`]}}},`, 1))
	}
	large := file(t, deploymentOf("a", 1, "20", ""))
	assert.Equal(t, "general-purpose", asReport(t, 0, "fit", cluster(`"system", "general-purpose"`), large).Workloads[0].Pool)
	assert.Equal(t, plan.Unfit, asReport(t, 1, "fit", cluster(`"system"`), large).Workloads[0].Verdict)
	assert.Equal(t, plan.Unknown, asReport(t, 1, "fit", autoModeFile, large).Workloads[0].Verdict)
}
