package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

const stepsToMoveObject = "Keep its logical ID and stack. To move it, first deploy a DeletionPolicy of Retain on the old resource, " +
	"and then add the new one with Overwrite."

const stepsToSeePools = "Add the pools to both sides, to see which nodes go and how fast."

func (c *comparison) compareObjects() {
	keys := sortedKeys(c.before, c.after)
	for _, key := range keys {
		c.followObject(key)
	}
	c.followAutoMode()
	users := map[objectKey][]string{}
	for _, key := range keys {
		if !key.isPool() {
			continue
		}
		c.Pools = append(c.Pools, c.comparePool(key))
		if pool := c.running(key); pool != nil && c.deleted[key] == "" {
			class := classOf(pool)
			users[class] = append(users[class], key.name)
			// kubectl can wait for a class's nodes to be replaced, but CloudFormation gives up.
			if old := classOf(c.before.documents[key]); old != class && c.hasTemplates() {
				users[old] = append(users[old], key.name)
			}
		}
	}
	for _, key := range append(keys, builtInClass) {
		if c.deleted[key] != "" && len(users[key]) > 0 {
			c.hazard(InUse, "Keep the class. To retire it, give its pools another class, and remove it in a later deploy, when their old nodes are gone.",
				"The %s is deleted while the nodes of the NodePool %s use it. Its deletion waits for those nodes, and no new node can launch from it.",
				key, listed(users[key]))
		}
	}
	c.checkClassesWithoutPools(keys)
	if c.before.templates == nil && c.after.templates != nil && len(c.deleted) > 0 {
		c.notef("Each object that the templates lack counts as deleted, since the old side does not say which stack has it. A deploy deletes only its own.")
	}
}

// checkClassesWithoutPools reports the edits that no pool's verdict shows. Where there is no pool at all, the pools are
// surely elsewhere, so the edit is a hazard. Beside other pools, the class may be unused.
func (c *comparison) checkClassesWithoutPools(keys []objectKey) {
	isUsed := map[objectKey]bool{}
	for key, document := range c.before.documents {
		if key.isPool() {
			isUsed[classOf(document)] = true
		}
	}
	for _, key := range keys {
		if isUsed[key] || c.before.documents[key] == nil || !key.isEC2NodeClass() && !key.isAutoModeClass() {
			continue
		}
		causes := c.compareClass(key)
		if len(causes) == 0 {
			continue
		}
		const format = "No pool in the sources uses the %s. If a pool elsewhere does, this may replace its nodes: %s %s."
		worst := slices.MaxFunc(causes, func(a, b Cause) int { return slices.Index(bySeverity, a.Nodes) - slices.Index(bySeverity, b.Nodes) })
		if len(isUsed) == 0 {
			c.hazard(PoolsElsewhere, stepsToSeePools, format, key, worst.Path, worst.Detail)
		} else {
			c.notef(format, key, worst.Path, worst.Detail)
		}
	}
}

