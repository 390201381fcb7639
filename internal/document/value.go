package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Document is one object of a file, and what is known of the parts that were decoded.
type Document struct {
	Root Value
	// Origins has the file, line and path of each decoded value.
	Origins field.Origins
	// Unread are the paths of values that could not be read. Each has an error in the file's Problems, or is
	// only known at deploy time.
	Unread []field.Path
	// Advise may say where an unknown field belongs. It returns "" if it cannot.
	Advise func(name string) string
	// TakeUnknown may deal with an unknown field, which is then no error.
	TakeUnknown func(UnknownField) bool
	// Taken are the paths of fields that the caller has read itself. Decode leaves them out.
	Taken []field.Path
	// WantsText is set for a document that kubectl applies as it stands. It reports whether the API server takes
	// only text at a path that is decoded as a string.
	WantsText func(field.Path) bool
	// KeepsLastKey lets a repeated key replace the earlier one. At the top it stays an error, as a sign of a missing "---".
	KeepsLastKey bool
	// Literal leaves all text as it is, as Options.Literal does for a whole file.
	Literal bool
	// HasNoSchema is set for a document that is only read with Plain. Its placeholders get no warnings, since any of them may
	// belong to a shell, and one without quotes takes the type of its value.
	HasNoSchema bool

	file *File
	// typed has the numbers and booleans that were decoded from a placeholder's value.
	typed map[field.Path]any
}

func (f *File) newDocument(root *yaml.Node) *Document {
	d := &Document{file: f, Origins: field.Origins{"": f.locate(root.Line, "")}}
	d.Root = Value{document: d, node: resolve(root), line: root.Line}
	return d
}

// Value is a part of a document that is not decoded yet. As the type of a struct field, it accepts anything.
// The zero Value is absent.
type Value struct {
	document *Document
	node     *yaml.Node
	path     field.Path
	// line is that of the value's key, where it has one.
	line         int
	script       bool
	warnsIfEmpty bool
	// remedy goes with each problem that is reported through this value.
	remedy field.Remedy
}

// IsSet reports whether the value is there, and not null.
func (v Value) IsSet() bool { return v.node != nil && !isNull(v.node) }

// IsEmpty reports whether the value is absent, null, or a map or list with nothing in it.
func (v Value) IsEmpty() bool {
	return !v.IsSet() || v.node.Kind != yaml.ScalarNode && len(v.node.Content) == 0
}

// IsDeployTime reports whether the value is text that is only known at deploy time.
func (v Value) IsDeployTime() bool {
	if !v.IsSet() || v.node.Kind != yaml.ScalarNode {
		return false
	}
	text, _ := v.fill(v.node.Value)
	return token.InString(text)
}

// IsNull reports whether the value is there, and null.
func (v Value) IsNull() bool { return v.node != nil && isNull(v.node) }

// IsMap reports whether the value has fields.
func (v Value) IsMap() bool { return v.IsSet() && v.node.Kind == yaml.MappingNode }

// IsList reports whether the value has items.
func (v Value) IsList() bool { return v.IsSet() && v.node.Kind == yaml.SequenceNode }

// Items yields the items of a list as documents of their own, until the file is abandoned.
func (v Value) Items(yield func(*Document) bool) {
	for _, node := range v.node.Content {
		if f := v.document.file; f.abandoned || !yield(f.newDocument(node)) {
			return
		}
	}
}

// AsDocument makes the value a document of its own, whose paths start afresh.
func (v Value) AsDocument() *Document { return v.document.file.newDocument(v.node) }

// Field returns one field of a map, and leaves the others unchecked.
func (v Value) Field(name string) Value {
	if v.IsMap() {
		for _, e := range v.entries(field.Path.Child) {
			if e.key == name {
				return e.value
			}
		}
	}
	return Value{}
}

// Errorf reports that the value, which must be there, cannot be read.
func (v Value) Errorf(id field.Rule, format string, args ...any) {
	if unread := v.document.Unread; len(unread) == 0 || unread[len(unread)-1] != v.path {
		v.document.Unread = append(unread, v.path)
	}
	v.report(field.Error, id, fmt.Sprintf(format, args...))
}

// With returns the value with a remedy for the problems that are reported through the result.
func (v Value) With(remedy field.Remedy) Value {
	v.remedy = remedy
	return v
}

// Warnf warns of a value that is there.
func (v Value) Warnf(id field.Rule, format string, args ...any) {
	v.report(field.Warning, id, fmt.Sprintf(format, args...))
}

func (v Value) report(severity field.Severity, id field.Rule, message string) {
	f := v.document.file
	f.report(field.Problem{Severity: severity, Rule: id, Path: v.path, Position: f.locate(v.line, v.path), Message: message, Remedy: v.remedy})
}

