package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// Imported is one v1 object, with where its parts came from and what was changed on the way.
type Imported struct {
	Object manifest.Object
	// Origins locates Problems, and whatever else is found in Object.
	Origins  field.Origins
	Problems field.Problems
	Implied  Implied
	// Written is the whole object as the text has it, for a plain input's object that needed no migration.
	Written map[string]any
	// FurtherKubelet has the kubelet settings of a class that Object has no field for. They belong in its rendered spec.
	FurtherKubelet map[string]any

	// refused holds the paths of values that have an error already.
	refused []field.Path
	// variant is set where all but the name and the kubelet settings are a copy of another class.
	variant bool
}

// Unexplained returns the findings about the object that do not merely result from a mistake that is
// already reported. An unknown placeholder, for one, makes an invalid value as well.
func (i Imported) Unexplained(findings field.Problems) field.Problems {
	isRefused := i.refusals()
	return slices.DeleteFunc(slices.Clone(findings), func(p field.Problem) bool {
		copied := i.variant && p.Path != "" && p.Path != namePath && !p.Path.IsWithin(kubeletPath)
		return copied || isRefused(p.Path)
	})
}

// isRefused reports whether a value, a part of it or something that holds it has an error already.
func (i Imported) isRefused(at field.Path) bool { return i.refusals()(at) }

// refusals indexes the refused paths, so that a long list of findings costs no more than its length.
func (i Imported) refusals() func(field.Path) bool {
	refused, holders := map[field.Path]bool{}, map[field.Path]bool{}
	for _, path := range i.refused {
		refused[path] = true
		for _, holder := range lineage(path) {
			holders[holder] = true
		}
	}
	return func(at field.Path) bool {
		return holders[at] || slices.ContainsFunc(lineage(at), func(p field.Path) bool { return refused[p] })
	}
}

// lineage returns a path and the paths of its ancestors, except the root.
func lineage(p field.Path) []field.Path {
	var paths []field.Path
	for end := len(p); end > 0; end = strings.LastIndexAny(string(p[:end]), ".[") {
		paths = append(paths, p[:end])
	}
	return paths
}

// refuse reports what has no equivalent in v1.
func (i *Imported) refuse(id field.Rule, at field.Path, format string, args ...any) {
	i.Problems.Errorf(id, at, format, args...)
	i.refused = append(i.refused, at)
}

// moves maps a path of an old API to the path that its value has in v1.
type moves map[field.Path]field.Path

// move gives the new paths the origins and errors of the old ones.
func (i *Imported) move(table moves) {
	for _, from := range slices.Sorted(maps.Keys(table)) {
		i.include(*i, from, table[from])
	}
}

// include gives the value at to the origins and errors that source has for the value at from.
func (i *Imported) include(source Imported, from, to field.Path) {
	moved := field.Origins{}
	for path, origin := range source.Origins {
		if path.IsWithin(from) {
			moved[to+path[len(from):]] = origin
		}
	}
	maps.Copy(i.Origins, moved)
	for _, path := range source.refused {
		if path.IsWithin(from) {
			i.refused = append(i.refused, to+path[len(from):])
		}
	}
}

// derive makes each of paths stand for the whole of the value at source, from which it was worked out.
func (i *Imported) derive(source field.Path, paths ...field.Path) {
	origin := i.Origins.Locate(source)
	for _, path := range paths {
		i.Origins[path] = origin
	}
}

// part starts a second object from the same document. The value at from becomes its value at to.
func (i Imported) part(from, to field.Path) Imported {
	part := Imported{Origins: field.Origins{"": i.Origins[""], "metadata": i.Origins["metadata"], "spec": i.Origins.Locate(from)}}
	part.include(i, from, to)
	return part
}
