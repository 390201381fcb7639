package cfn

import (
	"maps"
	"slices"
	"strings"
)

// Splice is text that can become part of a value's result as it is.
type Splice struct {
	Text string
	// Parameter or Mapping names where the text comes from. Both are "" for literal text.
	Parameter, Mapping string
}

// Sources are the parts of a template that supply text.
type Sources interface {
	// Default is "" for all but a parameter that has a default.
	Default(name string) string
	// Mapping is nil for an unknown name.
	Mapping(name string) map[string]map[string]any
}

// Splices lists what the template tells of a value's text, in every branch. It leaves out text that a function only
// consumes, such as a key or what Fn::Base64 encodes.
func Splices(v any, from Sources) (found []Splice) {
	function, arg := asCall(v)
	args, _ := arg.([]any)
	switch {
	case function == "Ref":
		name, _ := arg.(string)
		return []Splice{{Text: from.Default(name), Parameter: name}}
	case function == "Fn::Join":
		return Splices(arg, from)
	case (function == "Fn::If" || function == "Fn::Select") && len(args) > 0:
		return Splices(args[1:], from)
	case function == "Fn::Sub":
		return subSplices(arg, from)
	case function == "Fn::FindInMap" && len(args) >= 3:
		return append(mappingSplices(args, from), Splices(args[3:], from)...)
	case function == "Fn::Split" && len(args) == 2:
		delimiter, _ := args[0].(string)
		for _, splice := range Splices(args[1], from) {
			splice.Text = strings.ReplaceAll(splice.Text, delimiter, "")
			found = append(found, splice)
		}
		return found
	case function != "":
		return nil
	}
	switch v := v.(type) {
	case string:
		return []Splice{{Text: v}}
	case []any:
		for _, item := range v {
			found = append(found, Splices(item, from)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			found = append(found, Splices([]any{key, v[key]}, from)...)
		}
	}
	return found
}

func subSplices(arg any, from Sources) []Splice {
	format, variables, _ := subArgs(arg)
	parts := []any{format}
	for _, match := range subVariable.FindAllStringSubmatch(format, -1) {
		if value, given := variables[match[1]]; given {
			parts = append(parts, value)
		} else {
			parts = append(parts, map[string]any{"Ref": match[1]})
		}
	}
	return Splices(parts, from)
}

func mappingSplices(args []any, from Sources) (found []Splice) {
	name, _ := args[0].(string)
	for _, entries := range selectable(from.Mapping(name), args[1]) {
		for _, splice := range Splices(selectable(entries, args[2]), from) {
			found = append(found, Splice{Text: splice.Text, Mapping: name})
		}
	}
	return found
}

// selectable returns the value of a literal key, and all values for a key that only a deploy knows.
func selectable[V any](entries map[string]V, key any) (found []V) {
	literal, isLiteral := key.(string)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if !isLiteral || name == literal {
			found = append(found, entries[name])
		}
	}
	return found
}
