package workload

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
)

func TestEachKindHasItsNumbersOfPods(t *testing.T) {
	const (
		ray     = "headGroupSpec: {template: TEMPLATE}, workerGroupSpecs: [{replicas: 1, minReplicas: 2, maxReplicas: 5, numOfHosts: 4, template: TEMPLATE}]"
		target  = "scaleTargetRef: {kind: Deployment, name: a}, "
		runtime = "mlPolicy: {numNodes: 2}, template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: TEMPLATE}}}]}}"
	)
	three := object("apps/v1", "Deployment", "replicas: 3, template: TEMPLATE")
	for name, tc := range map[string]struct {
		objects   []string
		now, most []int
	}{
		"Pod":          {[]string{object("v1", "Pod", "containers: [{name: c}]")}, []int{1}, nil},
		"Deployment":   {[]string{three}, []int{3}, nil},
		"no replicas":  {[]string{object("apps/v1", "ReplicaSet", "replicas: 0, template: TEMPLATE")}, nil, nil},
		"Job":          {[]string{object("batch/v1", "Job", "parallelism: 9, completions: 4, template: TEMPLATE")}, []int{4}, nil},
		"CronJob":      {[]string{object("batch/v1", "CronJob", "jobTemplate: {spec: {parallelism: 2, template: TEMPLATE}}")}, []int{2}, nil},
		"autoscaler":   {[]string{three, object("autoscaling/v2", "HorizontalPodAutoscaler", target+"minReplicas: 5, maxReplicas: 8")}, []int{5}, []int{8}},
		"ScaledObject": {[]string{three, object("keda.sh/v1alpha1", "ScaledObject", "scaleTargetRef: {name: a}")}, []int{3}, []int{100}},
		"ScaledJob": {
			[]string{object("keda.sh/v1alpha1", "ScaledJob", "maxReplicaCount: 5, jobTargetRef: {parallelism: 2, template: TEMPLATE}")}, []int{2}, []int{10},
		},
		"Rollout of a Deployment that it scales down": {
			[]string{three, object("argoproj.io/v1alpha1", "Rollout", "replicas: 7, workloadRef: {kind: Deployment, name: a, scaleDown: onsuccess}")}, []int{7}, nil,
		},
		"Rollout beside its Deployment": {
			[]string{three, object("argoproj.io/v1alpha1", "Rollout", "replicas: 7, workloadRef: {kind: Deployment, name: a}")}, []int{3, 7}, nil,
		},
		"RayCluster":             {[]string{object("ray.io/v1", "RayCluster", ray)}, []int{1, 8}, nil},
		"autoscaling RayCluster": {[]string{object("ray.io/v1", "RayCluster", "enableInTreeAutoscaling: true, "+ray)}, []int{1, 8}, []int{1, 20}},
		"RayJob":                 {[]string{object("ray.io/v1", "RayJob", "rayClusterSpec: {"+ray+"}")}, []int{1, 8, 1}, nil},
		"SparkApplication": {
			[]string{object("sparkoperator.k8s.io/v1beta2", "SparkApplication", "executor: {instances: 2}, dynamicAllocation: {enabled: true, maxExecutors: 6}")},
			[]int{1, 2}, []int{1, 6},
		},
		"PyTorchJob": {
			[]string{object("kubeflow.org/v1", "PyTorchJob", "pytorchReplicaSpecs: {Master: {template: TEMPLATE}, Worker: {replicas: 3, template: TEMPLATE}}")},
			[]int{1, 3}, nil,
		},
		"TrainJob": {[]string{
			object("trainer.kubeflow.org/v1alpha1", "TrainJob", "runtimeRef: {name: a}, trainer: {numNodes: 4}"),
			object("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", runtime),
		}, []int{4}, nil},
		"JobSet": {
			[]string{object("jobset.x-k8s.io/v1alpha2", "JobSet", "replicatedJobs: [{replicas: 3, template: {spec: {parallelism: 2, template: TEMPLATE}}}]")},
			[]int{6}, nil,
		},
		"LeaderWorkerSet": {[]string{
			object("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "replicas: 2, leaderWorkerTemplate: {size: 4, workerTemplate: TEMPLATE}"),
			object("autoscaling/v2", "HorizontalPodAutoscaler", "scaleTargetRef: {kind: LeaderWorkerSet, name: a}, maxReplicas: 3"),
		}, []int{2, 6}, []int{3, 9}},
		"Knative": {[]string{object("serving.knative.dev/v1", "Service",
			`template: {metadata: {annotations: {autoscaling.knative.dev/maxScale: "9"}}, spec: {timeoutSeconds: 5, containers: [{image: i}]}}`),
		}, []int{1}, []int{9}},
		"UnitedDeployment": {[]string{object("apps.kruise.io/v1alpha1", "UnitedDeployment",
			"replicas: 10, template: {cloneSetTemplate: {spec: {template: TEMPLATE}}}, topology: {subsets: [{replicas: 1}, {replicas: 40%}, {}, {}]}"),
		}, []int{1, 4, 2, 3}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := read(t, tc.objects...)
			require.Empty(t, s.Problems)
			var now, most []int
			for _, w := range s.Workloads {
				assert.Empty(t, w.Unknown)
				now, most = append(now, counts(w.Demand(false))...), append(most, counts(w.Demand(true))...)
			}
			assert.Equal(t, tc.now, now)
			if tc.most == nil {
				tc.most = tc.now
			}
			assert.Equal(t, tc.most, most)
		})
	}
}

