package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// followObject works out whether the deploy deletes an object.
func (c *Pair) followObject(key Key) {
	oldHolders, newHolders := c.Before.Holders[key], c.After.Holders[key]
	isListed := c.After.Documents[key] != nil
	if !c.HasTemplates() || len(oldHolders) == 0 {
		if !isListed && !isBuiltIn(c.Before.Documents[key]) && !c.IsExternal(key) {
			c.Deleted[key] = "is removed"
		}
		return
	}
	switch removed, fails := c.Move(key); {
	case !isListed && removed >= 0:
		c.Deleted[key] = "is removed"
	case c.LosesCluster():
		c.Deleted[key] = fmt.Sprintf("goes with its cluster, %s, which is replaced or removed", c.Before.Resource)
	case removed < 0 || len(newHolders) == 0 || len(newHolders) > len(oldHolders):
	case fails < 0 || oldHolders[removed].Stack.Top().Name != newHolders[fails].Stack.Top().Name:
		c.Deleted[key] = fmt.Sprintf("is deleted along with its old resource, %s", oldHolders[removed])
	}
}

// LosesCluster reports whether the deploy replaces or removes the cluster itself.
func (c *Pair) LosesCluster() bool {
	owner := c.Before.Resource
	return c.HasTemplates() && owner.Resource != nil && c.After.Resource.Resource == nil && c.Before.Templates.IsDeleted(owner)
}

// Move returns the index of an old holder of the object that is removed, and of a new one whose creation fails
// because the object exists. Each is -1 if there is none. Both sides must be templates.
func (c *Pair) Move(key Key) (removed, fails int) {
	removed = slices.IndexFunc(c.Before.Holders[key], c.Before.Templates.IsRemoved)
	// A resource that is updated applies its objects. One that is created fails on an existing one, unless it overwrites.
	fails = slices.IndexFunc(c.After.Holders[key], func(r resource) bool {
		_, existed := c.After.Templates.Counterpart(r)
		return !existed && !strings.EqualFold(r.Text("Overwrite"), "true")
	})
	return removed, fails
}

// IsExternal reports whether the object is a class that the user has said is managed outside the sources.
func (c *Pair) IsExternal(key Key) bool {
	isNamed := func(side *Cluster) bool { return side.Snapshot.Sources() != nil && side.Snapshot.IsExternal(key.Name) }
	return (key.IsEC2NodeClass() || key.IsAutoModeClass()) && (isNamed(c.Before) || isNamed(c.After))
}

// WrittenAs returns the key under which the user wrote an object. A pool of v1beta1 may have a copy of its class.
func (c *Pair) WrittenAs(key Key) Key {
	for _, side := range []*Cluster{c.After, c.Before} {
		if entry := side.Snapshot.Set.Find(manifest.Kind(key.Kind), key.Name); entry != nil && entry.Base != nil {
			return Key{key.Group, key.Kind, entry.Base.Name()}
		}
	}
	return key
}
