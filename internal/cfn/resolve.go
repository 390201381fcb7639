package cfn

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Resolver evaluates intrinsic functions. Its lookups supply what the template cannot; using a nil one is an error.
type Resolver struct {
	Template *Template
	// Ref looks up a resource, a parameter, or a pseudo parameter other than AWS::NoValue.
	Ref         func(name string) (any, error)
	GetAtt      func(id, attribute string) (any, error)
	ImportValue func(name string) (any, error)
	// Other evaluates, from resolved arguments, the functions that this package cannot, such as Fn::GetAZs.
	Other func(function string, args []any) (any, error)
	// Unknown gives the result of a function that has a Placeholder among its arguments. If it is nil, the result
	// reads like ${Fn::Select(0, ${Zones})}.
	Unknown func(function string, args []any) any
}

// These limits are far above what CloudFormation takes. They stop a template whose functions multiply.
const (
	maxSteps = 2_000_000
	maxText  = 16 << 20
)

// Placeholder is text that stands, wholly or in part, for what is only known at deploy time.
// A function of a Placeholder is a Placeholder.
type Placeholder string

// Placeholders returns a resolver that needs no deployment. What the template does not say becomes a Placeholder
// such as ${Queue.Arn}, ${AWS::Region} or ${Fn::ImportValue(name)}, with no quote or backslash of its own.
func Placeholders(t *Template) Resolver {
	return Resolver{
		Template:    t,
		Ref:         func(name string) (any, error) { return Placeholder("${" + name + "}"), nil },
		GetAtt:      func(id, attribute string) (any, error) { return Placeholder("${" + id + "." + attribute + "}"), nil },
		ImportValue: func(name string) (any, error) { return placeholderFor("Fn::ImportValue", name), nil },
		Other:       func(function string, args []any) (any, error) { return placeholderFor(function, args...), nil },
	}
}

func placeholderFor(function string, args ...any) Placeholder {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = strings.Map(func(r rune) rune {
			if r == '"' || r == '\\' || r < ' ' {
				return '?'
			}
			return r
		}, fmt.Sprint(arg))
	}
	return Placeholder("${" + function + "(" + strings.Join(words, ", ") + ")}")
}

// Resolve returns a copy of v with every function evaluated. AWS::NoValue is nil, and is left out of maps and lists.
func (r Resolver) Resolve(v any) (any, error) {
	return r.start().value(v)
}

// Properties returns the resolved properties of a resource.
func (r Resolver) Properties(resource *Resource) (map[string]any, error) {
	properties, err := r.start().entries(resource.Properties)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", resource.ID, err)
	}
	return properties, nil
}

// Exists reports whether a resource has no condition, or one that holds.
func (r Resolver) Exists(resource *Resource) (bool, error) {
	if resource.Condition == "" {
		return true, nil
	}
	holds, err := r.start().condition(resource.Condition)
	if _, unknown := holds.(Placeholder); unknown {
		return false, fmt.Errorf("%s: condition %s is only known at deploy time", resource.ID, resource.Condition)
	}
	return holds == true, err
}

type evaluation struct {
	Resolver
	// conditions are those being evaluated, outermost first.
	conditions []string
	steps      *int
}

func (r Resolver) start() *evaluation { return &evaluation{Resolver: r, steps: new(int)} }

func (e *evaluation) unknown(function string, args ...any) any {
	if e.Unknown == nil {
		return placeholderFor(function, args...)
	}
	return e.Unknown(function, args)
}

// asCall returns the function that v calls and its argument, or "" if v is not a call.
func asCall(v any) (function string, arg any) {
	if m, ok := v.(map[string]any); ok && len(m) == 1 {
		for name, arg := range m {
			if name == "Ref" || strings.HasPrefix(name, "Fn::") {
				return name, arg
			}
		}
	}
	return "", nil
}

func (e *evaluation) value(v any) (any, error) {
	if *e.steps++; *e.steps > maxSteps {
		return nil, fmt.Errorf("the value takes more than %d steps to work out", maxSteps)
	}
	if function, arg := asCall(v); function != "" {
		result, err := e.call(function, arg)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", function, err)
		}
		return result, nil
	}
	switch v := v.(type) {
	case map[string]any:
		if name, ok := v["Condition"].(string); ok && len(v) == 1 && len(e.conditions) > 0 {
			return e.condition(name)
		}
		return e.entries(v)
	case []any:
		items := make([]any, 0, len(v))
		for _, item := range v {
			resolved, err := e.value(item)
			if err != nil {
				return nil, err
			}
			if resolved != nil || item == nil {
				items = append(items, resolved)
			}
		}
		return items, nil
	}
	return v, nil
}

func (e *evaluation) entries(m map[string]any) (map[string]any, error) {
	entries := make(map[string]any, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		resolved, err := e.value(m[key])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		if resolved != nil || m[key] == nil {
			entries[key] = resolved
		}
	}
	return entries, nil
}

// condition returns true, false or a Placeholder.
func (e *evaluation) condition(name string) (any, error) {
	definition, ok := e.Template.Conditions[name]
	if !ok {
		return nil, fmt.Errorf("the template has no condition %s", name)
	}
	if slices.Contains(e.conditions, name) {
		return nil, fmt.Errorf("condition %s depends on itself", name)
	}
	holds, err := (&evaluation{e.Resolver, append(slices.Clone(e.conditions), name), e.steps}).value(definition)
	switch holds.(type) {
	case bool, Placeholder:
	default:
		if err == nil {
			err = fmt.Errorf("condition %s is %v, want true or false", name, holds)
		}
	}
	return holds, err
}
