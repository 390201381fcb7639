package change

import (
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// tag is one that the templates put on a subnet, a security group or a capacity reservation.
type tag struct {
	// by is the tagged resource itself, or the custom resource that tags subnets.
	by             resource
	on, key, value string
}

// groupNameKey makes a tag of a security group's name, since a class can select by either. No real tag has this key.
const groupNameKey = ""

func (t *templates) tags() (all []tag) {
	for _, r := range slices.Concat(t.byType[subnetType], t.byType[securityGroupType], t.byType[reservationType]) {
		properties := map[string]any{"Tags": t.get(r, "Tags"), "TagSpecifications": t.get(r, "TagSpecifications")}
		tags := mapsAt(properties, "Tags")
		for _, specification := range mapsAt(properties, "TagSpecifications") {
			tags = append(tags, mapsAt(specification, "Tags")...)
		}
		for _, given := range tags {
			all = append(all, tag{r, t.ref(r), textAt(given, "Key"), textAt(given, "Value")})
		}
		if name := t.text(r, "GroupName"); name != "" {
			all = append(all, tag{r, t.ref(r), groupNameKey, name})
		}
	}
	for _, r := range t.byType[subnetTagsType] {
		for _, id := range cfn.Texts(t.get(r, "SubnetIds")) {
			all = append(all, tag{r, id, t.text(r, "Key"), t.text(r, "Value")})
		}
	}
	return all
}

// selectorOf has the selector that finds what a resource of each type tags.
var selectorOf = map[string]string{
	subnetType: subnetTerms, subnetTagsType: subnetTerms, securityGroupType: securityGroupTerms, reservationType: reservationTerms,
}

func (t tag) isOnSubnet() bool { return selectorOf[t.by.Type] == subnetTerms }

// isLike reports whether two tags may have the same key and value.
func (t tag) isLike(other tag) bool {
	return compareText(t.key, other.key) != different && compareText(t.value, other.value) != different
}

// checkSubnetTags is for the tags by which classes that are applied from elsewhere find subnets.
func (c *comparison) checkSubnetTags() {
	old := c.before.templates
	if !c.controllerStays() {
		return
	}
	lost := map[[2]string][]string{}
	var order [][2]string
	for _, t := range c.oldTags {
		isTagger := t.by.Type == subnetTagsType
		if !isTagger && (!t.isOnSubnet() || !strings.HasPrefix(t.key, "karpenter.sh/discovery") || old.isDeleted(t.by)) || old.isRetained(t.by) {
			continue
		}
		twin, _ := old.counterpart(t.by)
		alike := slices.DeleteFunc(slices.Clone(c.newTags), func(next tag) bool { return !next.isOnSubnet() || !t.isLike(next) })
		heir := slices.IndexFunc(alike, func(next tag) bool { return compareText(t.on, next.on) != different })
		switch {
		case slices.ContainsFunc(alike, func(next tag) bool { return next.by == twin }):
		case heir >= 0 && isTagger:
			c.hazard(Collision, "First deploy a DeletionPolicy of Retain on the old resource.",
				"The subnet tag %s moves from %s to another resource. The clean-up of the old one then removes the tag.", t.key, t.by)
		case heir >= 0:
			c.hazard(InUse, "Keep the tag on the subnets themselves as well.",
				"The subnet tag %s moves from the subnets to %s. It is missing until that has run, and nodes of a class that selects by it may drift.", t.key, alike[heir].by)
		case len(alike) == 0: // Otherwise only this subnet is dropped.
			name := [2]string{t.key, t.value}
			if lost[name] = append(lost[name], t.on); len(lost[name]) == 1 {
				order = append(order, name)
			}
		}
	}
	for _, name := range order {
		c.hazard(InUse, "Keep the tag until no class selects by it. A DeletionPolicy of Retain on the resource that tags the subnets keeps it too.",
			"The tag %s=%s is removed from the subnets %s. A class that selects by it can then launch no node.", name[0], name[1], listed(lost[name]))
	}
}

// tagCauses is for a class that selects by tags which the templates set.
func (c *comparison) tagCauses(before, after map[string]any) (causes []Cause) {
	for _, name := range []string{subnetTerms, securityGroupTerms} {
		oldTerms, newTerms := mapsAt(before, "spec", name), mapsAt(after, "spec", name)
		was, is := selectedByTags(oldTerms, c.oldTags, name), selectedByTags(newTerms, slices.Concat(c.newTags, c.retainedTags()), name)
		oldIDs, _ := idsOf(oldTerms)
		newIDs, _ := idsOf(newTerms)
		without := func(ids, others []any) []any {
			return slices.DeleteFunc(slices.Clone(ids), func(id any) bool { return find(id, others) == same })
		}
		lost, gained := without(was, slices.Concat(is, newIDs)), without(is, slices.Concat(was, oldIDs))
		switch {
		case name == subnetTerms && len(lost) > 0:
			causes = append(causes, selectorCause(name, Some, "no longer selects "+showEach(lost)+" by tags")...)
		case name == subnetTerms:
		case len(lost) > 0:
			causes = append(causes, selectorCause(name, All, "no longer selects "+showEach(lost)+" by name or tags"+exactlyTheGroups)...)
		case len(gained) > 0:
			causes = append(causes, selectorCause(name, All, "now selects "+showEach(gained)+" by name or tags"+exactlyTheGroups)...)
		}
	}
	return causes
}

// taggedResources returns the resources of the old side that a class may select by tags or by name.
func (c *comparison) taggedResources(class map[string]any, selector string) (found []resource) {
	for _, id := range selectedByTags(mapsAt(class, "spec", selector), c.oldTags, selector) {
		if r, ok := c.before.templates.Find(unmarked(id.(string))); ok {
			found = append(found, r)
		}
	}
	return found
}

// withTaggedIDs returns a class of the new side whose selector also names by id what the templates give all the tags
// of one of its terms. A class that goes from ids to those tags is then seen to lose nothing.
func (c *comparison) withTaggedIDs(class map[string]any, selector string) map[string]any {
	if len(c.newTags) == 0 || !c.selectsOnlyByID(keyOf(class), selector) {
		return class
	}
	terms := slices.Clone(listAt(class, "spec", selector))
	for _, term := range mapsAt(class, "spec", selector) {
		wanted, matches := mapAt(term, "tags"), map[string]map[string]bool{}
		for _, t := range c.newTags {
			if value := wanted[t.key]; selectorOf[t.by.Type] == selector && len(term) == 1 && (value == "*" || value == t.value) {
				if matches[t.on] = withKey(matches[t.on], t.key); len(matches[t.on]) == len(wanted) {
					terms = append(terms, map[string]any{"id": t.on})
				}
			}
		}
	}
	if len(terms) == 0 {
		return class
	}
	return map[string]any{"spec": map[string]any{selector: terms}}
}

func (c *comparison) selectsOnlyByID(key objectKey, selector string) bool {
	_, exact := idsOf(mapsAt(c.before.documents[key], "spec", selector))
	return exact
}

func (c *comparison) retainedTags() []tag {
	return slices.DeleteFunc(slices.Clone(c.oldTags), func(t tag) bool { return !c.before.templates.isRetained(t.by) })
}

// selectedByTags returns the ids that the terms of a selector may select by those tags.
func selectedByTags(terms []map[string]any, tags []tag, selector string) (ids []any) {
	for _, term := range terms {
		wanted := mapAt(term, "tags")
		if name := textAt(term, "name"); name != "" {
			wanted = map[string]any{groupNameKey: name}
		}
		matches, isOwned := map[string]map[string]bool{}, map[string]bool{}
		for _, t := range tags {
			isOwned[t.on] = isOwned[t.on] || t.by.Type != subnetTagsType
			for key, value := range wanted {
				// Any tag may equal a deploy-time key, so only the tagger's are given the benefit of the doubt.
				keysMatch := key == t.key || t.by.Type == subnetTagsType && token.InString(key+t.key) && compareText(key, t.key) != different
				if selectorOf[t.by.Type] == selector && keysMatch && (value == "*" || compareValues(value, t.value) != different) {
					matches[t.on] = withKey(matches[t.on], key)
				}
			}
		}
		for _, id := range keysOf(matches, nil) {
			// A subnet from outside the templates may have the other tags.
			if (len(matches[id]) == len(wanted) || !isOwned[id]) && !slices.Contains(ids, any(id)) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func withKey(set map[string]bool, key string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	set[key] = true
	return set
}
