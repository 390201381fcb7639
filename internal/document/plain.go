package document

import (
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

// The words that kubectl reads as true and false, because it follows YAML 1.1.
var (
	oldTrue  = []string{"y", "Y", "yes", "Yes", "YES", "on", "On", "ON"}
	oldFalse = []string{"n", "N", "no", "No", "NO", "off", "Off", "OFF"}
)

// Plain returns the value as kubectl would send it, in the types of encoding/json, whatever fields it has.
// Placeholders that have a value are filled.
func (v Value) Plain() any {
	switch {
	case !v.IsSet():
		return nil
	case v.node.Kind == yaml.MappingNode:
		entries := map[string]any{}
		for _, e := range v.entries(v.pathOfEntry) {
			entries[e.key] = e.value.Plain()
		}
		return entries
	case v.node.Kind == yaml.SequenceNode:
		items := make([]any, len(v.node.Content))
		for i, node := range v.node.Content {
			items[i] = v.child(node, v.path.Index(i), node.Line).Plain()
		}
		return items
	}
	v.script = true // Decode has reported the placeholders that have no value
	text, _ := v.fill(v.node.Value)
	var number float64
	var flag bool
	switch isBare := v.node.Style == 0; {
	case isBare && slices.Contains(oldTrue, v.node.Value), isBare && slices.Contains(oldFalse, v.node.Value), v.node.Tag == "!!bool":
		if v.node.Decode(&flag) == nil {
			return flag
		}
	case v.node.Tag == "!!int" || v.node.Tag == "!!float":
		if v.node.Decode(&number) == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number
		}
	}
	return text
}

// pathOfEntry spells a path as Decode did, so that a problem which both find is reported once.
func (v Value) pathOfEntry(at field.Path, key string) field.Path {
	if _, decoded := v.document.Origins[at.Key(key)]; decoded {
		return at.Key(key)
	}
	return at.Child(key)
}

// Peek returns a field's text as it is written, or "" if it has none. It reports nothing.
func (v Value) Peek(name string) string {
	if v.IsMap() {
		for pair := range slices.Chunk(v.node.Content, 2) {
			if pair[0].Value == name {
				return unmasked(resolve(pair[1]).Value)
			}
		}
	}
	return ""
}
