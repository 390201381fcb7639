package migrate

import (
	"maps"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

const (
	oldCapacityType = settingPrefix + "capacity-type"
	doNotDisrupt    = manifest.CoreGroup + "/do-not-disrupt"
)

var renamedLabels = map[string]string{
	"karpenter.sh/provisioner-name":               requirement.LabelNodePool,
	oldCapacityType:                               requirement.LabelCapacityType,
	"karpenter.k8s.aws/instance.family":           requirement.LabelInstanceFamily,
	"karpenter.k8s.aws/instance.size":             requirement.LabelInstanceSize,
	"karpenter.k8s.aws/instance.cpu":              requirement.LabelInstanceCPU,
	"karpenter.k8s.aws/instance.memory":           requirement.LabelInstanceMemory,
	"karpenter.k8s.aws/instance.gpu.name":         requirement.LabelGPUName,
	"karpenter.k8s.aws/instance.gpu.manufacturer": requirement.LabelGPUManufacturer,
	"karpenter.k8s.aws/instance.gpu.count":        requirement.LabelGPUCount,
	"karpenter.k8s.aws/instance.gpu.memory":       requirement.LabelGPUMemory,
}

// retiredLabels says what to do instead.
var retiredLabels = map[string]string{
	"karpenter.k8s.aws/instance-pods":   "require " + requirement.LabelInstanceCPU + " or " + requirement.LabelInstanceSize + ", or set the kubelet's maxPods",
	"karpenter.k8s.aws/instance-ami-id": "select the image in the class",
}

var renamedAnnotations = []string{"karpenter.sh/do-not-consolidate", "karpenter.sh/do-not-evict"}

// renameAll gives the labels and annotations of an old pool their present names.
func renameAll(i *Imported, template *manifest.NodeTemplate) {
	for n := range template.Spec.Requirements {
		r, at := &template.Spec.Requirements[n], requirementsPath.Index(n)
		r.Key = renameLabel(i, r.Key, at.Child("key"))
		if r.Key == requirement.LabelAcceleratorName && slices.Contains(r.Values, "inferentia") {
			for _, chip := range []string{"inferentia2", "trainium"} {
				if !slices.Contains(r.Values, chip) {
					r.Values = append(r.Values, chip)
				}
			}
			i.Problems.Notef(rule.RenamedLabel, at, "inferentia stood for every Neuron chip, so this now names inferentia2 and trainium too; pods that select it need the same change")
		}
	}
	labels := template.Metadata.Labels
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if name := renameLabel(i, key, nodeLabelsPath.Key(key)); name != key {
			i.move(moves{nodeLabelsPath.Key(key): nodeLabelsPath.Key(name)})
			i.Problems = append(i.Problems, replaceEntry(labels, key, name, labels[key], nodeLabelsPath)...)
		}
	}
	annotations := template.Metadata.Annotations
	for _, key := range renamedAnnotations {
		if value, ok := annotations[key]; ok {
			i.Problems.Notef(rule.RenamedAnnotation, nodeAnnotationsPath.Key(key), "this annotation is now %s, which also keeps drifted nodes from being replaced", doNotDisrupt)
			i.Problems = append(i.Problems, replaceEntry(annotations, key, doNotDisrupt, value, nodeAnnotationsPath)...)
		}
	}
}

func renameLabel(i *Imported, key string, at field.Path) string {
	if instead, ok := retiredLabels[key]; ok {
		i.refuse(rule.NoEquivalent, at, "Karpenter v1 has no label %s; %s", key, instead)
	}
	name, ok := renamedLabels[key]
	if !ok {
		return key
	}
	noteRename(i, at, key, name)
	return name
}

func noteRename(i *Imported, at field.Path, from, to string) {
	i.Problems.Notef(rule.RenamedLabel, at, "%s is now %s; pods that select the old label need the same change", from, to)
}

// replaceEntry puts key and value in the place of the entry old, in the map at a path.
func replaceEntry(entries map[string]string, old, key, value string, at field.Path) field.Problems {
	var problems field.Problems
	if other, taken := entries[key]; taken && other != value {
		problems.Errorf(rule.RenamedTwice, at.Key(old), "this means %s: %q, which is also set to %q; keep one", key, value, other)
	}
	delete(entries, old)
	entries[key] = value
	return problems
}
