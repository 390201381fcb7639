package karpentertest

import (
	"fmt"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// Object is a manifest or a set of Helm values, as encoding/json decodes it: numbers are float64, lists are []any.
type Object map[string]any

// Get follows a path of map keys (strings) and list indexes (ints), and returns nil if nothing is there.
// Each key is an argument of its own, so it may contain dots. To assert that a field is unset, use [Object.Field].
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

// Taint keeps the pods that do not tolerate it off a node.
type Taint struct {
	// Key and Value are what a toleration must match. Value may be empty.
	Key, Value string
	// Effect is "NoSchedule", "PreferNoSchedule" or "NoExecute".
	Effect string
}

// Taints returns the taints that a NodePool puts on its nodes, in order.
func (o Object) Taints() []Taint { return o.taints("taints") }

// StartupTaints returns the taints that a NodePool's nodes have until something removes them, in order.
func (o Object) StartupTaints() []Taint { return o.taints("startupTaints") }

func (o Object) taints(name string) []Taint {
	items, _ := o.Get("spec", "template", "spec", name).([]any)
	var taints []Taint
	for _, item := range items {
		entries, _ := item.(map[string]any)
		taint := texts(entries)
		taints = append(taints, Taint{Key: taint["key"], Value: taint["value"], Effect: taint["effect"]})
	}
	return taints
}

// Labels returns the labels that a NodePool puts on its nodes. The pool's own labels are at Get("metadata",
// "labels").
func (o Object) Labels() map[string]string {
	entries, _ := o.Get("spec", "template", "metadata", "labels").(map[string]any)
	return texts(entries)
}

func texts(entries map[string]any) map[string]string {
	all := make(map[string]string, len(entries))
	for key, value := range entries {
		all[key] = strings.Join(cfn.Texts(value), ",")
	}
	return all
}
