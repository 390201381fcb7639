package workload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

func (s *Set) keyOfPod(pod *kube.Pod) key {
	owner := s.topOwner(pod.Meta)
	// The owner of a static pod is its node.
	if owner.kind == "" || owner.kind == "Node" {
		return key{"Pod", namespaceOf(pod.Meta), pod.Name}
	}
	return owner
}

// topOwner follows an object's controllers as far as the sources tell. It returns the highest one whose pods can be read,
// or else the last. The key is zero for an object without a controller.
func (s *Set) topOwner(meta kube.Meta) (top key) {
	const deepest = 8 // Owners can form a circle.
	for range deepest {
		ref, ok := meta.Controller()
		if !ok {
			break
		}
		owner := key{ref.Kind, namespaceOf(meta), ref.Name}
		if s.documents[owner] == nil {
			owner = s.guessOwner(owner, meta.Labels)
		}
		if s.isPlanned(owner) || !s.isPlanned(top) || top.kind == "ReplicaSet" {
			top = owner
		}
		d := s.documents[owner]
		if d == nil {
			break
		}
		meta = d.Meta
	}
	return top
}

// guessOwner goes by the names that controllers give, since dumps seldom have ReplicaSets and Jobs.
func (s *Set) guessOwner(missing key, labels map[string]string) key {
	switch missing.kind {
	case "ReplicaSet":
		if name, ok := strings.CutSuffix(missing.name, "-"+labels["rollouts-pod-template-hash"]); ok {
			return key{"Rollout", missing.namespace, name}
		}
		if name, ok := strings.CutSuffix(missing.name, "-"+labels["pod-template-hash"]); ok {
			return key{"Deployment", missing.namespace, name}
		}
	case "Job":
		name := strings.TrimSuffix(strings.TrimRight(missing.name, "0123456789"), "-")
		if cronJob := (key{"CronJob", missing.namespace, name}); s.documents[cronJob] != nil {
			return cronJob
		}
	}
	return missing
}

// adopt gives each live pod to its workload. An owner that is not in the sources becomes a workload of just its pods.
func (s *Set) adopt(pods []*kube.Pod) {
	known := len(s.Workloads)
	for _, pod := range pods {
		if pod.IsFinished() || pod.IsDeleting() || pod.Spec == nil {
			continue
		}
		owner := s.keyOfPod(pod)
		w := s.byKey[owner]
		if w == nil {
			w = &Workload{Kind: owner.kind, Namespace: owner.namespace, Name: owner.name, IsDaemon: owner.kind == "DaemonSet"}
			ref, _ := pod.Controller()
			w.HasRoomReserved = w.IsDaemon && !strings.Contains(ref.APIVersion, ".")
			s.add(w)
		}
		w.Pods = append(w.Pods, pod)
	}
	for _, w := range s.Workloads[known:] {
		w.followPods()
	}
}

// warnOfTwins is for a manifest that leaves its namespace to "kubectl -n" or to Helm, and so is not matched with its live pods.
func (s *Set) warnOfTwins(documents []*kube.Document) {
	running := map[key]string{}
	for _, w := range s.Workloads {
		if len(w.Pods) > 0 {
			running[key{kind: w.Kind, name: w.Name}] = w.Namespace
		}
	}
	for _, d := range documents {
		namespace, w := running[key{kind: d.Kind, name: d.Meta.Name}], s.byKey[keyOf(d)]
		if d.Meta.Namespace == "" && namespace != "" && w != nil && len(w.Pods) == 0 {
			message := fmt.Sprintf("it names no namespace, so it is planned in default, beside the live one in %s; give it its namespace", namespace)
			whole(d, &s.Problems).report(field.Warning, rule.RepeatedWorkload, message)
		}
	}
}

// followPods lets the live pods stand in for a template that is missing or cannot be known.
func (w *Workload) followPods() {
	w.roles, w.Unknown, w.followsPods = nil, "", true
	if len(w.Pods) > 0 {
		w.roles = []*role{{pod: copyOf(newest(w.Pods)), units: len(w.Pods), most: len(w.Pods), each: 1}}
	}
}

func newest(pods []*kube.Pod) *kube.Pod {
	return slices.MaxFunc(pods, func(a, b *kube.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp) })
}

// copyOf returns a new pod like a live one, which is on no node.
func copyOf(pod *kube.Pod) *kube.Pod {
	return &kube.Pod{Meta: kube.Meta{Name: pod.Name, Namespace: pod.Namespace, Labels: pod.Labels}, Spec: pod.Spec}
}

// DaemonPod returns the pod that a DaemonSet would put on a new node, or nil if that is not known.
// As in Karpenter, its newest live pod tells its size, since webhooks may have changed that.
func (w *Workload) DaemonPod() *kube.Pod {
	if len(w.roles) == 0 || w.Unknown != "" {
		return nil
	}
	pod := copyOf(w.roles[0].pod)
	spec := *pod.Spec
	if !w.isWritten && len(w.Pods) > 0 {
		spec = *newest(w.Pods).Spec
		spec.Affinity = pod.Spec.Affinity
	}
	// A DaemonSet ties each of its pods to a node by name.
	namesNode := func(term kube.NodeSelectorTerm) bool {
		return len(term.MatchFields) > 0 && len(term.MatchExpressions) == 0
	}
	if required := spec.Affinity.NodeAffinity.Required; w.followsPods && required != nil && slices.ContainsFunc(required.Terms, namesNode) {
		spec.Affinity.NodeAffinity.Required = nil
	}
	spec.NodeName = ""
	pod.Spec = &spec
	pod.OwnerReferences = []kube.OwnerReference{{APIVersion: "apps/v1", Kind: "DaemonSet", Name: w.Name, Controller: true}}
	return pod
}
