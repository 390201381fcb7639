package fit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhyAPoolRefuses(t *testing.T) {
	small := types("m5.large")
	for _, tc := range []struct {
		pool      poolYAML
		workloads []string
		want      string
	}{
		{poolYAML{name: "gpu", node: "taints: [{key: nvidia.com/gpu, effect: NoSchedule}]"}, []string{podYAML("", "")},
			"gpu: does not tolerate nvidia.com/gpu:NoSchedule"},
		{poolYAML{name: "small", requirements: small}, []string{podYAML("memory: 7Gi", "")},
			"small: needs 7Gi of memory, and the largest type has 6903Mi"},
		{poolYAML{requirements: small}, []string{podYAML("cpu: 1500m", ""), daemonSetYAML("cpu: 500m", "")},
			"pool: needs 1500m of cpu, and the largest type has 1430m beside its DaemonSets"},
		{poolYAML{requirements: small}, []string{podYAML("nvidia.com/gpu: 1", "")},
			"pool: needs 1 of nvidia.com/gpu, and no type has any"},
		{poolYAML{}, []string{podYAML("memory: 7Gi", "nodeSelector: {"+typeKey+": m5.large}")},
			"pool: needs 7Gi of memory, and the largest type that it selects has 6903Mi"},
		{poolYAML{}, []string{podYAML("ephemeral-storage: 50Gi", "")},
			"pool: needs 50Gi of ephemeral-storage, and the volume of the class default leaves 17Gi on any type"},
		{poolYAML{requirements: small}, []string{podYAML("", "nodeSelector: {"+awsKey+"family: m9g}")},
			"pool: needs " + awsKey + "family=m9g, and no type that meets the other requirements has that"},
		{poolYAML{}, []string{podYAML("", "nodeSelector: {team: data}, nodeSelector: {team: web}")},
			"pool: needs team=web, and the pool does not set that label"},
		{poolYAML{}, []string{podYAML("", "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "+
			"[{matchFields: [], matchExpressions: [{key: team, operator: In, values: [web]}]}]}}}")},
			"pool: needs team=web, and the pool does not set that label"},
		{poolYAML{}, []string{podYAML("", "nodeSelector: {team: web}")},
			"pool: needs team=web, and the pool does not set that label"},
		{poolYAML{labels: "team: data"}, []string{podYAML("", "nodeSelector: {team: web}")},
			"pool: needs team=web, and the pool has team=data"},
		{poolYAML{requirements: types("m5.xlarge", "m5.2xlarge"), spec: "limits: {cpu: 4}"}, []string{podYAML("cpu: 4", "")},
			"pool: its limit on cpu is 4, and the smallest suitable type, m5.2xlarge, has 8"},
		{poolYAML{labels: "team: data", requirements: need("team", "In", "web")}, []string{podYAML("", "nodeSelector: {team: web}")},
			"pool: needs team=web, and the pool's requirements on that label contradict each other"},
		{poolYAML{spec: "replicas: 2"}, []string{podYAML("", "")},
			"pool: has a fixed number of replicas, so it launches no node for a pod"},
		{poolYAML{}, []string{podYAML("", "nodeSelector: {kubernetes.io/hostname: a}")},
			"Karpenter ignores the pod, since it selects on the restricted label kubernetes.io/hostname"},
	} {
		got := New(installed(t, classYAML("", ""), tc.pool)).Fit(workloadsOf(t, tc.workloads...))[0]
		assert.Equal(t, []string{tc.want}, got.Reasons)
		assert.Empty(t, got.Pool, tc.want)
		assert.False(t, got.Unknown, tc.want)
	}
}

