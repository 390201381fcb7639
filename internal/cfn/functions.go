package cfn

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// signatures gives, for each function that apply evaluates, its least number of arguments and how many lead as text.
var signatures = map[string]struct{ args, texts int }{
	"Fn::ImportValue": {1, 1}, "Fn::Base64": {1, 1}, "Fn::Join": {2, 1}, "Fn::Split": {2, 2}, "Fn::Select": {2, 1},
	"Fn::FindInMap": {3, 3}, "Fn::Equals": {2, 2}, "Fn::Not": {1, 0}, "Fn::And": {1, 0}, "Fn::Or": {1, 0},
}

func (e *evaluation) call(function string, arg any) (any, error) {
	switch function {
	case "Ref":
		return e.ref(fmt.Sprint(arg))
	case "Fn::GetAtt":
		id, attribute, err := attributeArgs(arg)
		if err != nil {
			return nil, err
		}
		return e.attribute(id, attribute)
	case "Fn::Sub":
		return e.sub(arg)
	case "Fn::If":
		return e.choose(arg)
	}

	resolved, err := e.value(arg)
	if err != nil {
		return nil, err
	}
	args, isList := resolved.([]any)
	if !isList {
		args = []any{resolved}
	}
	if len(args) < signatures[function].args {
		return nil, fmt.Errorf("got %v, want %d arguments", resolved, signatures[function].args)
	}
	// Placeholders inside a list do not count: the list can still be joined or selected from.
	if slices.ContainsFunc(args, func(arg any) bool { _, ok := arg.(Placeholder); return ok }) {
		return e.unknown(function, args...), nil
	}
	return e.apply(function, args)
}

func (e *evaluation) apply(function string, args []any) (any, error) {
	words := make([]string, signatures[function].texts)
	for i := range words {
		var err error
		if words[i], _, err = text(args[i]); err != nil {
			return nil, err
		}
	}
	switch function {
	case "Fn::ImportValue":
		return lookUp(e.ImportValue, words[0])
	case "Fn::Base64":
		if base64.StdEncoding.EncodedLen(len(words[0])) > maxText {
			return nil, errLongText
		}
		return base64.StdEncoding.EncodeToString([]byte(words[0])), nil
	case "Fn::Join":
		parts, ok := args[1].([]any)
		if !ok {
			return nil, fmt.Errorf("got %v, want a list", args[1])
		}
		return join(words[0], parts)
	case "Fn::Split":
		var parts []any
		for part := range strings.SplitSeq(words[1], words[0]) {
			parts = append(parts, part)
		}
		return parts, nil
	case "Fn::Select":
		items, _ := args[1].([]any)
		index, err := strconv.Atoi(words[0])
		if err != nil || index < 0 || index >= len(items) {
			return nil, fmt.Errorf("%v has no element %v", args[1], args[0])
		}
		return items[index], nil
	case "Fn::FindInMap":
		if found, ok := e.Template.Mappings[words[0]][words[1]][words[2]]; ok {
			return found, nil
		}
		if options, ok := args[len(args)-1].(map[string]any); ok && options["DefaultValue"] != nil {
			return options["DefaultValue"], nil
		}
		return nil, fmt.Errorf("the template's mappings have no %v", args[:3])
	case "Fn::Equals":
		return words[0] == words[1], nil
	case "Fn::Not":
		return args[0] != true, nil
	case "Fn::And":
		return !slices.Contains(args, any(false)), nil
	case "Fn::Or":
		return slices.Contains(args, any(true)), nil
	}
	if e.Other == nil {
		return nil, errors.New("not supported")
	}
	return e.Other(function, args)
}

func lookUp(lookup func(string) (any, error), name string) (any, error) {
	if lookup == nil {
		return nil, fmt.Errorf("no lookup for %q", name)
	}
	return lookup(name)
}

func (e *evaluation) ref(name string) (any, error) {
	if name == "AWS::NoValue" {
		return nil, nil
	}
	return lookUp(e.Ref, name)
}