// Spark adds a tenth of the heap, or two fifths for Python, and at least 384 MiB.
func TestSparkPodsHaveTheirOverhead(t *testing.T) {
	for spec, want := range map[string]kube.Resources{
		"type: Scala, executor: {cores: 2, memory: 512m}":                                            {"cpu": 2000, "memory": 896 * mebibyte},
		"type: Scala, executor: {cores: 2, coreRequest: 1500m, memory: 10g}":                         {"cpu": 1500, "memory": 11264 * mebibyte},
		"type: Python, executor: {memory: 10g}":                                                      {"cpu": 1000, "memory": 14336 * mebibyte},
		"sparkConf: {spark.memory.offHeap.enabled: 'true', spark.memory.offHeap.size: '1073741824'}": {"cpu": 1000, "memory": (1024 + 384 + 1024) * mebibyte},
		"executor: {memoryOverhead: 1024}, sparkConf: {spark.executor.memory: 2g}":                   {"cpu": 1000, "memory": 3072 * mebibyte},
		"executor: {gpu: {name: nvidia.com/gpu, quantity: 2}}":                                       {"cpu": 1000, "memory": 1408 * mebibyte, "nvidia.com/gpu": 2000},
	} {
		executor := only(t, object("sparkoperator.k8s.io/v1beta2", "SparkApplication", spec)).Demand(false).New[1].Pod
		assert.Equal(t, want, executor.Spec.Containers[0].Resources.Requests, spec)
	}
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	const value = `"${Token[X]}"`
	for text, want := range map[string]string{
		object("batch.volcano.sh/v1alpha1", "Job", "tasks: [{template: TEMPLATE}]"):           "a Job of batch.volcano.sh/v1alpha1",
		object("argoproj.io/v1alpha1", "Workflow", "templates: [{container: {image: i}}]"):    "a Workflow of",
		object("argoproj.io/v1alpha1", "Rollout", "workloadRef: {kind: Deployment, name: b}"): `Deployment "b", which is not in the sources`,
		object("apps/v1", "Deployment", "template: TEMPLATE, replicas: "+value):               "spec.replicas is only known at deploy time",
		deployment("resources: {limits: {cpu: "+value+"}}", ""):                               "limits.cpu is only known",
		deployment("", "nodeSelector: {a: "+value+"}"):                                        "nodeSelector is only known",
		deployment("", "affinity: "+value):                                                    "affinity is only known",
		deployment("", "runtimeClassName: kata"):                                              `RuntimeClass "kata" is not in the sources`,
		deployment("", "nodeName: one"):                                                       "names its node",
	} {
		assert.Contains(t, only(t, text).Unknown, want)
	}
	assert.Empty(t, only(t, deployment("image: "+value, "")).Unknown)
}

