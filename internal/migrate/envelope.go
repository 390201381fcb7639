package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

type header struct {
	APIVersion document.Value `json:"apiVersion"`
	Kind       document.Value `json:"kind"`
}

// envelope is what every kind has around its spec.
type envelope[Spec any] struct {
	header
	Metadata objectMeta     `json:"metadata"`
	Spec     Spec           `json:"spec"`
	Status   document.Value `json:"status"`
}

// objectMeta is metadata as kubectl prints it. What is dropped stays undecoded: the last applied configuration,
// for one, repeats the user data and the shell variables in it.
type objectMeta struct {
	Name        string                    `json:"name"`
	Labels      map[string]document.Value `json:"labels"`
	Annotations map[string]document.Value `json:"annotations"`

	Namespace                  document.Value `json:"namespace"`
	GenerateName               document.Value `json:"generateName"`
	Finalizers                 document.Value `json:"finalizers"`
	OwnerReferences            document.Value `json:"ownerReferences"`
	CreationTimestamp          document.Value `json:"creationTimestamp"`
	DeletionTimestamp          document.Value `json:"deletionTimestamp"`
	DeletionGracePeriodSeconds document.Value `json:"deletionGracePeriodSeconds"`
	Generation                 document.Value `json:"generation"`
	ManagedFields              document.Value `json:"managedFields"`
	ResourceVersion            document.Value `json:"resourceVersion"`
	SelfLink                   document.Value `json:"selfLink"`
	UID                        document.Value `json:"uid"`
}

// bookkeeping starts the keys of labels and annotations that kubectl, Karpenter or the CDK keep for themselves.
var bookkeeping = []string{
	"kubectl.kubernetes.io/last-applied-configuration",
	"karpenter.sh/provisioner-hash",
	"karpenter.sh/nodepool-hash",
	"karpenter.k8s.aws/nodetemplate-hash",
	"karpenter.k8s.aws/ec2nodeclass-hash",
	"compatibility.karpenter.sh/v1beta1-nodeclass-reference",
	"aws.cdk.eks/prune-",
}

// open decodes a document whose spec is a Spec. The caller must still set the result's Object.
func open[Spec any](d *document.Document) (Imported, manifest.Metadata, Spec) {
	d.Advise = adviseOn[Spec]
	var notes field.Problems
	watchTaints(d, &notes)
	var e envelope[Spec]
	d.Root.Decode(&e)
	meta := manifest.Metadata{Name: e.Metadata.Name}
	if _, hasNamespace := any(e.Spec).(manifest.CapacityBufferSpec); hasNamespace {
		meta.Namespace, e.Metadata.Namespace = e.Metadata.Namespace.Text(), document.Value{}
	}
	var dropped []string
	meta.Labels, dropped = usersOwn(e.Metadata.Labels, dropped)
	meta.Annotations, dropped = usersOwn(e.Metadata.Annotations, dropped)
	for name, value := range map[string]document.Value{
		"status": e.Status, "namespace": e.Metadata.Namespace, "generateName": e.Metadata.GenerateName,
		"finalizers": e.Metadata.Finalizers, "ownerReferences": e.Metadata.OwnerReferences,
	} {
		if !value.IsEmpty() {
			dropped = append(dropped, name)
		}
	}

	i := Imported{Origins: d.Origins, Problems: notes, refused: slices.Clone(d.Unread)}
	for _, part := range []field.Path{"metadata", "spec"} {
		i.Origins[part] = i.Origins.Locate(part) // a part that is missing is located at the start of the document
	}
	if len(dropped) > 0 {
		slices.Sort(dropped)
		i.Problems.Notef(rule.DroppedMetadata, "", "these fields were left out, because the cluster sets or ignores them: %s", strings.Join(dropped, ", "))
	}
	return i, meta, e.Spec
}

// usersOwn decodes the labels or annotations that are not bookkeeping, and adds the keys of the others to dropped.
func usersOwn(all map[string]document.Value, dropped []string) (map[string]string, []string) {
	var own map[string]string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if slices.ContainsFunc(bookkeeping, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			dropped = append(dropped, key)
			continue
		}
		if own == nil {
			own = map[string]string{}
		}
		own[key] = all[key].Text()
	}
	return own, dropped
}