func (e *evaluation) attribute(id, attribute string) (any, error) {
	if e.GetAtt == nil {
		return nil, fmt.Errorf("no lookup for %q", id+"."+attribute)
	}
	return e.GetAtt(id, attribute)
}

func attributeArgs(arg any) (id, attribute string, err error) {
	switch arg := arg.(type) {
	case string:
		id, attribute, _ = strings.Cut(arg, ".")
	case []any:
		if len(arg) == 2 {
			id, _ = arg[0].(string)
			attribute, _ = arg[1].(string)
		}
	}
	if id == "" || attribute == "" {
		return "", "", fmt.Errorf("got %v, want a logical id and an attribute", arg)
	}
	return id, attribute, nil
}

// choose evaluates only the branch that is taken, since the other may name a resource that does not exist.
func (e *evaluation) choose(arg any) (any, error) {
	args, _ := arg.([]any)
	if len(args) != 3 {
		return nil, fmt.Errorf("got %v, want a condition and two values", arg)
	}
	holds, err := e.condition(fmt.Sprint(args[0]))
	switch {
	case err != nil:
		return nil, err
	case holds == true:
		return e.value(args[1])
	case holds == false:
		return e.value(args[2])
	case e.Unknown == nil:
		return placeholderFor("Fn::If", args[0]), nil
	}
	branches, err := e.entries(map[string]any{"then": args[1], "else": args[2]})
	if err != nil {
		return nil, err
	}
	return e.Unknown("Fn::If", []any{holds, branches["then"], branches["else"]}), nil
}

var subVariable = regexp.MustCompile(`\$\{([^}]*)\}`)

func subArgs(arg any) (format string, variables map[string]any, err error) {
	if args, isList := arg.([]any); isList && len(args) == 2 {
		arg = args[0]
		variables, _ = args[1].(map[string]any)
	}
	format, ok := arg.(string)
	if !ok {
		return "", nil, fmt.Errorf("got %v, want literal text, with or without a map of variables", arg)
	}
	return format, variables, nil
}

func (e *evaluation) sub(arg any) (any, error) {
	format, variables, err := subArgs(arg)
	if err != nil {
		return nil, err
	}
	var parts []any
	end := 0
	for _, match := range subVariable.FindAllStringSubmatchIndex(format, -1) {
		name := format[match[2]:match[3]]
		value, err := e.subValue(name, variables)
		if err != nil {
			return nil, fmt.Errorf("${%s}: %w", name, err)
		}
		parts, end = append(parts, format[end:match[0]], value), match[1]
	}
	return join("", append(parts, format[end:]))
}

func (e *evaluation) subValue(name string, variables map[string]any) (any, error) {
	if literal, ok := strings.CutPrefix(name, "!"); ok {
		return "${" + literal + "}", nil
	}
	if value, ok := variables[name]; ok {
		return e.value(value)
	}
	if id, attribute, ok := strings.Cut(name, "."); ok {
		return e.attribute(id, attribute)
	}
	return e.ref(name)
}

var errLongText = fmt.Errorf("the text is longer than %d MiB", maxText>>20)

func join(separator string, parts []any) (any, error) {
	texts, unknown, size := make([]string, len(parts)), false, 0
	for i, part := range parts {
		s, isPlaceholder, err := text(part)
		if err != nil {
			return nil, err
		}
		if size += len(s) + len(separator); size > maxText {
			return nil, errLongText
		}
		texts[i], unknown = s, unknown || isPlaceholder
	}
	if unknown {
		return Placeholder(strings.Join(texts, separator)), nil
	}
	return strings.Join(texts, separator), nil
}

func text(v any) (s string, isPlaceholder bool, err error) {
	switch v := v.(type) {
	case string:
		return v, false, nil
	case Placeholder:
		return string(v), true, nil
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), false, nil
	case bool:
		return strconv.FormatBool(v), false, nil
	}
	return "", false, fmt.Errorf("got %v, want a string", v)
}
