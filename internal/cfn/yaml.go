package cfn

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// fromYAML returns a value as JSON would have it, with short forms such as !Ref spelt out.
func fromYAML(node *yaml.Node) (any, error) {
	value, err := untagged(node)
	if strings.HasPrefix(node.Tag, "!!") || !strings.HasPrefix(node.Tag, "!") {
		return value, err
	}
	function := node.Tag[1:]
	if function != "Ref" && function != "Condition" {
		function = "Fn::" + function
	}
	return map[string]any{function: value}, err
}

func untagged(node *yaml.Node) (value any, err error) {
	switch node.Kind {
	case yaml.AliasNode:
		return nil, fmt.Errorf("line %d has a YAML alias, which CloudFormation does not take; write the value out", node.Line)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			if items[i], err = fromYAML(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	case yaml.MappingNode:
		entries := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			if _, repeated := entries[pair[0].Value]; repeated {
				return nil, fmt.Errorf("line %d repeats the key %q; keep one", pair[0].Line, pair[0].Value)
			}
			if entries[pair[0].Value], err = fromYAML(pair[1]); err != nil {
				return nil, err
			}
		}
		return entries, nil
	}
	return scalar(node), nil
}

// scalar keeps as text each number that would lose its spelling, such as the version 1.30.
func scalar(node *yaml.Node) any {
	switch node.Tag {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(node.Value, "true")
	case "!!int", "!!float":
		if number, err := strconv.ParseFloat(node.Value, 64); err == nil && strconv.FormatFloat(number, 'f', -1, 64) == node.Value {
			return number
		}
	}
	return node.Value
}
