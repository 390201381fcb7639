package snapshot

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// typedKind is a kind that package kube has a struct for.
type typedKind struct {
	group string
	keep  func(*Snapshot, object) error
}

var typedKinds = map[string]typedKind{
	"Pod":                   {"", (*Snapshot).keepPod},
	"Node":                  {"", into(func(o *kube.Objects) *[]*kube.Node { return &o.Nodes })},
	"Namespace":             {"", into(func(o *kube.Objects) *[]*kube.Namespace { return &o.Namespaces })},
	"LimitRange":            {"", into(func(o *kube.Objects) *[]*kube.LimitRange { return &o.LimitRanges })},
	"PersistentVolume":      {"", into(func(o *kube.Objects) *[]*kube.PersistentVolume { return &o.Volumes })},
	"PersistentVolumeClaim": {"", into(func(o *kube.Objects) *[]*kube.PersistentVolumeClaim { return &o.VolumeClaims })},
	"NodeClaim":             {manifest.CoreGroup, into(func(o *kube.Objects) *[]*kube.NodeClaim { return &o.NodeClaims })},
	"PodDisruptionBudget":   {"policy", into(func(o *kube.Objects) *[]*kube.PodDisruptionBudget { return &o.Budgets })},
	"StorageClass":          {"storage.k8s.io", into(func(o *kube.Objects) *[]*kube.StorageClass { return &o.StorageClasses })},
	"CSINode":               {"storage.k8s.io", into(func(o *kube.Objects) *[]*kube.CSINode { return &o.CSINodes })},
	"RuntimeClass":          {"node.k8s.io", into(func(o *kube.Objects) *[]*kube.RuntimeClass { return &o.RuntimeClasses })},
}

var typedNames = slices.Sorted(maps.Keys(typedKinds))

// keepTyped takes an object that package kube has a struct for, and refuses one that misspells such a kind.
func (c *Snapshot) keepTyped(o object) (isKept bool, err error) {
	group := o.Group()
	if kind, ok := typedKinds[o.Kind]; ok {
		switch {
		case o.Kind == "Pod" && !o.isLive:
			return false, nil
		case group == kind.group && (group != "" || o.APIVersion == "v1"):
			return true, kind.keep(c, o)
		case !strings.Contains(group, ".") || field.Nearest(group, []string{kind.group}) != "":
			return false, fmt.Errorf("got apiVersion %.100q, want %q", o.APIVersion, strings.TrimPrefix(kind.group+"/v1", "/"))
		}
	}
	if near := field.Nearest(o.Kind, typedNames); near != "" && typedKinds[near].group == group {
		return false, fmt.Errorf("%s has no such kind; did you mean %s?", o.APIVersion, near)
	}
	return false, nil
}

type objectKey struct{ kind, namespace, name string }

// hasMeta is a pointer to one of package kube's objects.
type hasMeta[T any] interface {
	*T
	Metadata() *kube.Meta
}

// into returns a function that decodes an object into one of a snapshot's lists.
func into[T any, P hasMeta[T]](list func(*kube.Objects) *[]P) func(*Snapshot, object) error {
	return func(c *Snapshot, o object) error {
		decoded := P(new(T))
		if err := o.decode(decoded); err != nil {
			return err
		}
		put(c, list(&c.Objects), o, decoded)
		return nil
	}
}

// put adds an object to its list. Of two with one name, as in a dump and in a manifest, the live one counts.
func put[T any, P hasMeta[T]](c *Snapshot, list *[]P, o object, decoded P) {
	meta := decoded.Metadata()
	dropLargeAnnotations(meta)
	key := objectKey{o.Kind, meta.Namespace, meta.Name}
	if i, isRepeat := c.kept[key]; !isRepeat || meta.Name == "" {
		c.kept[key], *list = len(*list), append(*list, decoded)
	} else if o.isLive {
		(*list)[i] = decoded
	}
}

func (c *Snapshot) keepPod(o object) error {
	pod := &kube.Pod{}
	if err := o.decode(pod); err != nil {
		return err
	}
	if pod.Spec == nil || len(pod.Spec.Containers) == 0 {
		return fmt.Errorf("the pod %.253q has no containers", pod.FullName())
	}
	pod.NodeName, pod.Spec.NodeName = pod.Spec.NodeName, ""
	c.sources.shared.pod(pod)
	put(c, &c.Pods, o, pod)
	return nil
}
