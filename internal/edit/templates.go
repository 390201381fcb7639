package edit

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

// Templates are the stacks of one side. They resolve values so that equal text on both sides is an equal value.
type Templates struct {
	*assembly.App
	// Other is the other side, or nil if that has no templates.
	Other  *Templates
	isNew  bool
	byID   map[string]resource
	ByType map[string][]resource
	// renewals keeps the results of Renewal.
	renewals map[resource]Likeness
}

func newTemplates(app *assembly.App) *Templates {
	if app == nil || len(app.Stacks) == 0 {
		return nil
	}
	t := &Templates{App: app, byID: map[string]resource{}, ByType: map[string][]resource{}, renewals: map[resource]Likeness{}}
	for _, r := range app.Resources() {
		t.byID[r.String()], t.ByType[r.Type] = r, append(t.ByType[r.Type], r)
	}
	return t
}

// Counterpart returns the resource of the other side that has the same stack and logical id.
func (t *Templates) Counterpart(r resource) (resource, bool) {
	if t.Other == nil {
		return resource{}, false
	}
	twin, ok := t.Other.byID[r.String()]
	return twin, ok && twin.Type == r.Type
}

// Get resolves a property. One that cannot be resolved counts as absent, since the deploy fails on it anyway.
func (t *Templates) Get(r resource, path ...string) any {
	value, _ := r.Get(path...)
	return t.marked(value)
}

// Text is Get for text.
func (t *Templates) Text(r resource, path ...string) string { return t.MarkedText(r.Text(path...)) }

// FindOfType returns the resource of that type which a value refers to.
func (t *Templates) FindOfType(value, resourceType string) (resource, bool) {
	r, ok := t.Find(Unmarked(value))
	return r, ok && r.Type == resourceType
}

// Ref is what a Ref to the resource resolves to.
func (t *Templates) Ref(r resource) string {
	value, _ := r.Stack.Resolver().Ref(r.ID)
	return t.MarkedText(strings.Join(cfn.Texts(value), ""))
}

// marked returns a copy of a resolved value, with a mark in each deploy-time value that refers to a resource.
func (t *Templates) marked(value any) any {
	switch value := value.(type) {
	case cfn.Placeholder:
		return t.MarkedText(string(value))
	case string:
		return t.MarkedText(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = t.marked(item)
		}
		return items
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, entry := range value {
			entries[t.MarkedText(key)] = t.marked(entry)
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

// MarkedText puts a mark in each deploy-time value that refers to a resource.
func (t *Templates) MarkedText(text string) string {
	if !token.InString(text) {
		return text
	}
	return token.Rename(text, func(name string) string {
		mark := ""
		if r, ok := t.Find(token.Named(name)); ok {
			mark = t.markFor(r)
			if isUnique(r) && r.Type != VPCType {
				name = idAttribute.ReplaceAllString(name, "")
			}
		} else if t.isNew && t.Other != nil {
			// The value is a function that cannot be evaluated yet, and may have resources among its arguments.
			for _, reference := range referencePattern.FindAllString(name, -1) {
				if r, ok := t.Find(token.Named(reference)); ok && t.Renewal(r) != Same {
					mark = markUpdated
				}
			}
		}
		return mark + name
	})
}

func (t *Templates) markFor(r resource) string {
	l := Same
	if t.isNew && t.Other != nil {
		l = t.Renewal(r)
	}
	switch {
	case l == Different && isUnique(r):
		return markNew
	case l != Same:
		return markUpdated
	case isUnique(r):
		return markUnique
	}
	return ""
}

// Renewal says whether a resource of the new side is the one that runs, or is made by this deploy.
func (t *Templates) Renewal(r resource) Likeness {
	if l, known := t.renewals[r]; known {
		return l
	}
	t.renewals[r] = Same // for a template with a cycle
	old, existed := t.Counterpart(r)
	rules, known := Replacements[r.Type]
	l := Same
	switch {
	case !existed:
		l = Different
	case known:
		for _, property := range slices.Concat(rules.Name, rules.others) {
			path := strings.Split(property, ".")
			from, to := t.Other.Get(old, path...), t.Get(r, path...)
			if r.Type == CustomClusterType && strings.Contains(property, ".bootstrap") {
				from, to = cmp.Or(old.Text(path...), "true"), cmp.Or(r.Text(path...), "true") // as the CDK's handler takes them
			}
			l = max(l, CompareValues(from, to))
		}
	default:
		for _, property := range KeysOf(old.Properties, r.Properties) {
			if property != "Tags" && CompareValues(t.Other.Get(old, property), t.Get(r, property)) != Same {
				l = MaybeSame
			}
		}
	}
	t.renewals[r] = l
	return l
}

// IsRemoved reports whether a resource of the old side leaves the templates, and CloudFormation deletes it.
func (t *Templates) IsRemoved(r resource) bool {
	_, stays := t.Counterpart(r)
	return !stays && !t.IsRetained(r)
}

// IsRetained reports whether a resource of the old side leaves the templates, but stays in the account.
func (t *Templates) IsRetained(r resource) bool {
	if _, stays := t.Counterpart(r); stays {
		return false
	}
	holder := r.Stack.Holder
	return strings.HasPrefix(r.DeletionPolicy, "Retain") || holder.Resource != nil && t.IsRetained(holder)
}

// IsDeleted reports whether a resource of the old side is removed, or replaced and not kept.
func (t *Templates) IsDeleted(r resource) bool {
	if next, stays := t.Counterpart(r); stays {
		return t.Other.Renewal(next) == Different && next.UpdateReplacePolicy != "Retain"
	}
	return !t.IsRetained(r)
}

// OpenConditions spells the conditions of a resource and of its nested stacks. It leaves out those that are known to hold.
func OpenConditions(r resource) (spelt string) {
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

// NameOf returns one spelling for a role, a key or a parameter, whether the value is its name or its ARN.
func (t *Templates) NameOf(value string) string {
	value = roleNameOfArn.ReplaceAllString(Unmarked(value), "$1")
	// A slash within a deploy-time value is not one of the ARN's.
	blanked := token.Replace(value, func(placeholder string) string { return strings.Repeat("_", len(placeholder)) })
	name := value[strings.LastIndex(blanked, "/")+1:]
	if r, ok := t.Find(name); ok && (r.Type == RoleType || r.Type == KeyType) {
		return t.Ref(r)
	}
	return t.MarkedText(name)
}