// is reports whether the value is of that kind, and says what was wanted if it is not.
func (v Value) is(kind yaml.Kind, want string) bool {
	switch {
	case v.node.Style&yaml.TaggedStyle != 0 && !slices.Contains(plainTags, v.node.Tag):
		v.Errorf(rule.YAMLTag, "got the YAML tag %s, want %s without one; quote text that starts with \"!\"", shorten(v.node.Tag), want)
	case isNull(v.node) && want == "text":
		v.mismatch(describe(v.node), `text; quote it, as in "" or "null"`)
	case v.node.Kind != kind || isNull(v.node):
		v.mismatch(describe(v.node), want)
	default:
		return true
	}
	return false
}

func (v Value) mismatch(got, want string) {
	if v.document.file.options.Defer != nil && v.IsDeployTime() {
		v.document.Unread = append(v.document.Unread, v.path)
		return
	}
	v.Errorf(rule.YAMLType, "got %s, want %s", got, want)
}

// plainTags are the tags that do not change what a value's text means.
var plainTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!timestamp", "!!map", "!!seq"}

func describe(node *yaml.Node) string {
	switch {
	case isNull(node):
		return "no value (null)"
	case isTemplate(node):
		return "a map (" + templateHint + ")"
	case node.Kind == yaml.MappingNode:
		return "a map"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	default:
		return quote(unmasked(node.Value))
	}
}

func quote(text string) string { return strconv.Quote(shorten(text)) }

// isTemplate reports whether a node is {{ text }}, or the inner { text } of that, which YAML reads as maps.
func isTemplate(node *yaml.Node) bool {
	if node.Kind != yaml.MappingNode || node.Style != yaml.FlowStyle || len(node.Content) != 2 || !isNull(node.Content[1]) {
		return false
	}
	return node.Content[0].Kind == yaml.MappingNode || strings.HasPrefix(node.Content[0].Value, ".")
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (v Value) child(node *yaml.Node, path field.Path, line int) Value {
	return Value{document: v.document, node: resolve(node), path: path, line: line}
}

type entry struct {
	key string
	// keyValue is the key as it is written.
	keyValue, value Value
}

// entries returns a map's own entries and then those that its merge key adds. pathOf spells an entry's path.
func (v Value) entries(pathOf func(field.Path, string) field.Path) []entry {
	var all []entry
	taken := map[string]bool{}
	for pending := []Value{v}; len(pending) > 0; {
		own, merged := pending[len(pending)-1].ownEntries(pathOf)
		slices.Reverse(merged) // the first of several merged maps wins
		pending = append(pending[:len(pending)-1], merged...)
		for _, e := range own {
			if !taken[e.key] {
				taken[e.key] = true
				all = append(all, e)
			}
		}
	}
	return all
}

func (v Value) ownEntries(pathOf func(field.Path, string) field.Path) (own []entry, merged []Value) {
	if !v.is(yaml.MappingNode, "a map") {
		return nil, nil
	}
	lines, joined := map[string]int{}, false
	for pair := range slices.Chunk(v.node.Content, 2) {
		if v.document.file.abandoned {
			break
		}
		key := v.child(pair[0], v.path, pair[0].Line)
		if key.node.Tag != "!!merge" && !key.is(yaml.ScalarNode, "text as a key") {
			continue
		}
		key.path = pathOf(v.path, unmasked(key.node.Value))
		name, _ := key.fill(key.node.Value)
		if len(name) > maxKey {
			v.child(pair[0], v.path, key.line).Errorf(rule.YAMLLimit, "got the key %s, want at most %d bytes", quote(name), maxKey)
			continue
		}
		value := v.child(pair[1], pathOf(v.path, name), key.line)
		if first, repeated := lines[name]; repeated && v.document.KeepsLastKey && v.path != "" {
			own = slices.DeleteFunc(own, func(e entry) bool { return e.key == name })
		} else if repeated {
			advice := "keep one"
			if v.path == "" {
				advice += `, or if another object starts here, put a line "---" before it`
			}
			if !joined {
				key.report(field.Error, rule.DuplicateKey, fmt.Sprintf("the key %s is already on line %d; %s", quote(name), first, advice))
			}
			joined = v.path == "" // a second object repeats every key of the first
			continue
		}
		lines[name] = key.line
		switch {
		case key.node.Tag != "!!merge":
			own = append(own, entry{name, key, value})
		case value.node.Kind == yaml.SequenceNode:
			for _, source := range value.node.Content {
				merged = append(merged, v.child(source, v.path, key.line))
			}
		default:
			merged = append(merged, v.child(value.node, v.path, key.line))
		}
	}
	return own, merged
}
