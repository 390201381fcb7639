package cfn

import (
	"encoding/json"
	"reflect"
	"strings"
)

// EscapeText returns text as it stands between the quotes of a JSON string.
func EscapeText(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return out.String()[1 : out.Len()-len("\"\n")]
}

// Escape returns a function call whose result can stand inside a JSON string. It escapes the literal text that
// reaches the result, and leaves the text that a function only consumes.
func Escape(v any) any { return escape(v, consumesText) }

// SurvivesEscaping reports whether a call keeps its meaning when all its literal text is escaped, as the CDK does.
func SurvivesEscaping(v any) bool {
	return reflect.DeepEqual(Escape(v), escape(v, func(any) bool { return false }))
}

func escape(v any, keep func(any) bool) any {
	switch typed := v.(type) {
	case string:
		return EscapeText(typed)
	case []any:
		escaped := make([]any, len(typed))
		for i, item := range typed {
			escaped[i] = escape(item, keep)
		}
		return escaped
	case map[string]any:
		if keep(v) {
			return v
		}
		escaped := make(map[string]any, len(typed))
		for key, value := range typed {
			escaped[key] = escape(value, keep)
		}
		return escaped
	}
	return v
}

// consumesText is true for Fn::Base64, and for an Fn::Split whose source has nothing to escape but its delimiter has.
func consumesText(v any) bool {
	switch function, arg := asCall(v); function {
	case "Fn::Base64":
		return true
	case "Fn::Split":
		args, _ := arg.([]any)
		return len(args) == 2 && reflect.DeepEqual(args[1], Escape(args[1]))
	}
	return false
}

// Outline is the text of a call if all that it refers to is the filler. It is "" where that cannot be told.
func Outline(v any, filler string) string {
	fill := func(string) (any, error) { return filler, nil }
	outline, _ := Resolver{
		Template: &Template{}, Ref: fill, ImportValue: fill, GetAtt: func(string, string) (any, error) { return filler, nil },
	}.Resolve(v)
	text, _ := outline.(string)
	return text
}
