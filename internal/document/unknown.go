package document

import (
	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

// UnknownField is a field that Decode has no place for.
type UnknownField struct {
	// In is the path of the map that holds it, and Known are the names that Decode takes there.
	In    field.Path
	Name  string
	Known []string
	Value Value
}

// Whole returns the value as Plain does, and reports the tags and the unfilled placeholders in it, as Decode would.
func (v Value) Whole() any {
	v.inspect()
	return v.Plain()
}

func (v Value) inspect() {
	if v.document.file.abandoned {
		return
	}
	v.document.Origins[v.path] = v.document.file.locate(v.line, v.path)
	switch {
	case !v.IsSet():
	case v.node.Kind == yaml.MappingNode:
		for _, e := range v.entries(field.Path.Child) {
			e.value.inspect()
		}
	case v.node.Kind == yaml.SequenceNode:
		for i, node := range v.node.Content {
			v.child(node, v.path.Index(i), node.Line).inspect()
		}
	default:
		v.scalar("a value")
	}
}
