package change

import (
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

const (
	stepsToRetire = "Keep it until those nodes are gone: let a class that has no pool go on using it, or first deploy a DeletionPolicy " +
		"and an UpdateReplacePolicy of Retain on it."
	// stepsToReplace is for what CloudFormation replaces under one logical id, which no class can keep by using it.
	stepsToReplace = "This edit replaces it. Leave it as it is and give the classes a second one, until those nodes are gone. " +
		"Or, if no other stack imports it, give it an UpdateReplacePolicy of Retain in the same deploy."
)

// needs is what running nodes rely on, each with the names of those who launched them.
type needs struct {
	resources map[resource][]string
	// roles are spelt as nameOf does.
	roles map[string][]string
}

// checkNodeNeeds reports what is deleted under running nodes. A class's old nodes outlast the deploy that changes it.
func (c *comparison) checkNodeNeeds() {
	old, n := c.before.templates, c.nodeNeeds()
	for _, r := range slices.SortedFunc(maps.Keys(n.resources), func(a, b resource) int { return strings.Compare(a.String(), b.String()) }) {
		next, stays := old.counterpart(r)
		switch users := listed(n.resources[r]); {
		case c.reported[r]:
		case old.isDeleted(r):
			steps := stepsToRetire
			if stays {
				steps = stepsToReplace
			} else if moved, ok := c.movedTo(r); ok {
				steps = "Keep it in the stack " + r.Stack.Name + "; the one in " + moved.Stack.Name + " is another."
			}
			c.hazard(InUse, steps, "The %s %s is deleted while the running nodes of %s use it.", nouns[r.Type], r, users)
		case stays && r.Type == profileType:
			from, to := old.roleIn(r), c.after.templates.roleIn(next)
			if l := compareText(from, to); l != same {
				c.hazard(InUse, "Leave the profile as it is. Give the classes the new role in a profile of its own, which replaces their nodes within their budgets.",
					"The role in the instance profile %s %s from %s to %s under the running nodes of %s, which joined the cluster as the old one.",
					r, hedged(l, "changes", "may change"), from, to, users)
			}
		}
	}
	oldAccess, newAccess := c.before.access(), c.after.access()
	for _, role := range slices.Sorted(maps.Keys(n.roles)) {
		c.checkAccess(role, listed(n.roles[role]), oldAccess, newAccess)
	}
}

// movedTo returns the resource that has the same logical id in another stack of the new side, and is new there.
func (c *comparison) movedTo(r resource) (resource, bool) {
	for _, next := range c.after.templates.byType[r.Type] {
		if _, existed := c.after.templates.counterpart(next); !existed && next.ID == r.ID {
			return next, true
		}
	}
	return resource{}, false
}

func (c *comparison) nodeNeeds() needs {
	old, n := c.before.templates, needs{map[resource][]string{}, map[string][]string{}}
	hasPools, hasClasses := map[objectKey]bool{}, false
	keys := sortedKeys(c.before)
	for _, key := range keys {
		if key.isPool() {
			hasPools[classOf(c.before.documents[key])] = true
		}
	}
	for _, key := range keys {
		if key.isPool() || len(c.before.holders[key]) == 0 || key.kind == "NodeOverlay" {
			continue
		}
		hasClasses = true
		holder := c.before.holders[key][0]
		resources, roles := c.before.needsOf(c.before.documents[key], holder)
		for _, selector := range []string{subnetTerms, securityGroupTerms} {
			resources = append(resources, c.taggedResources(c.before.documents[key], selector)...)
		}
		if c.deleted[key] != "" {
			// The deletion of a class waits for its nodes. Only a stack that is deployed earlier does not wait for that.
			resources = slices.DeleteFunc(resources, func(r resource) bool {
				return !hasPools[key] || r.Stack.Top() == holder.Stack.Top() || c.after.templates.Stack(r.Stack.Top().Name) == nil
			})
			roles = nil
		}
		n.add("the "+key.String(), resources, roles)
	}
	// Classes that are applied from elsewhere have the profile that comes with the controller.
	if chart, ok := c.before.Controller(); ok && !hasClasses && c.controllerStays() {
		for _, profile := range dependencies(chart.Resource, profileType) {
			resources, roles := c.before.needsOf(map[string]any{"spec": map[string]any{"instanceProfile": old.ref(profile)}}, profile)
			n.add("any class that is applied from elsewhere", resources, roles)
		}
	}
	return n
}

func (n needs) add(user string, resources []resource, roles []string) {
	for _, r := range resources {
		if users := n.resources[r]; len(users) == 0 || users[len(users)-1] != user {
			n.resources[r] = append(users, user)
		}
	}
	for _, role := range roles {
		n.roles[role] = append(n.roles[role], user)
	}
}

// needsOf returns the resources that a class's nodes use, and their role.
func (c *cluster) needsOf(class map[string]any, holder resource) (resources []resource, roles []string) {
	t := c.templates
	for _, value := range tokenPattern.FindAllString(jsonText(class["spec"]), -1) {
		if r, ok := t.Find(unmarked(value)); ok && slices.Contains([]string{securityGroupType, subnetType, keyType, placementGroupType}, r.Type) {
			resources = append(resources, r)
		}
	}
	role := t.nameOf(textAt(class, "spec", "role"))
	if profile, ok := t.find(textAt(class, "spec", "instanceProfile"), profileType); ok {
		resources, role = append(resources, profile), t.roleIn(profile)
	}
	if r, ok := t.find(role, roleType); ok {
		resources = append(resources, r)
	}
	if role != "" {
		return resources, []string{role}
	}
	// The profile is not the app's, so its role is any whose access the class waits for.
	for _, entry := range dependencies(holder, accessEntryType) {
		if strings.HasPrefix(entry.Text("Type"), "EC2") {
			roles = append(roles, t.nameOf(entry.Text("PrincipalArn")))
		}
	}
	return resources, roles
}

func (t *templates) roleIn(profile resource) string {
	return t.nameOf(strings.Join(cfn.Texts(t.get(profile, "Roles")), ""))
}

// dependencies returns the resources of one type that r waits for in its stack, directly or not.
func dependencies(r resource, resourceType string) (found []resource) {
	for _, id := range r.Stack.Template.AllDependencies(r.ID) {
		if other, _ := r.Stack.Resource(id); other.Type == resourceType {
			found = append(found, other)
		}
	}
	return found
}
