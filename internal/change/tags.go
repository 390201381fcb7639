package change

import (
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// tag is one that the templates put on a subnet or a security group.
type tag struct {
	// by is the subnet or the group itself, or the custom resource that tags subnets.
	by             resource
	on, key, value string
}

// groupNameKey makes a tag of a security group's name, since a class can select by either. No real tag has this key.
const groupNameKey = ""

func (t *templates) tags() (all []tag) {
	for _, r := range slices.Concat(t.byType[subnetType], t.byType[securityGroupType]) {
		for _, given := range mapsAt(map[string]any{"Tags": t.get(r, "Tags")}, "Tags") {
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

func (t tag) isOnSubnet() bool { return t.by.Type != securityGroupType }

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
				if t.isOnSubnet() == (selector == subnetTerms) && keysMatch && (value == "*" || compareValues(value, t.value) != different) {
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
