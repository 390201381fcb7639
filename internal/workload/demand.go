package workload

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
)

// MaxPods is the most pods that Kubernetes supports in a cluster, and so the most that are planned for one workload.
const MaxPods = 150_000

// Demand is the pods that a workload needs.
type Demand struct {
	// Replicas counts Kept and the pods of New.
	Replicas int
	// Kept are the live pods that stay, on a node or pending. Dropped are those that a written template replaces, or that
	// it has no use for.
	Kept, Dropped []*kube.Pod
	// New is empty if Replicas is above MaxPods.
	New []Batch
	// Claims are those that Kubernetes makes for the new pods, unless they exist.
	Claims []*kube.PersistentVolumeClaim
}

// Batch is Count equal pods that do not exist yet.
type Batch struct {
	Pod   *kube.Pod
	Count int
	// Refusal says why the API server refuses them, or is "".
	Refusal string
}

// Demand returns the pods that the workload needs now, or at the maximum of its autoscalers.
func (w *Workload) Demand(atMaximum bool) Demand {
	missing := make([]int, len(w.roles))
	for i, r := range w.roles {
		missing[i] = w.wanted(r, atMaximum)
	}
	var d Demand
	examples := w.keep(&d, missing)
	d.Replicas = len(d.Kept)
	for _, n := range missing {
		d.Replicas += n
	}
	for i, r := range w.roles {
		if missing[i] > 0 && d.Replicas <= MaxPods {
			w.addPods(&d, r, examples[i], missing[i])
		}
	}
	return d
}

// Sample returns a pod that the workload would make if it had any, or nil.
func (w *Workload) Sample() *kube.Pod {
	if len(w.roles) == 0 {
		return nil
	}
	return w.roles[len(w.roles)-1].pod
}

func (w *Workload) wanted(r *role, atMaximum bool) int {
	units := r.units
	switch {
	case atMaximum && r.most != unbounded && r.most > r.units:
		units = r.most
	case w.followsPods:
		return 0
	case w.isScaled && w.omitsReplicas && len(w.roles) == 1:
		units = min(max(units, len(w.Pods)), r.most) // Applying the manifest leaves the autoscaler's number alone.
	}
	return min(units*min(r.each, unbounded), unbounded)
}

// keep sorts the live pods into those that stay and those that go, and takes the former off the missing numbers.
// It returns a live pod of each role that has one.
func (w *Workload) keep(d *Demand, missing []int) (examples []*kube.Pod) {
	examples = make([]*kube.Pod, len(w.roles))
	roleOf := map[*kube.PodSpec]int{}
	var strays []*kube.Pod
	for _, pod := range w.Pods {
		i, isKnown := roleOf[pod.Spec]
		if !isKnown || i >= 0 && missing[i] == 0 && len(w.roles) > 1 {
			i = w.roleFor(pod.Spec, missing)
			roleOf[pod.Spec] = i
		}
		if i < 0 || missing[i] == 0 {
			strays = append(strays, pod)
			continue
		}
		missing[i]--
		d.Kept, examples[i] = append(d.Kept, pod), pod
	}
	if w.isWritten {
		d.Dropped = strays
		return examples
	}
	// The pods of a live object are what it runs, even if a webhook has changed them or an update is under way.
	d.Kept = append(d.Kept, strays...)
	left := len(strays)
	for i := range missing {
		taken := min(left, missing[i])
		missing[i], left = missing[i]-taken, left-taken
	}
	return examples
}

func (w *Workload) roleFor(spec *kube.PodSpec, missing []int) int {
	for i, r := range w.roles {
		if missing[i] > 0 && isMadeFrom(spec, r.pod.Spec) && r.isMountedBy(spec) {
			return i
		}
	}
	return -1
}

// isMadeFrom reports whether a live pod asks what the template does. Admission may have added to it.
func isMadeFrom(live, template *kube.PodSpec) bool {
	containers := slices.Concat(live.Containers, live.InitContainers)
	for _, c := range slices.Concat(template.Containers, template.InitContainers) {
		isSame := func(other kube.Container) bool {
			return other.Name == c.Name && maps.Equal(other.Resources.Requests, c.Resources.Requests) && hostPorts(other) == hostPorts(c)
		}
		if !slices.ContainsFunc(containers, isSame) {
			return false
		}
	}
	return maps.Equal(live.NodeSelector, template.NodeSelector) && toleratesAlike(live, template) &&
		maps.Equal(live.Resources.Requests, template.Resources.Requests) &&
		reflect.DeepEqual(live.Affinity, template.Affinity) &&
		reflect.DeepEqual(live.TopologySpreadConstraints, template.TopologySpreadConstraints)
}

