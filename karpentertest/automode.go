package karpentertest

import (
	"maps"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// AutoModeNodeClass returns EKS Auto Mode's NodeClass of that name. Its pools are among [Template.NodePools].
func (k *Template) AutoModeNodeClass(name string) Object {
	k.t.Helper()
	return pick(k.t, string(manifest.KindNodeClass), name, k.AutoModeNodeClasses())
}

// AutoModeNodeClasses returns every NodeClass of EKS Auto Mode, by name. EKS's built-in class is not among them.
func (k *Template) AutoModeNodeClasses() map[string]Object {
	k.t.Helper()
	return maps.Clone(k.only().objects[manifest.KindNodeClass])
}
