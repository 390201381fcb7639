package migrate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// The paths of v1 that more than one conversion names.
const (
	namePath            field.Path = "metadata.name"
	requirementsPath    field.Path = "spec.template.spec.requirements"
	nodeLabelsPath      field.Path = "spec.template.metadata.labels"
	nodeAnnotationsPath field.Path = "spec.template.metadata.annotations"
	taintsPath          field.Path = "spec.template.spec.taints"
	classRefPath        field.Path = "spec.template.spec.nodeClassRef"
	expireAfterPath     field.Path = "spec.template.spec.expireAfter"
	disruptionPath      field.Path = "spec.disruption"
	kubeletPath         field.Path = "spec.kubelet"
	subnetsPath         field.Path = "spec.subnetSelectorTerms"
	securityGroupsPath  field.Path = "spec.securityGroupSelectorTerms"
	metadataOptionsPath field.Path = "spec.metadataOptions"
)

// kubeletAnnotation is where Karpenter 1.0 kept the kubelet settings of a pool that it had converted from v1beta1.
const kubeletAnnotation = "compatibility.karpenter.sh/v1beta1-kubelet-conversion"

func (r *reader) nodePoolV1(d *document.Document) {
	i, meta, spec := open[manifest.NodePoolSpec](d)
	pool := &manifest.NodePool{Metadata: meta, Spec: spec}
	if text, ok := meta.Annotations[kubeletAnnotation]; ok && r.options.Plain != nil {
		i.Problems.Warnf(rule.IgnoredSetting, field.Path("metadata.annotations").Key(kubeletAnnotation),
			"Karpenter has not read this annotation since 1.0; move the settings to the EC2NodeClass's spec.kubelet")
	} else if ok {
		delete(meta.Annotations, kubeletAnnotation)
		at := field.Path("metadata.annotations").Key(kubeletAnnotation)
		var kubelet *manifest.Kubelet
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&kubelet); err != nil {
			i.refuse(rule.KubeletAnnotation, at, "want kubelet settings as JSON (%.200v); move them to the EC2NodeClass's spec.kubelet", err)
		} else {
			r.splitClass(&i, pool, kubelet, at)
			if r.options.Adopt && !isEmpty(kubelet) {
				i.Problems.Warnf(rule.Adopt, at, "these settings move to a new class, which replaces the pool's nodes; "+
					"Karpenter has not read this annotation since 1.0, so remove it to adopt what runs")
			}
		}
	}
	r.add(i, pool)
}

// noImage is the id of no image at all.
const noImage = "ami-placeholder"

func (r *reader) nodeClassV1(d *document.Document) {
	further := furtherKubelet{}
	further.watch(d)
	i, meta, spec := open[manifest.EC2NodeClassSpec](d)
	if len(further) > 0 {
		i.FurtherKubelet = further
	}
	if slices.ContainsFunc(spec.AMISelectorTerms, func(t manifest.AMITerm) bool { return t.ID == noImage }) {
		i.refuse(rule.FamilyNeedsImages, imagesPath, "got %s, which Karpenter 1.0 wrote for an Ubuntu class that selected no image; "+
			"select the images by id, name or tags, or use AL2023", noImage)
	}
	r.addClass(i, meta, spec)
}

func (r *reader) nodeOverlay(d *document.Document) {
	i, meta, spec := open[manifest.NodeOverlaySpec](d)
	r.add(i, &manifest.NodeOverlay{Metadata: meta, Spec: spec})
}

func (r *reader) capacityBuffer(d *document.Document) {
	i, meta, spec := open[manifest.CapacityBufferSpec](d)
	r.add(i, &manifest.CapacityBuffer{Metadata: meta, Spec: spec})
}

func (r *reader) addClass(i Imported, meta manifest.Metadata, spec manifest.EC2NodeClassSpec) {
	if !r.options.Adopt {
		i.Problems = append(i.Problems, bind(&spec, r.options.clusterNames())...)
	}
	r.add(i, &manifest.EC2NodeClass{Metadata: meta, Spec: spec})
}

func (r *reader) add(i Imported, object manifest.Object) {
	i.Object = object
	r.result.Objects = append(r.result.Objects, i)
}
