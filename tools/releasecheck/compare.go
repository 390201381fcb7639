package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// findings say how much was compared, and what differs.
type findings struct {
	apps, templates int
	differences     []string
}

// compare takes two folders, each with a cloud assembly for each app.
func compare(released, current fs.FS, exact bool) (found findings, err error) {
	before, err := assemblyFiles(released)
	if err != nil {
		return found, err
	}
	after, err := assemblyFiles(current)
	if err != nil {
		return found, err
	}
	for _, file := range slices.Sorted(maps.Keys(before)) {
		comparison := compareIdentities
		if path.Base(file) == treeFile {
			found.apps++
			if !exact {
				continue
			}
			comparison = comparePaths
		} else if found.templates++; exact {
			comparison = compareBytes
		}
		differences := []string{"the file is gone"}
		if text, exists := after[file]; exists {
			if differences, err = comparison(before[file], text); err != nil {
				return found, fmt.Errorf("%s: %w", file, err)
			}
		}
		for _, difference := range differences {
			found.differences = append(found.differences, file+": "+difference)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(after)) {
		if _, existed := before[file]; exact && !existed {
			found.differences = append(found.differences, file+": the file is new")
		}
	}
	if found.templates == 0 || found.apps == 0 {
		return found, errors.New("the released apps left no template or no " + treeFile)
	}
	return found, nil
}

const treeFile = "tree.json"

// assemblyFiles reads the templates and the construct trees.
func assemblyFiles(folder fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	return files, fs.WalkDir(folder, ".", func(file string, _ fs.DirEntry, err error) error {
		if err == nil && (strings.HasSuffix(file, ".template.json") || path.Base(file) == treeFile) {
			files[file], err = fs.ReadFile(folder, file)
		}
		return err
	})
}

// compareIdentities lets a template gain resources and exports, and lets a resource change all but what identifies it.
func compareIdentities(released, current []byte) (differences []string, err error) {
	before, beforeErr := cfn.Parse(released)
	after, afterErr := cfn.Parse(current)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	report := func(subject string, was, is any) {
		if was, is := asJSON(was), asJSON(is); was != is {
			differences = append(differences, subject+" "+firstChange(was, is))
		}
	}
	for _, id := range before.IDs() {
		was, is := before.Resources[id], after.Resources[id]
		if is == nil {
			differences = append(differences, id+" is gone")
			continue
		}
		report(id+" Type", was.Type, is.Type)
		// A name that appears replaces a resource, just as one that changes does.
		properties := map[string]any{}
		maps.Copy(properties, was.Properties)
		maps.Copy(properties, is.Properties)
		for _, property := range slices.Sorted(maps.Keys(properties)) {
			if identifies(property) && !onlyGainsMappings(before, after, id, property) {
				report(id+" "+property, was.Properties[property], is.Properties[property])
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(before.Outputs)) {
		report("the export of "+id, before.Outputs[id].Export.Name, after.Outputs[id].Export.Name)
	}
	return differences, nil
}

// identifies reports whether a property holds a name in AWS, Helm or Kubernetes, or a whole Kubernetes object.
func identifies(property string) bool {
	return strings.HasSuffix(property, "Name") ||
		slices.Contains([]string{"Path", "PrincipalArn", "ServiceAccount", "Namespace", "Release", "Manifest"}, property)
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}

func compareBytes(released, current []byte) ([]string, error) {
	if string(released) == string(current) {
		return nil, nil
	}
	differences, err := compareIdentities(released, current)
	return append(differences, "the text "+firstChange(string(released), string(current))), err
}

// firstChange quotes two texts around the first place where they differ.
func firstChange(was, is string) string {
	const context = 70
	at := 0
	for at < min(len(was), len(is)) && was[at] == is[at] {
		at++
	}
	excerpt := func(text string) string {
		return strings.Join(strings.Fields(text[max(at-context, 0):min(at+context, len(text))]), " ")
	}
	return fmt.Sprintf("changed\n\twas: %s\n\tis:  %s", excerpt(was), excerpt(is))
}

// construct is a node of tree.json.
type construct struct {
	Path     string
	Children map[string]construct
}

func (c construct) paths() []string {
	paths := []string{c.Path}
	for _, id := range slices.Sorted(maps.Keys(c.Children)) {
		paths = append(paths, c.Children[id].paths()...)
	}
	return paths
}

func comparePaths(released, current []byte) (differences []string, err error) {
	var before, after struct{ Tree construct }
	if err := errors.Join(json.Unmarshal(released, &before), json.Unmarshal(current, &after)); err != nil {
		return nil, err
	}
	missing := func(paths, from []string, verdict string) {
		for _, p := range paths {
			if !slices.Contains(from, p) {
				differences = append(differences, "the construct "+p+" is "+verdict)
			}
		}
	}
	missing(before.Tree.paths(), after.Tree.paths(), "gone")
	missing(after.Tree.paths(), before.Tree.paths(), "new")
	return differences, nil
}
