package workload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachPodOfAStatefulSetHasItsOwnClaims(t *testing.T) {
	set := object("apps/v1", "StatefulSet", "replicas: 3, template: TEMPLATE, volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disk}}]")
	d := only(t, set, livePod("a-1", "StatefulSet", "a")).Demand(false)
	assert.Equal(t, 3, d.Replicas)
	require.Len(t, d.New, 2)
	for i, want := range []string{"data-a-0", "data-a-2"} {
		assert.Equal(t, want, d.New[i].Pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName)
		assert.Equal(t, "default/"+want, d.Claims[i].FullName())
		assert.Equal(t, "disk", *d.Claims[i].Spec.StorageClassName)
	}
}

func TestALivePodAndItsOwnerAreOneWorkload(t *testing.T) {
	first, second := livePod("p1", "ReplicaSet", "a-5d8f"), livePod("p2", "ReplicaSet", "a-5d8f")
	three := object("apps/v1", "Deployment", "replicas: 3, template: TEMPLATE")
	replicaSet := live(strings.Replace(object("apps/v1", "ReplicaSet", "replicas: 2, template: TEMPLATE"),
		"name: a}", "name: a-5d8f, ownerReferences: [{kind: Deployment, name: a, controller: true}]}", 1))
	scaler := object("autoscaling/v2", "HorizontalPodAutoscaler", "scaleTargetRef: {kind: Deployment, name: a}, maxReplicas: 9")
	for name, tc := range map[string]struct {
		objects              []string
		kept, dropped, added int
	}{
		"pods alone":                {nil, 2, 0, 0},
		"with their ReplicaSet":     {[]string{replicaSet}, 2, 0, 0},
		"with the live owner":       {[]string{live(three), replicaSet}, 2, 0, 1},
		"with the same manifest":    {[]string{three, live(three)}, 2, 0, 1},
		"with a larger request":     {[]string{strings.Replace(three, "cpu: 1", "cpu: 2", 1), live(three)}, 0, 2, 3},
		"with fewer replicas":       {[]string{strings.Replace(three, "replicas: 3", "replicas: 1", 1)}, 1, 1, 0},
		"left to the autoscaler":    {[]string{strings.Replace(three, "replicas: 3,", "", 1), scaler}, 2, 0, 0},
		"changed by a live webhook": {[]string{live(strings.Replace(three, "cpu: 1", "cpu: 2", 1))}, 2, 0, 1},
	} {
		w := only(t, append(tc.objects, first, second)...)
		assert.Equal(t, "Deployment default/a", w.String(), name)
		d := w.Demand(false)
		assert.Equal(t, []int{tc.kept, tc.dropped, tc.added}, []int{len(d.Kept), len(d.Dropped), d.Replicas - len(d.Kept)}, name)
	}
	assert.Equal(t, []int{7}, counts(only(t, first, second, scaler).Demand(true)))
}

func TestAManifestReplacesThePodsThatWouldBePlacedDifferently(t *testing.T) {
	const tolerates, mounts = "tolerations: [{key: %s, operator: Exists, effect: NoExecute}]", "volumes: [{name: v, persistentVolumeClaim: {claimName: %s}}]"
	for _, tc := range []struct {
		live, written string
		kept          int
	}{
		{fmt.Sprintf(tolerates, "team"), fmt.Sprintf(tolerates, "team"), 1},
		{fmt.Sprintf(tolerates, "node.kubernetes.io/not-ready"), "", 1},
		{"", fmt.Sprintf(tolerates, "team"), 0},
		{fmt.Sprintf(tolerates, "team"), "", 0},
		{"tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule}]", "", 0},
		{fmt.Sprintf(mounts, "old"), fmt.Sprintf(mounts, "old"), 1},
		{fmt.Sprintf(mounts, "old"), fmt.Sprintf(mounts, "new"), 0},
	} {
		pod := strings.Replace(livePod("p", "ReplicaSet", "a-5d8f"), "}}}]},", "}}}], "+tc.live+"},", 1)
		assert.Len(t, only(t, deployment("resources: {requests: {cpu: 1}}", tc.written), pod).Demand(false).Kept, tc.kept, "%+v", tc)
	}
}

func TestAStatefulSetsClaimReplacesTheVolumeOfItsName(t *testing.T) {
	const mounts = "}}}], volumes: [{name: data, persistentVolumeClaim: {claimName: %s}}]"
	set := object("apps/v1", "StatefulSet", "template: TEMPLATE, volumeClaimTemplates: [{metadata: {name: data}}]")
	set = strings.Replace(set, "}}}]", fmt.Sprintf(mounts, "data"), 1)
	pod := strings.Replace(livePod("a-0", "StatefulSet", "a"), "}}}]", fmt.Sprintf(mounts, "data-a-0"), 1)
	assert.Len(t, only(t, set, pod).Demand(false).Kept, 1)
}

func TestAManifestWithoutANamespaceIsNotMatchedInSilence(t *testing.T) {
	s := read(t, deployment("", ""), strings.Replace(livePod("p", "ReplicaSet", "a-5d8f"), "name: p,", "name: p, namespace: shop,", 1))
	assert.Len(t, s.Workloads, 2)
	require.Len(t, s.Problems, 1)
	assert.Contains(t, s.Problems[0].Message, "beside the live one in shop")
}

func TestALiveJobNeedsOnlyItsPods(t *testing.T) {
	cronJob := live(object("batch/v1", "CronJob", "jobTemplate: {spec: {parallelism: 5, template: TEMPLATE}}"))
	assert.Equal(t, 1, only(t, cronJob, livePod("p", "Job", "a-29000000")).Demand(false).Replicas)
	assert.Equal(t, 5, only(t, cronJob).Demand(false).Replicas, "without pods, a dump does not say what runs")
}

func TestADaemonSetsPodIsTiedToNoNode(t *testing.T) {
	const tie = "nodeName: one, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"{nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [one]}]}]}}}, "
	pod := strings.Replace(livePod("p", "DaemonSet", "a"), "spec: {", "spec: {"+tie, 1)
	larger := live(object("apps/v1", "DaemonSet", "template: {spec: {containers: [{name: c, resources: {requests: {cpu: 2}}}]}}"))
	for _, objects := range [][]string{{pod}, {strings.Replace(pod, "status: {phase: Running},", "", 1)}, {larger, pod}} {
		w := only(t, objects...)
		require.True(t, w.IsDaemon)
		spec := w.DaemonPod().Spec
		assert.Nil(t, spec.Affinity.NodeAffinity.Required)
		assert.Empty(t, spec.NodeName)
		assert.EqualValues(t, 1000, spec.Containers[0].Resources.Requests["cpu"])
	}
}

func TestMorePodsThanAClusterHoldsAreOnlyCounted(t *testing.T) {
	d := only(t, object("apps/v1", "StatefulSet", "replicas: 2000000000, template: TEMPLATE, volumeClaimTemplates: [{metadata: {name: d}}]")).Demand(false)
	assert.Equal(t, 2_000_000_000, d.Replicas)
	assert.Empty(t, d.New)
}
