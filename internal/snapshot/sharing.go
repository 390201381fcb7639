package snapshot

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
)

// sharing keeps a large dump small. It drops what no answer needs, and lets the replicas of a workload share the rest.
type sharing struct {
	specs  pool[*kube.PodSpec]
	labels pool[map[string]string]
}

// pool holds values by the hash of their JSON.
type pool[T any] map[[sha256.Size]byte]T

// share returns the first value that equals this one.
func (p *pool[T]) share(value T) T {
	key := sha256.Sum256(asJSON(value))
	if first, ok := (*p)[key]; ok {
		return first
	}
	if *p == nil {
		*p = pool[T]{}
	}
	(*p)[key] = value
	return value
}

// dropLargeAnnotations drops those that hold whole objects, such as the one in which kubectl repeats what was applied.
func dropLargeAnnotations(meta *kube.Meta) {
	const longest = 256
	maps.DeleteFunc(meta.Annotations, func(key, value string) bool { return len(value) > longest || strings.HasPrefix(key, "kubectl.") })
}

func (s *sharing) pod(pod *kube.Pod) {
	maps.DeleteFunc(pod.Annotations, func(key, _ string) bool {
		return !strings.HasPrefix(key, "karpenter.sh/") && !strings.Contains(key, "kubernetes.io/") && !strings.HasPrefix(key, "eks.amazonaws.com/")
	})
	if dropLargeAnnotations(&pod.Meta); len(pod.Annotations) == 0 {
		pod.Annotations = nil
	}
	pod.Status.Conditions = slices.Clone(slices.DeleteFunc(pod.Status.Conditions, func(c kube.Condition) bool {
		return c.Type != "Ready" && c.Type != "PodScheduled"
	}))
	// Each pod's volume for its token has a name of its own.
	pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v kube.Volume) bool { return v.PersistentVolumeClaim == nil && v.Ephemeral == nil })
	pod.Spec, pod.Labels = s.specs.share(pod.Spec), s.labels.share(pod.Labels)
}