func TestTheFitOnARealTypeThatTheTableOnlyNamesIsUnknown(t *testing.T) {
	for _, tc := range []struct {
		pool     poolYAML
		selector string
	}{
		{poolYAML{spec: "weight: 1"}, "nodeSelector: {" + typeKey + ": m9g.large}"},
		{poolYAML{spec: "weight: 1", requirements: types("m9g.large")}, ""},
	} {
		model := New(installed(t, classYAML("", ""), tc.pool, poolYAML{name: "fallback", requirements: types("m5.large")}))
		got := model.Fit(workloadsOf(t, podYAML("", tc.selector)))[0]
		assert.True(t, got.Unknown)
		assert.Equal(t, []string{"pool: cannot be known, since the built-in list of instance types does not describe m9g.large"}, got.Reasons)
	}

	newest := New(installed(t, classYAML("", ""), poolYAML{requirements: types("m9g.large")}))
	described, _ := newest.Pool("pool")
	assert.Contains(t, described.Reason, "m9g.large may do")
	assert.False(t, newest.Fit(workloadsOf(t, podYAML("", "nodeSelector: {kubernetes.io/arch: amd64}")))[0].Unknown, "a Graviton is no amd64")
}

func TestTheHeaviestPoolWinsWhateverThePrice(t *testing.T) {
	model := New(installed(t, classYAML("", ""),
		poolYAML{name: "a", requirements: types("m5.4xlarge")},
		poolYAML{name: "b", requirements: types("r5.4xlarge")},
		poolYAML{name: "heavy", requirements: types("m5.large", "m5.xlarge", "m5.2xlarge"), spec: "weight: 1"}))
	got := model.Fit(workloadsOf(t, podYAML("cpu: 2", ""), podYAML("cpu: 8", "")))
	assert.Equal(t, []string{"heavy", "m5.xlarge"}, []string{got[0].Pool, got[0].Cheapest.Name})
	assert.Equal(t, []string{"b", "r5.4xlarge"}, []string{got[1].Pool, got[1].Cheapest.Name})
}

func TestADeployTimeValueMattersOnlyWhereItIsRead(t *testing.T) {
	model := New(installed(t, classYAML("", ""), poolYAML{labels: `team: "` + late + `"`}))
	got := model.Fit(workloadsOf(t, podYAML("", ""), podYAML("", "nodeSelector: {team: web}")))
	assert.Equal(t, "pool", got[0].Pool)
	assert.True(t, got[1].Unknown)
	assert.Equal(t, []string{"pool: cannot be known, since the pool's team is only known at deploy time"}, got[1].Reasons)
}

func TestWhatIsNotModelledIsNamed(t *testing.T) {
	pod := podYAML("", "topologySpreadConstraints: [{maxSkew: 1}], volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]")
	got := New(installed(t, classYAML("", ""), poolYAML{})).Fit(workloadsOf(t, pod))[0]
	assert.Equal(t, []string{"the zones of its persistent volumes", "topology spread constraints"}, got.NotModelled)
}

func TestAJobsParallelPodsCountAgainstALimit(t *testing.T) {
	job := "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {parallelism: 9, template: {spec: {containers: [{resources: {limits: {cpu: 1}}}]}}}}"
	got := New(installed(t, classYAML("", ""), poolYAML{spec: "limits: {cpu: 8}"})).Fit(workloadsOf(t, job))[0]
	assert.Equal(t, []string{"its 9 replicas, which together exceed the pool's limit on cpu"}, got.NotModelled)
}

func TestADaemonSetThatIsGivenTwiceCountsOnce(t *testing.T) {
	written := daemonSetYAML("cpu: 1", "")
	in := func(namespace string) string {
		return strings.Replace(written, "name: d", "name: d, namespace: "+namespace, 1)
	}
	model := New(installed(t, classYAML("", ""), poolYAML{requirements: types("m5.large")}))

	got := model.Fit(workloadsOf(t, podYAML("cpu: 900m", ""), written, in("logs")))
	assert.Equal(t, []string{"pool", "pool", "pool"}, []string{got[0].Pool, got[1].Pool, got[2].Pool})
	assert.Equal(t, []string{"the room that it takes, since only the first DaemonSet of its name counts"}, got[2].NotModelled)
	assert.Empty(t, model.Fit(workloadsOf(t, podYAML("cpu: 900m", ""), in("metrics"), in("logs")))[0].Pool)
}
