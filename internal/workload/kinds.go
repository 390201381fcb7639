package workload

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
)

// kind says how to read one kind of object.
type kind struct {
	group, name string
	// roles reads its pods. It is nil for a kind that only scales or describes the pods of another.
	roles func(s *Set, spec value) []*role
	keeps
}

// keeps is how many pods a kind keeps running.
type keeps int

const (
	// some is for a kind whose pods come and go.
	some keeps = iota
	replicas
	onePerNode
)

// unbounded is the maximum of an autoscaler that has none.
const unbounded = math.MaxInt32

var kinds = []kind{
	{"", "Pod", barePod, some},
	{"", "ReplicationController", replicated, replicas},
	{"apps", "Deployment", replicated, replicas},
	{"apps", "ReplicaSet", replicated, replicas},
	{"apps", "StatefulSet", stateful, replicas},
	{"apps", "DaemonSet", replicated, onePerNode},
	{"batch", "Job", job, some},
	{"batch", "CronJob", cronJob, some},
	{"autoscaling", "HorizontalPodAutoscaler", nil, some},
	{"keda.sh", "ScaledObject", nil, some},
	{"keda.sh", "ScaledJob", scaledJob, some},
	{"argoproj.io", "Rollout", rollout, replicas},
	{"ray.io", "RayCluster", rayCluster, some},
	{"ray.io", "RayJob", rayJob, some},
	{"ray.io", "RayService", under("rayClusterConfig", rayCluster), some},
	{"sparkoperator.k8s.io", "SparkApplication", spark, some},
	{"sparkoperator.k8s.io", "ScheduledSparkApplication", under("template", spark), some},
	{"kubeflow.org", "PyTorchJob", replicaSpecs("pytorchReplicaSpecs"), some},
	{"kubeflow.org", "TFJob", replicaSpecs("tfReplicaSpecs"), some},
	{"kubeflow.org", "MPIJob", replicaSpecs("mpiReplicaSpecs"), some},
	{"kubeflow.org", "XGBoostJob", replicaSpecs("xgbReplicaSpecs"), some},
	{"kubeflow.org", "PaddleJob", replicaSpecs("paddleReplicaSpecs"), some},
	{"kubeflow.org", "JAXJob", replicaSpecs("jaxReplicaSpecs"), some},
	{"trainer.kubeflow.org", "TrainJob", trainJob, some},
	{"trainer.kubeflow.org", "TrainingRuntime", nil, some},
	{"trainer.kubeflow.org", "ClusterTrainingRuntime", nil, some},
	{"jobset.x-k8s.io", "JobSet", jobSet, some},
	{"leaderworkerset.x-k8s.io", "LeaderWorkerSet", leaderWorkerSet, replicas},
	{"serving.knative.dev", "Service", knativeService, some},
	{"apps.kruise.io", "CloneSet", stateful, replicas},
	{"apps.kruise.io", "StatefulSet", stateful, replicas},
	{"apps.kruise.io", "DaemonSet", replicated, onePerNode},
	{"apps.kruise.io", "UnitedDeployment", unitedDeployment, replicas},
}

func under(name string, roles func(*Set, value) []*role) func(*Set, value) []*role {
	return func(s *Set, spec value) []*role { return roles(s, spec.at(name)) }
}

func (k kind) isBuiltIn() bool { return !strings.Contains(k.group, ".") }

func kindOf(t kube.Type) (kind, bool) {
	group := t.Group()
	for _, k := range kinds {
		if k.name == t.Kind && k.group == group {
			return k, true
		}
	}
	return kind{}, false
}

// Reads reports whether this package knows a type.
func Reads(t kube.Type) bool {
	_, isKnown := kindOf(t)
	return isKnown
}

// mistypedKind returns the kind that a type which is not in the table was meant to be.
// Other projects have kinds of the same names, but their groups have a dot.
func mistypedKind(t kube.Type) (kind, bool) {
	group := t.Group()
	for _, k := range kinds {
		sameName := strings.EqualFold(k.name, t.Kind)
		switch {
		case sameName && k.isBuiltIn() && !strings.Contains(group, "."),
			sameName && !k.isBuiltIn() && field.Nearest(group, []string{k.group}) != "",
			k.isBuiltIn() && group != "" && group == k.group && field.Nearest(t.Kind, []string{k.name}) != "":
			return k, true
		}
	}
	return kind{}, false
}

// describesOthers are the groups and kinds whose objects quote parts of pods, and make none of their own from them.
var describesOthers = []string{
	"kyverno.io", "mutations.gatekeeper.sh", "helm.toolkit.fluxcd.io", "apiextensions.k8s.io", "apiextensions.crossplane.io",
	"Application", "ApplicationSet", "SidecarSet", "WorkloadSpread",
}

// mayHoldPods is a quick test, which spares most objects from being decoded.
func mayHoldPods(d *kube.Document) bool {
	return bytes.Contains(d.Spec, []byte(`"container`)) && !slices.Contains(describesOthers, d.Group()) && !slices.Contains(describesOthers, d.Kind)
}

// holdsPods reports whether there is a list of containers, or a container with an image, anywhere in some JSON.
func holdsPods(data any) bool {
	if list, ok := data.([]any); ok {
		return slices.ContainsFunc(list, holdsPods)
	}
	entries, _ := data.(map[string]any)
	if containers, _ := entries["containers"].([]any); len(containers) > 0 {
		if _, isObject := containers[0].(map[string]any); isObject {
			return true
		}
	}
	if container, _ := entries["container"].(map[string]any); container["image"] != nil {
		return true
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(entries)), holdsPods)
}
