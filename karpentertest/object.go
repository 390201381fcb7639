package karpentertest

import (
	"fmt"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// Object is a manifest or a set of Helm values, as encoding/json decodes it: numbers are float64, lists are []any.
type Object map[string]any

// Get follows a path of map keys (strings) and list indexes (ints), and returns nil if nothing is there.
// Each key is an argument of its own, so it may contain dots.
func (o Object) Get(path ...any) any {
	var value any = map[string]any(o)
	for _, step := range path {
		switch step := step.(type) {
		case string:
			entries, _ := value.(map[string]any)
			value = entries[step]
		case int:
			items, _ := value.([]any)
			if step < 0 || step >= len(items) {
				return nil
			}
			value = items[step]
		default:
			panic(fmt.Sprintf("karpentertest: Get: got a step of type %T, want a string or an int", step))
		}
	}
	return value
}

// Requirement is one constraint on a node label.
type Requirement struct {
	// Operator is "In", "NotIn", "Gt" and so on.
	Operator string
	// Values is nil if the requirement has none.
	Values []string
	// MinValues is nil, a float64 or a placeholder.
	MinValues any
}

// Requirements returns the requirements that a NodePool or NodeOverlay puts on one label, in order.
func (o Object) Requirements(key string) []Requirement {
	all, inPool := o.Get("spec", "template", "spec", "requirements").([]any)
	if !inPool {
		all, _ = o.Get("spec", "requirements").([]any)
	}
	var found []Requirement
	for _, item := range all {
		if r, _ := item.(map[string]any); r["key"] == key {
			operator, _ := r["operator"].(string)
			found = append(found, Requirement{Operator: operator, Values: cfn.Texts(r["values"]), MinValues: r["minValues"]})
		}
	}
	return found
}
