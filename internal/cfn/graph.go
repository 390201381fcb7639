package cfn

import (
	"maps"
	"slices"
	"strings"
)

// Dependencies returns, sorted, the resources that a resource names in DependsOn, Ref, Fn::GetAtt or Fn::Sub.
// CloudFormation creates them before it, and deletes them after it.
func (t *Template) Dependencies(id string) []string {
	r := t.Resources[id]
	if r == nil {
		return nil
	}
	names := slices.Concat([]string(r.DependsOn), References(r.Properties))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return t.Resources[name] == nil })
}

// AllDependencies returns, sorted, all that a resource depends on, directly or not.
// The resource itself is among them only if it lies on a cycle.
func (t *Template) AllDependencies(id string) []string {
	seen := map[string]bool{}
	for queue := t.Dependencies(id); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, t.Dependencies(queue[0])...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// DependsOn reports whether id depends on other, directly or not, and so is deleted before it.
func (t *Template) DependsOn(id, other string) bool {
	return slices.Contains(t.AllDependencies(id), other)
}

// References returns, sorted, the resources, parameters and pseudo parameters that a value refers to.
func References(v any) []string {
	names := map[string]bool{}
	collect(v, names)
	return slices.Sorted(maps.Keys(names))
}

func collect(v any, names map[string]bool) {
	switch function, arg := asCall(v); function {
	case "Ref":
		if name, ok := arg.(string); ok {
			names[name] = true
		}
	case "Fn::GetAtt":
		if id, _, err := attributeArgs(arg); err == nil {
			names[id] = true
		}
	case "Fn::Sub":
		format, variables, _ := subArgs(arg)
		for _, match := range subVariable.FindAllStringSubmatch(format, -1) {
			if _, isLocal := variables[match[1]]; !isLocal && !strings.HasPrefix(match[1], "!") {
				name, _, _ := strings.Cut(match[1], ".")
				names[name] = true
			}
		}
	}
	switch v := v.(type) {
	case map[string]any:
		for _, item := range v {
			collect(item, names)
		}
	case []any:
		for _, item := range v {
			collect(item, names)
		}
	}
}
