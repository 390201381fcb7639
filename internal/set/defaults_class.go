package set

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
)

const (
	imagesPath  field.Path = "spec.amiSelectorTerms"
	kubeletPath field.Path = "spec.kubelet"
	tagsPath    field.Path = "spec.tags"
)

func fillClass(f filling, class *manifest.EC2NodeClass, defaults manifest.EC2NodeClass) {
	own, fallback := &class.Spec, &defaults.Spec
	if f.entry.Base != nil {
		// A variant copies a class that has its defaults, and the copy no longer shows which lists were given empty.
		f.fill(kubeletPath, &own.Kubelet, fallback.Kubelet)
		return
	}
	f.fillImage(own, fallback)
	if cmp.Or(own.Family(), DefaultFamily) != cmp.Or(fallback.Family(), DefaultFamily) {
		// Each family reads user data in its own way, and has its own devices.
		fallback.UserData, fallback.BlockDeviceMappings = nil, nil
	}
	if own.PlacementGroupSelector != nil {
		fallback.PlacementGroupSelector = nil // its fields exclude each other
	}
	fallback.AMIFamily, fallback.AMISelectorTerms = "", nil
	f.fill("", class, defaults)
}

// fillImage gives the default images to a class that names none, or that names only their family.
func (f filling) fillImage(own, fallback *manifest.EC2NodeClassSpec) {
	namesOnlyFamily := f.entry.implies(migrate.ImpliedImageVersion) && own.Family() == fallback.Family() &&
		len(own.AMISelectorTerms) == 1 && strings.HasSuffix(own.AMISelectorTerms[0].Alias, "@latest")
	if namesNoImage(own) || namesOnlyFamily {
		own.AMISelectorTerms = nil
		f.fill("spec.amiFamily", &own.AMIFamily, fallback.AMIFamily)
		f.fill(imagesPath, &own.AMISelectorTerms, fallback.AMISelectorTerms)
		f.entry.implyImageVersion(f.defaults.implies(migrate.ImpliedImageVersion))
	}
}

// InheritTags gives a class the tags of its place in the app. They outrank the defaults, but not the class's own.
func (e *Entry) InheritTags(tags map[string]string) {
	var own *map[string]string
	switch class := e.Model.(type) {
	case *manifest.EC2NodeClass:
		own = &class.Spec.Tags
	case *manifest.NodeClass:
		own = &class.Spec.Tags
	default:
		return
	}
	for key, value := range tags {
		_, has := (*own)[key]
		if _, isDefault := e.filled[tagsPath.Key(key)]; has && !isDefault {
			continue
		}
		if *own == nil {
			*own = map[string]string{}
		}
		(*own)[key] = value
		e.noteFilled(tagsPath.Key(key), field.Position{Field: "the CDK tag " + strconv.Quote(key)})
	}
}
