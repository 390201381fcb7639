// Package field says where in an object a problem lies, and collects problems.
package field

import (
	"strconv"
	"strings"
)

// Path locates a value in a manifest, as in spec.template.spec.taints[0].key or spec.tags["a.b"].
type Path string

// Child is the path of a named field.
func (p Path) Child(name string) Path {
	if p == "" {
		return Path(name)
	}
	return p + "." + Path(name)
}

// Index is the path of a list element.
func (p Path) Index(i int) Path {
	return p + "[" + Path(strconv.Itoa(i)) + "]"
}

// Key is the path of a map entry whose key the user chose.
func (p Path) Key(key string) Path {
	return p + "[" + Path(strconv.Quote(key)) + "]"
}

// IsWithin reports whether p is the other path, or lies below it.
func (p Path) IsWithin(other Path) bool {
	rest, found := strings.CutPrefix(string(p), string(other))
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