// toleratesAlike leaves out the tolerations that the API server adds for the taints of a failing node.
func toleratesAlike(live, template *kube.PodSpec) bool {
	isLost := func(t kube.Toleration) bool {
		return !slices.Contains(template.Tolerations, t) && (t.Effect != "NoExecute" || !strings.HasPrefix(t.Key, "node.kubernetes.io/"))
	}
	isNew := func(t kube.Toleration) bool { return !slices.Contains(live.Tolerations, t) }
	return !slices.ContainsFunc(live.Tolerations, isLost) && !slices.ContainsFunc(template.Tolerations, isNew)
}

// isMountedBy reports whether a live pod has the claims that the template names. A StatefulSet's own claims replace
// the volumes of the same name.
func (r *role) isMountedBy(live *kube.PodSpec) bool {
	for _, volume := range r.pod.Spec.Volumes {
		isSame := func(other kube.Volume) bool {
			return reflect.DeepEqual(other.PersistentVolumeClaim, volume.PersistentVolumeClaim)
		}
		if volume.PersistentVolumeClaim != nil && !hasClaim(r.claims, volume.Name) && !slices.ContainsFunc(live.Volumes, isSame) {
			return false
		}
	}
	return true
}

func hasClaim(claims []kube.PersistentVolumeClaim, name string) bool {
	return slices.ContainsFunc(claims, func(c kube.PersistentVolumeClaim) bool { return c.Name == name })
}

func hostPorts(c kube.Container) (ports string) {
	for _, port := range c.Ports {
		if port.HostPort != 0 {
			ports += fmt.Sprint(port.HostPort, " ")
		}
	}
	return ports
}

// addPods adds count new pods of a role. Each pod that gets claims of its own is a batch of its own.
func (w *Workload) addPods(d *Demand, r *role, example *kube.Pod, count int) {
	pod := r.pod
	if example != nil {
		pod = copyOf(pod)
		pod.Labels = merged(pod.Labels, example.Labels) // They are of one revision, and so spread together.
	}
	isEphemeral := func(v kube.Volume) bool { return v.Ephemeral != nil }
	if len(r.claims) == 0 && !slices.ContainsFunc(pod.Spec.Volumes, isEphemeral) {
		d.New = append(d.New, Batch{pod, count, r.refusal})
		return
	}
	taken := map[string]bool{}
	for _, kept := range d.Kept {
		taken[kept.Name] = true
	}
	for ordinal := r.firstOrdinal + len(d.New); count > 0; ordinal++ {
		if name := fmt.Sprintf("%s-%d", w.Name, ordinal); !taken[name] {
			d.New = append(d.New, Batch{d.withClaims(pod, name, r.claims), 1, r.refusal})
			count--
		}
	}
}

// withClaims returns the pod of that name, with the claims that its StatefulSet and its ephemeral volumes give it.
func (d *Demand) withClaims(template *kube.Pod, name string, claims []kube.PersistentVolumeClaim) *kube.Pod {
	pod, spec := copyOf(template), *template.Spec
	pod.Name, pod.Spec, spec.Volumes = name, &spec, nil
	mount := func(volume, claimName string, claim kube.PersistentVolumeClaim) {
		claim.Name, claim.Namespace = claimName, pod.Namespace
		d.Claims = append(d.Claims, &claim)
		spec.Volumes = append(spec.Volumes, kube.Volume{Name: volume, PersistentVolumeClaim: &kube.ClaimReference{ClaimName: claimName}})
	}
	for _, claim := range claims {
		mount(claim.Name, claim.Name+"-"+name, claim)
	}
	for _, volume := range template.Spec.Volumes {
		switch {
		case hasClaim(claims, volume.Name):
		case volume.Ephemeral != nil:
			mount(volume.Name, name+"-"+volume.Name, volume.Ephemeral.VolumeClaimTemplate)
		default:
			spec.Volumes = append(spec.Volumes, volume)
		}
	}
	return pod
}