// followObject works out whether the deploy deletes an object, and reports where its resources collide.
func (c *comparison) followObject(key objectKey) {
	oldHolders, newHolders := c.before.holders[key], c.after.holders[key]
	if !c.hasTemplates() || len(oldHolders) == 0 {
		if c.after.documents[key] == nil && !isBuiltIn(c.before.documents[key]) {
			c.deleted[key] = "is removed"
		}
		if c.hasTemplates() && len(newHolders) > 1 {
			c.reportTwins(key, newHolders)
		}
		return
	}
	removed := slices.IndexFunc(oldHolders, c.before.templates.isRemoved)
	switch owner, isListed := c.before.Resource, c.after.documents[key] != nil; {
	case !isListed && removed >= 0:
		c.deleted[key] = "is removed"
		return
	case owner.Resource != nil && c.after.Resource.Resource == nil && c.before.templates.isDeleted(owner):
		c.deleted[key] = fmt.Sprintf("goes with its cluster, %s, which is replaced or removed", owner)
		return
	case !isListed:
		c.notef("The %s leaves the templates, but stays on the cluster.", key)
		return
	case len(newHolders) == 0:
		return
	}

	// A resource that is updated applies its objects. One that is created fails on an existing one, unless it overwrites.
	fails := slices.IndexFunc(newHolders, func(r resource) bool {
		_, existed := c.after.templates.counterpart(r)
		return !existed && !strings.EqualFold(r.Text("Overwrite"), "true")
	})
	switch {
	case len(newHolders) > max(1, len(oldHolders)):
		c.reportTwins(key, newHolders)
	case removed >= 0 && fails >= 0 && oldHolders[removed].Stack.Top().Name == newHolders[fails].Stack.Top().Name:
		c.hazard(Collision, stepsToMoveObject, "The %s moves from %s to %s. CloudFormation creates the new resource first, which fails because the object exists.",
			key, oldHolders[removed], newHolders[fails])
	case removed >= 0:
		c.deleted[key] = fmt.Sprintf("is deleted along with its old resource, %s", oldHolders[removed])
		c.hazard(Collision, stepsToMoveObject, "The %s moves from %s to %s. Deleting the old resource deletes the object, although the new one has it too.",
			key, oldHolders[removed], newHolders[0])
	case fails >= 0:
		c.hazard(Collision, "Give the new resource Overwrite, so that it takes the object over.",
			"The %s moves from %s to %s, whose creation fails because the object stays on the cluster.", key, oldHolders[0], newHolders[fails])
	}
}

func (c *comparison) reportTwins(key objectKey, holders []resource) {
	c.hazard(Collision, "Keep the resource that is deployed, and remove the other or give its object another name.",
		"The %s is in both %s and %s. The second fails or overwrites the first, and deleting either deletes the object.", key, holders[0], holders[1])
}

// checkImmutable follows the rules of the NodePool CRD that compare with the stored object.
func (c *comparison) checkImmutable(key objectKey, before, after map[string]any) {
	const steps = "Add a pool with another name, and remove the old one in a later deploy, when its pods have moved."
	mode := func(pool map[string]any) string {
		if values.Get(pool, "spec", "replicas") != nil {
			return "static"
		}
		return "dynamic"
	}
	if mode(before) != mode(after) {
		c.hazard(Immutable, steps, "The %s changes from %s to %s, which the API server refuses: spec.replicas cannot be added or removed.",
			key, mode(before), mode(after))
	}
	if old, next := classOf(before), classOf(after); old.group != next.group || old.kind != next.kind {
		c.hazard(Immutable, steps, "The %s changes its kind of class from %s to %s, which the API server refuses.", key, old.kind, next.kind)
	}
}

// checkServiceTokens reports once for each pair of handlers, since one handler serves all of a stack's objects.
func (c *comparison) checkServiceTokens() {
	var resources []resource
	for _, chart := range c.before.Charts {
		resources = append(resources, chart.Resource)
	}
	for _, object := range c.before.Objects {
		resources = append(resources, object.Resource)
	}
	reported := map[[2]string]bool{}
	for _, old := range resources {
		next, stays := c.before.templates.counterpart(old)
		if !stays {
			continue
		}
		from, to := c.before.templates.text(old, "ServiceToken"), c.after.templates.text(next, "ServiceToken")
		if !mayChange(from, to) || reported[[2]string{from, to}] {
			continue
		}
		reported[[2]string{from, to}] = true
		c.hazard(ServiceToken, "Keep the kubectl provider's logical ID, which the CDK derives from the path of the cluster's construct. "+
			"To change it, first deploy a DeletionPolicy of Retain on the charts and manifests, then deploy without them, and then add them again with Overwrite.",
			"The service token of %s, and of every resource with the same handler, %s from %s to %s. CloudFormation refuses a new service token.",
			next, hedged(compareText(from, to), "changes", "may change"), from, to)
	}
}

// hedged chooses words by whether the likeness is sure.
func hedged(l likeness, sure, unsure string) string {
	if l == maybeSame {
		return unsure
	}
	return sure
}
