package change

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

type resource = assembly.Resource

// templates are the stacks of one side. They resolve values so that equal text on both sides is an equal value.
type templates struct {
	*assembly.App
	// other is the other side, or nil if that has no templates.
	other  *templates
	isNew  bool
	byID   map[string]resource
	byType map[string][]resource
	// renewals has what renewal has worked out.
	renewals map[resource]likeness
}

func newTemplates(app *assembly.App) *templates {
	if app == nil || len(app.Stacks) == 0 {
		return nil
	}
	t := &templates{App: app, byID: map[string]resource{}, byType: map[string][]resource{}, renewals: map[resource]likeness{}}
	for _, r := range app.Resources() {
		t.byID[r.String()], t.byType[r.Type] = r, append(t.byType[r.Type], r)
	}
	return t
}

// counterpart returns the resource of the other side that has the same stack and logical id.
func (t *templates) counterpart(r resource) (resource, bool) {
	if t.other == nil {
		return resource{}, false
	}
	twin, ok := t.other.byID[r.String()]
	return twin, ok && twin.Type == r.Type
}

// get resolves a property. One that cannot be resolved counts as absent, since the deploy fails on it anyway.
func (t *templates) get(r resource, path ...string) any {
	value, _ := r.Get(path...)
	return t.marked(value)
}

func (t *templates) text(r resource, path ...string) string { return t.markedText(r.Text(path...)) }

// find returns the resource of that type which a value refers to.
func (t *templates) find(value, resourceType string) (resource, bool) {
	r, ok := t.Find(unmarked(value))
	return r, ok && r.Type == resourceType
}

// ref is what a Ref to the resource resolves to.
func (t *templates) ref(r resource) string {
	value, _ := r.Stack.Resolver().Ref(r.ID)
	return t.markedText(strings.Join(cfn.Texts(value), ""))
}

// marked returns a copy of a resolved value, with a mark in each deploy-time value that refers to a resource.
func (t *templates) marked(value any) any {
	switch value := value.(type) {
	case cfn.Placeholder:
		return t.markedText(string(value))
	case string:
		return t.markedText(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = t.marked(item)
		}
		return items
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, entry := range value {
			entries[t.markedText(key)] = t.marked(entry)
		}
		return entries
	}
	return value
}

var (
	referencePattern = regexp.MustCompile(`[\w-]+(?::[\w-]+)+`)
	// idAttribute matches the attributes that equal the resource's Ref.
	idAttribute = regexp.MustCompile(`\.(?:GroupId|SubnetId|KeyId|Id)$`)
)

func (t *templates) markedText(text string) string {
	if !token.InString(text) {
		return text
	}
	return tokenPattern.ReplaceAllStringFunc(text, func(placeholder string) string {
		parts := tokenPattern.FindStringSubmatch(placeholder)
		mark, name := "", parts[2]
		if r, ok := t.Find(tokenStart + name + "]}"); ok {
			mark = t.markFor(r)
			if isUnique(r) && r.Type != vpcType {
				name = idAttribute.ReplaceAllString(name, "")
			}
		} else if t.isNew && t.other != nil {
			// The value is a function that cannot be evaluated yet, and may have resources among its arguments.
			for _, reference := range referencePattern.FindAllString(name, -1) {
				if r, ok := t.Find(tokenStart + reference + "]}"); ok && t.renewal(r) != same {
					mark = markUpdated
				}
			}
		}
		return parts[1] + mark + name + "]}"
	})
}

func (t *templates) markFor(r resource) string {
	l := same
	if t.isNew && t.other != nil {
		l = t.renewal(r)
	}
	switch {
	case l == different && isUnique(r):
		return markNew
	case l != same:
		return markUpdated
	case isUnique(r):
		return markUnique
	}
	return ""
}

// renewal says whether a resource of the new side is the one that runs, or is made by this deploy.
func (t *templates) renewal(r resource) likeness {
	if l, known := t.renewals[r]; known {
		return l
	}
	t.renewals[r] = same // for a template with a cycle
	old, existed := t.counterpart(r)
	rules, known := replacements[r.Type]
	l := same
	switch {
	case !existed:
		l = different
	case known:
		for _, property := range slices.Concat(rules.name, rules.others) {
			path := strings.Split(property, ".")
			from, to := t.other.get(old, path...), t.get(r, path...)
			if r.Type == customClusterType && strings.Contains(property, ".bootstrap") {
				from, to = cmp.Or(old.Text(path...), "true"), cmp.Or(r.Text(path...), "true") // as the CDK's handler takes them
			}
			l = max(l, compareValues(from, to))
		}
	default:
		for _, property := range keysOf(old.Properties, r.Properties) {
			if property != "Tags" && compareValues(t.other.get(old, property), t.get(r, property)) != same {
				l = maybeSame
			}
		}
	}
	t.renewals[r] = l
	return l
}

// isRemoved reports whether a resource of the old side leaves the templates, and CloudFormation deletes it.
func (t *templates) isRemoved(r resource) bool {
	_, stays := t.counterpart(r)
	return !stays && !t.isRetained(r)
}

// isRetained reports whether a resource of the old side leaves the templates, but stays in the account.
func (t *templates) isRetained(r resource) bool {
	if _, stays := t.counterpart(r); stays {
		return false
	}
	holder := r.Stack.Holder
	return strings.HasPrefix(r.DeletionPolicy, "Retain") || holder.Resource != nil && t.isRetained(holder)
}

// isDeleted reports whether a resource of the old side is removed, or replaced and not kept.
func (t *templates) isDeleted(r resource) bool {
	if next, stays := t.counterpart(r); stays {
		return t.other.renewal(next) == different && next.UpdateReplacePolicy != "Retain"
	}
	return !t.isRetained(r)
}

// openConditions spells the conditions of a resource and of its nested stacks. It leaves out those that are known to hold.
func openConditions(r resource) (spelt string) {
	for ; r.Resource != nil; r = r.Stack.Holder {
		if r.Condition != "" {
			value, _ := r.Stack.Resolver().Resolve(map[string]any{"Fn::If": []any{r.Condition, "", ""}})
			spelt += strings.Join(cfn.Texts(value), "")
		}
	}
	return spelt
}

// roleNameOfArn matches how the CDK cuts the name of a role out of a deploy-time ARN.
var roleNameOfArn = regexp.MustCompile(`Fn::Select\(\d, Fn::Split\(/, Fn::Select\(5, Fn::Split\(:, (.*)\)\)\)\)`)

// nameOf returns one spelling for a role, a key or a parameter, whether the value is its name or its ARN.
func (t *templates) nameOf(value string) string {
	value = roleNameOfArn.ReplaceAllString(unmarked(value), "$1")
	// A slash within a deploy-time value is not one of the ARN's.
	blanked := tokenPattern.ReplaceAllStringFunc(value, func(placeholder string) string { return strings.Repeat("_", len(placeholder)) })
	name := value[strings.LastIndex(blanked, "/")+1:]
	if r, ok := t.Find(name); ok && (r.Type == roleType || r.Type == keyType) {
		return t.ref(r)
	}
	return t.markedText(name)
}
