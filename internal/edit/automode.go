package edit

import (
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// isBuiltIn reports whether a live object is a pool or the class that EKS itself keeps, and that no source therefore has.
func isBuiltIn(document map[string]any) bool {
	return (KeyOf(document).IsAutoModeClass() || ClassOf(document).IsAutoModeClass()) &&
		values.TextAt(document, "metadata", "labels", "app.kubernetes.io/managed-by") == "eks"
}

// BuiltInClass is the class that EKS keeps for its built-in pools.
var BuiltInClass = Key{manifest.AutoModeGroup, string(manifest.KindNodeClass), manifest.BuiltInClass}

// followAutoMode adds the objects that EKS deletes because of the cluster's new settings.
func (c *Pair) followAutoMode() {
	was, is := c.Before.Resource, c.After.Resource
	if is.Resource == nil {
		return
	}
	if len(BuiltInPools(was)) > 0 && len(BuiltInPools(is)) == 0 {
		c.Deleted[BuiltInClass] = "goes with the last built-in pool"
	}
	for key, document := range c.Before.Documents {
		switch {
		case !key.IsPool() || !ClassOf(document).IsAutoModeClass() || c.Deleted[key] != "":
		case HasAutoMode(was) && !HasAutoMode(is):
			c.Deleted[key] = "loses its nodes, as the cluster turns Auto Mode off"
		case was.Resource == nil && isBuiltIn(document) && Find(key.Name, BuiltInPools(is)) == Different:
			c.Deleted[key] = "is a built-in pool that the cluster no longer turns on"
		}
	}
}

// HasAutoMode is false for the zero resource.
func HasAutoMode(cluster resource) bool {
	return cluster.Resource != nil && CompareText(cluster.Text("ComputeConfig", "Enabled"), "true") != Different
}

// BuiltInPools returns the names of the built-in pools that a cluster's resource turns on.
func BuiltInPools(cluster resource) []string {
	if !HasAutoMode(cluster) {
		return nil
	}
	names, _ := cluster.Get("ComputeConfig", "NodePools")
	return cfn.Texts(names)
}