func TestOtherObjectsAreNoWorkloads(t *testing.T) {
	s := read(t,
		object("v1", "Service", "ports: [{port: 80}]"), object("apps/v1", "ControllerRevision", ""),
		object("kyverno.io/v1", "ClusterPolicy", "rules: [{validate: {pattern: TEMPLATE}}]"),
		object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "resourcePolicy: {containerPolicies: [{containerName: c}]}"),
	)
	assert.Empty(t, s.Workloads)
	assert.Len(t, s.Skipped, 4)
	assert.Empty(t, s.Problems)
}

func TestAMistakeIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		deployment("", "nodeselector: {a: b}"):                                      `spec.template.spec.nodeselector: Deployment a: unknown field "nodeselector": did you mean "nodeSelector"?`,
		deployment("resources: {request: {cpu: 1}}", ""):                            `did you mean "requests"?`,
		deployment("", "affinity: {nodeAffinity: {required: []}}"):                  `did you mean "requiredDuring`,
		deployment("requests: {cpu: 1}", ""):                                        "check its indent",
		deployment("resources: {limits: {memory: 1GB}}", ""):                        `got "1GB", want a quantity`,
		deployment("resources: {limits: {cpu: -1}}", ""):                            `got "-1", want a quantity`,
		deployment("resources: {limits: {gpu: 1}}", ""):                             `got the resource "gpu"`,
		deployment("", "tolerations: [{key: a, operator: In}]"):                     `got the operator "In"`,
		deployment("", "tolerations: {key: a}"):                                     "want a list",
		object("apps/v1", "Deployment", "template: TEMPLATE, nodeSelector: {}"):     "check its indent",
		object("apps/v1", "Deployment", "template: TEMPLATE, replica: 3"):           `did you mean "replicas"?`,
		object("apps/v1", "Deployment", "template: TEMPLATE, replicas: 1.5"):        "want a whole number",
		object("batch/v1", "Job", "template: TEMPLATE, pparallelism: 2"):            `did you mean "parallelism"?`,
		object("apps/v1", "Deployment", ""):                                         "has no containers",
		object("app/v1", "Deployment", "template: TEMPLATE"):                        `got "app/v1", want "apps/v1"`,
		object("v1", "Job", "template: TEMPLATE"):                                   `got "v1", want "batch/v1"`,
		object("apps/v1", "Deploymnet", "template: TEMPLATE"):                       `want "Deployment"`,
		object("keda.io/v1alpha1", "ScaledObject", "scaleTargetRef: {name: a}"):     `want the group "keda.sh"`,
		object("kubeflow.org/v1", "TFJob", "tfReplicaSpec: {Chief: {replicas: 1}}"): "has no pod template",
	} {
		problems := read(t, text).Problems
		require.Len(t, problems, 1, text)
		assert.Equal(t, field.Error, problems[0].Severity, text)
		assert.Contains(t, problems[0].String(), want)
	}
}

func TestWhatIsLeftOutGetsAWarning(t *testing.T) {
	for want, objects := range map[field.Rule][]string{
		"workload-field":    {deployment("", "futureThing: true")},
		"repeated-workload": {deployment("", ""), deployment("", "hostNetwork: true")},
		"autoscaler-target": {deployment("", ""), object("keda.sh/v1alpha1", "ScaledObject", "scaleTargetRef: {name: b}")},
	} {
		s := read(t, objects...)
		require.Len(t, s.Problems, 1, want)
		assert.Equal(t, want, s.Problems[0].Rule)
		assert.Equal(t, field.Warning, s.Problems[0].Severity)
		assert.Len(t, s.Workloads, 1)
	}
}
