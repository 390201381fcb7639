package fit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Workload is a pod, or something that makes pods.
type Workload struct {
	Kind, Namespace, Name string
	// Position is where the object starts.
	Position field.Position

	// replicas is the number of pods that run at once, or 0 where the object does not say.
	replicas float64
	requests resources
	selector manifest.Requirements
	// required are alternatives. preferred are sorted, the heaviest first.
	required, preferred []manifest.Requirements
	matchesFields       bool
	claimsDevices       bool
	tolerations         []toleration
	notModelled         []string
	// unknown says which of the above cannot be known, or is "".
	unknown string
}

// String names the workload, as in "Deployment shop/web".
func (w Workload) String() string {
	if w.Namespace == "" {
		return w.Kind + " " + w.Name
	}
	return w.Kind + " " + w.Namespace + "/" + w.Name
}

const daemonSet = "DaemonSet"

// workloadKinds has the API group of each kind, and the path to its pod's spec.
var workloadKinds = map[string]struct{ group, podSpec string }{
	"Pod":         {"", "spec"},
	"Deployment":  {"apps", "spec.template.spec"},
	"StatefulSet": {"apps", "spec.template.spec"},
	"ReplicaSet":  {"apps", "spec.template.spec"},
	daemonSet:     {"apps", "spec.template.spec"},
	"Job":         {"batch", "spec.template.spec"},
	"CronJob":     {"batch", "spec.jobTemplate.spec.template.spec"},
}

// IsWorkload reports whether an object is meant as one that ReadWorkload reads.
func IsWorkload(apiVersion, kind string) bool { return meantKind(apiVersion, kind) != "" }

// meantKind returns the kind of workload that an object has or misspells, or "". Other projects have kinds of the same
// names, and the core group has many others, so only in apps and batch can a kind that is merely close be told.
func meantKind(apiVersion, kind string) string {
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	var inGroup []string
	for _, known := range slices.Sorted(maps.Keys(workloadKinds)) {
		isInGroup := hasGroup && group == workloadKinds[known].group
		if strings.EqualFold(known, kind) && (isInGroup || !hasGroup || group == "extensions") {
			return known
		}
		if isInGroup {
			inGroup = append(inGroup, known)
		}
	}
	return field.Nearest(kind, inGroup)
}

// ReadWorkloads reads YAML or JSON. It unpacks lists, and skips the objects that are no workloads.
// The name is for messages. It returns no workload if there is an error.
func ReadWorkloads(name string, data []byte) ([]Workload, field.Problems) {
	file := document.Parse(name, data, document.Options{})
	var workloads []Workload
	var read func(object document.Value)
	read = func(object document.Value) {
		switch kind, items := object.Field("kind").Text(), object.Field("items"); {
		case kind == "":
			object.Errorf(rule.Workload, "got no kind, want a Kubernetes object such as a Deployment")
		case strings.HasSuffix(kind, "List") && items.IsSet():
			for _, item := range elements(items) {
				read(item)
			}
		case IsWorkload(object.Field("apiVersion").Text(), kind):
			workloads = append(workloads, ReadWorkload(object))
		}
	}
	for _, d := range file.Documents {
		read(d.Root)
	}
	if len(file.Problems.Only(field.Error)) > 0 {
		return nil, file.Problems
	}
	return workloads, file.Problems
}

