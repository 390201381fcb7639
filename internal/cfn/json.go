package cfn

import (
	"encoding/json"
	"maps"
	"slices"
)

// JSONText returns a call that yields the JSON text of a value with calls in it. Each branch of an Fn::If keeps its own
// type. Any other call is taken to yield a string.
func JSONText(v any) any {
	join := func(parts ...any) any { return map[string]any{"Fn::Join": []any{"", parts}} }
	if args := typedChoice(v); args != nil {
		return map[string]any{"Fn::If": []any{args[0], JSONText(args[1]), JSONText(args[2])}}
	}
	if function, arg := asCall(v); function == "Ref" && arg == "AWS::NoValue" {
		return "null"
	} else if function != "" {
		return join(`"`, Escape(v), `"`)
	}
	var parts []any
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, ",", `"`+EscapeText(key)+`":`, JSONText(v[key]))
		}
		if parts != nil {
			return join(slices.Concat([]any{"{"}, parts[1:], []any{"}"})...)
		}
	case []any:
		for _, item := range v {
			parts = append(parts, ",", JSONText(item))
		}
		if parts != nil {
			return join(slices.Concat([]any{"["}, parts[1:], []any{"]"})...)
		}
	}
	text, _ := json.Marshal(v) // it came from JSON
	return string(text)
}

// HasTypedChoice reports whether a value has an Fn::If that can yield a number, a boolean, a list or a map.
func HasTypedChoice(v any) bool {
	if function, _ := asCall(v); function != "" {
		return typedChoice(v) != nil
	}
	switch v := v.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), HasTypedChoice)
	case []any:
		return slices.ContainsFunc(v, HasTypedChoice)
	}
	return false
}

// typedChoice returns the arguments of such an Fn::If, and nil for any other value.
func typedChoice(v any) []any {
	function, arg := asCall(v)
	args, _ := arg.([]any)
	if function != "Fn::If" || len(args) != 3 {
		return nil
	}
	for _, branch := range args[1:] {
		_, isText := branch.(string)
		if inner, _ := asCall(branch); !isText && inner == "" || typedChoice(branch) != nil {
			return args
		}
	}
	return nil
}

// LiteralBranches returns the literals that an Fn::If can yield, with nil for AWS::NoValue.
func LiteralBranches(v any) []any {
	function, arg := asCall(v)
	switch args, _ := arg.([]any); {
	case function == "Fn::If" && len(args) == 3:
		return append(LiteralBranches(args[1]), LiteralBranches(args[2])...)
	case function == "Ref" && arg == "AWS::NoValue":
		return []any{nil}
	case function != "":
		return nil
	}
	return []any{v}
}
