package change

import (
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

func (k objectKey) isAutoModeClass() bool {
	return k.group == manifest.AutoModeGroup && k.kind == string(manifest.KindNodeClass)
}

// isBuiltIn reports whether a live object is a pool or the class that EKS itself keeps, and that no source therefore has.
func isBuiltIn(document map[string]any) bool {
	return (keyOf(document).isAutoModeClass() || classOf(document).isAutoModeClass()) &&
		textAt(document, "metadata", "labels", "app.kubernetes.io/managed-by") == "eks"
}

var builtInClass = objectKey{manifest.AutoModeGroup, string(manifest.KindNodeClass), "default"}

// followAutoMode adds the objects that EKS deletes because of the cluster's new settings.
func (c *comparison) followAutoMode() {
	was, is := c.before.Resource, c.after.Resource
	if is.Resource == nil {
		return
	}
	if len(builtInPools(was)) > 0 && len(builtInPools(is)) == 0 {
		c.deleted[builtInClass] = "goes with the last built-in pool"
	}
	for key, document := range c.before.documents {
		switch {
		case !key.isPool() || !classOf(document).isAutoModeClass() || c.deleted[key] != "":
		case hasAutoMode(was) && !hasAutoMode(is):
			c.deleted[key] = "loses its nodes, as the cluster turns Auto Mode off"
		case was.Resource == nil && isBuiltIn(document) && find(key.name, builtInPools(is)) == different:
			c.deleted[key] = "is a built-in pool that the cluster no longer turns on"
		}
	}
}

// labelKey is the well-known label that a key of the pool's stands for, or else the key itself.
func labelKey(pool map[string]any, key string) string {
	if classOf(pool).isAutoModeClass() {
		key, _ = requirement.FromAutoMode(key)
	}
	return requirement.Canonical(key)
}

// inPoolsLabels undoes labelKey in the words of the causes.
func inPoolsLabels(pool map[string]any, causes []Cause) []Cause {
	for i := 0; i < len(causes) && classOf(pool).isAutoModeClass(); i++ {
		causes[i].Detail = strings.ReplaceAll(causes[i].Detail, manifest.AWSGroup+"/", manifest.AutoModeGroup+"/")
	}
	return causes
}

// autoModeClassCauses gives no verdict on an edit, since AWS does not publish which fields it hashes.
func (c *comparison) autoModeClassCauses(key objectKey, before, after map[string]any) []Cause {
	// Roles are compared by name, so that a new way to spell the same one is no change.
	from, to := textAt(before, "spec", "role"), textAt(after, "spec", "role")
	if c.hasTemplates() {
		from, to = c.before.templates.nameOf(from), c.after.templates.nameOf(to)
	}
	if from != "" && to != "" && compareText(from, to) == different {
		c.hazard(Immutable, "Add a class with another name and the new role, move the pools to it, and remove the old class in a later deploy.",
			"The role of the %s changes from %s to %s, which the published schema refuses.", key, from, to)
	}
	causes := differences("spec", withAutoModeDefaults(before), withAutoModeDefaults(after))
	for i := range causes {
		causes[i].Nodes = Unknown
		causes[i].Detail += ", and AWS does not publish which changes to a class replace Auto Mode's nodes"
	}
	return causes
}

// withAutoModeDefaults returns a NodeClass's spec as the API server stores it, by the published schema.
func withAutoModeDefaults(class map[string]any) map[string]any {
	spec := withDefaults(withoutNulls(mapAt(class, "spec")), map[string]any{
		"snatPolicy": "Random", "networkPolicy": "DefaultAllow", "networkPolicyEventLogs": "Disabled",
	})
	spec["ephemeralStorage"] = withDefaults(mapAt(spec, "ephemeralStorage"), map[string]any{"size": "80Gi", "iops": 3000.0, "throughput": 125.0})
	return spec
}

// autoModeUpgradeCauses follows AWS's guide: once the control plane has a new version, Auto Mode replaces the nodes.
func (c *comparison) autoModeUpgradeCauses() []Cause {
	from, to := c.before.Kubernetes, c.after.Kubernetes
	if from == "" || to == "" || from == to {
		return nil
	}
	nodes := All
	if compareText(from, to) == maybeSame {
		nodes = Unknown
	}
	return []Cause{{"cluster " + c.name, "version", nodes, describeEdit(from, to) + ", and Auto Mode replaces its nodes to follow it"}}
}

// launchedByAutoMode leaves out the described types that Auto Mode never launches.
func launchedByAutoMode(types []instanceType) []instanceType {
	return slices.DeleteFunc(types, func(t instanceType) bool { return t.isDescribed && !t.AutoModeMayLaunch() })
}
