package field

import (
	"strconv"
	"strings"
)

// Position is where the user wrote a value. The zero Position is one that is not known.
type Position struct {
	// File is empty for Go props, and for a text that came from no file.
	File string
	// Line counts from 1. It is 0 for Go props, and for a file as a whole.
	Line int
	// Field is the value's path as the user spelled it: a Go field, or a YAML path.
	Field string
}

// String spells the position for a message, as in "pools.yaml:12: spec.weight". It leaves out the parts that are empty.
func (p Position) String() string {
	place := p.File
	switch {
	case p.Line > 0 && p.File == "":
		place = "line " + strconv.Itoa(p.Line)
	case p.Line > 0:
		place += ":" + strconv.Itoa(p.Line)
	}
	if place == "" || p.Field == "" {
		return place + p.Field
	}
	return place + ": " + p.Field
}

// Origins records where the user wrote each part of a manifest.
type Origins map[Path]Position

// Nearest returns the origin of p, or else of its nearest ancestor that has one, and the part of p below that.
func (o Origins) Nearest(p Path) (origin Position, rest Path) {
	for end := len(p); end > 0; end = strings.LastIndexAny(string(p[:end]), ".[") {
		if origin, ok := o[p[:end]]; ok {
			return origin, p[end:]
		}
	}
	return o[""], p
}

// Locate returns the nearest origin of p, with the rest of p appended to its Field.
func (o Origins) Locate(p Path) Position {
	origin, rest := o.Nearest(p)
	origin.Field += string(rest)
	return origin
}
