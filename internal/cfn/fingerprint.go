package cfn

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Fingerprint spells an expression as text that goes into logical ids, and so may never change. Ways of writing an
// expression that mean the same have one spelling, so that a CDK which chooses another way changes no id.
func Fingerprint(expression any) string {
	switch v := simplest(expression).(type) {
	case nil:
		return "<nil>"
	case string:
		return v
	case bool:
		return strconv.FormatBool(v)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case []any:
		parts := make([]string, len(v))
		for i, element := range v {
			parts[i] = Fingerprint(element)
		}
		return "[" + strings.Join(parts, " ") + "]"
	case map[string]any:
		var parts []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+":"+Fingerprint(v[key]))
		}
		return "map[" + strings.Join(parts, " ") + "]"
	}
	panic(fmt.Errorf("cdkkarpenter: this version of the CDK resolved a role's ARN to a %T, from which no lasting logical id can be made", expression))
}

// simplest writes a join with no nested join of the same separator, and no two texts side by side.
func simplest(expression any) any {
	separator, parts, ok := joinOf(expression)
	if !ok {
		return expression
	}
	var flat []any
	for _, part := range parts {
		pieces := []any{simplest(part)}
		if inner, nested, ok := joinOf(pieces[0]); ok && inner == separator && len(nested) > 0 {
			pieces = nested
		}
		for _, piece := range pieces {
			if text, isText := piece.(string); isText && len(flat) > 0 {
				if before, isText := flat[len(flat)-1].(string); isText {
					flat[len(flat)-1] = before + separator + text
					continue
				}
			}
			flat = append(flat, piece)
		}
	}
	if len(flat) == 1 {
		return flat[0]
	}
	return map[string]any{"Fn::Join": []any{separator, flat}}
}

func joinOf(expression any) (separator string, parts []any, ok bool) {
	function, _ := expression.(map[string]any)
	arguments, _ := function["Fn::Join"].([]any)
	if len(arguments) != 2 {
		return "", nil, false
	}
	separator, isText := arguments[0].(string)
	parts, isList := arguments[1].([]any)
	return separator, parts, isText && isList
}
