package cfn

import (
	"encoding/json"
	"fmt"
)

// Statement is a statement of an IAM policy in a template, with a list wherever IAM allows one.
type Statement struct {
	Sid, Effect                              string
	Action, Resource, NotAction, NotResource []string
	Condition                                map[string]map[string][]string
}

// Statements reads a resolved PolicyDocument, which is either a map or JSON text.
func Statements(document any) ([]Statement, error) {
	if source, _, notText := text(document); notText == nil {
		if err := json.Unmarshal([]byte(source), &document); err != nil {
			return nil, fmt.Errorf("reading a policy document: %w", err)
		}
	}
	policy, _ := document.(map[string]any)
	items, isList := policy["Statement"].([]any)
	if !isList {
		items = []any{policy["Statement"]}
	}
	statements := make([]Statement, len(items))
	for i, item := range items {
		s, ok := item.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("reading a policy document: got %v, want a statement", item)
		}
		sid, _, _ := text(s["Sid"])
		effect, _, _ := text(s["Effect"])
		statements[i] = Statement{
			Sid: sid, Effect: effect, Condition: condition(s["Condition"]),
			Action: Texts(s["Action"]), NotAction: Texts(s["NotAction"]),
			Resource: Texts(s["Resource"]), NotResource: Texts(s["NotResource"]),
		}
	}
	return statements, nil
}

// condition reads a Condition block. What is only known at deploy time, as with CfnJson, stands under the key "".
func condition(block any) map[string]map[string][]string {
	if block == nil {
		return nil
	}
	entries := func(v any) map[string]any {
		if m, ok := v.(map[string]any); ok {
			return m
		}
		return map[string]any{"": v}
	}
	operators := map[string]map[string][]string{}
	for operator, keys := range entries(block) {
		operators[operator] = map[string][]string{}
		for key, values := range entries(keys) {
			operators[operator][key] = Texts(values)
		}
	}
	return operators
}