// ReadWorkload reads an object for which IsWorkload holds. What is wrong with it goes to its file's problems.
func ReadWorkload(object document.Value) Workload {
	d := object.AsDocument()
	d.Advise = func(string) string { return "Kubernetes has no such field here" }
	d.KeepsLastKey = true // Many charts render a key twice, which Helm accepts.
	root := d.Root
	w := Workload{
		Kind: root.Field("kind").Text(), Namespace: at(root, "metadata.namespace").Text(), Name: at(root, "metadata.name").Text(),
		Position: d.Origins[""],
	}
	if meant := meantKind(root.Field("apiVersion").Text(), w.Kind); meant != w.Kind {
		root.Field("kind").Errorf(rule.Workload, "got %q, want %q", w.Kind, meant)
		return w
	}
	if w.Name == "" {
		w.Name = at(root, "metadata.generateName").Text()
	}
	if w.Name == "" {
		root.Errorf(rule.Workload, "the %s has no metadata.name", w.Kind)
	}
	path := workloadKinds[w.Kind].podSpec
	pod := at(root, path)
	if at(pod, "containers").IsEmpty() {
		root.Errorf(rule.Workload, "the %s has no containers at %s.containers", w.Kind, path)
		return w
	}
	if part := deployTimePart(pod); part != "" {
		w.unknown = atDeployTime("its " + part)
		return w
	}
	for _, count := range []string{"spec.replicas", "spec.parallelism", "spec.jobTemplate.spec.parallelism"} {
		at(root, count).Decode(&w.replicas)
	}
	w.requests = readRequests(pod)
	w.claimsDevices = !at(pod, "resourceClaims").IsEmpty()
	w.readPlacement(pod)
	w.notModelled = notModelled(root, pod)
	return w
}

// deployTimePart names a field that decides where a pod fits and has a deploy-time value, or returns "".
func deployTimePart(pod document.Value) string {
	has := func(v document.Value) bool { return unresolved(fmt.Sprint(v.Plain())) }
	for _, name := range []string{"nodeSelector", "tolerations", "resources", "overhead"} {
		if has(pod.Field(name)) {
			return name + " field"
		}
	}
	if affinity := pod.Field("affinity"); affinity.IsDeployTime() || has(affinity.Field("nodeAffinity")) {
		return "affinity field"
	}
	for _, name := range []string{"containers", "initContainers"} {
		asks := func(container document.Value) bool {
			return container.IsDeployTime() || has(container.Field("resources"))
		}
		if list := pod.Field(name); list.IsDeployTime() || slices.ContainsFunc(elements(list), asks) {
			return "request for resources"
		}
	}
	return ""
}

// notModelled names the parts of a workload that can change where it runs, and that a fit leaves out.
func notModelled(root, pod document.Value) []string {
	uses := map[string]bool{
		"topology spread constraints":          !at(pod, "topologySpreadConstraints").IsEmpty(),
		"pod affinity":                         !at(pod, "affinity.podAffinity").IsEmpty(),
		"pod anti-affinity":                    !at(pod, "affinity.podAntiAffinity").IsEmpty(),
		"resource claims":                      !at(pod, "resourceClaims").IsEmpty(),
		"scheduling gates":                     !at(pod, "schedulingGates").IsEmpty(),
		"what its runtime class adds":          at(pod, "runtimeClassName").Text() != "",
		"nodeName, which bypasses scheduling":  at(pod, "nodeName").Text() != "",
		"the zones of its persistent volumes":  !at(root, "spec.volumeClaimTemplates").IsEmpty(),
		"host ports that a DaemonSet may hold": false,
	}
	for _, volume := range elements(at(pod, "volumes")) {
		if at(volume, "persistentVolumeClaim").IsSet() || at(volume, "ephemeral").IsSet() {
			uses["the zones of its persistent volumes"] = true
		}
	}
	var onHostNetwork bool
	at(pod, "hostNetwork").Decode(&onHostNetwork)
	for _, container := range elements(at(pod, "containers")) {
		for _, port := range elements(at(container, "ports")) {
			if onHostNetwork || at(port, "hostPort").IsSet() {
				uses["host ports that a DaemonSet may hold"] = true
			}
		}
	}
	maps.DeleteFunc(uses, func(_ string, used bool) bool { return !used })
	return slices.Sorted(maps.Keys(uses))
}

// at follows a dotted path. It leaves the other fields unchecked, since a pod has hundreds that do not matter here.
func at(v document.Value, path string) document.Value {
	for name := range strings.SplitSeq(path, ".") {
		if v.IsSet() && !v.IsMap() {
			v.Errorf(rule.Workload, "got text or a list, want a map")
		}
		v = v.Field(name)
	}
	return v
}

func elements(list document.Value) []document.Value {
	var all []document.Value
	list.Decode(&all)
	return all
}
