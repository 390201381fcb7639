package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// correctedIn names, for a line whose template upstream later corrected, the line that has the correction.
// 1.13 rescoped two statements that 1.12 had added, and we give 1.12 the corrected ones.
var correctedIn = map[int]int{12: 13}

// compareFolder compares every line with its cloudformation-1.N.yaml. Only a line after the default may lack one.
func compareFolder(folder string) (results []result, err error) {
	defaultVersion, err := release.Parse(release.Default)
	if err != nil {
		return nil, err
	}
	templateOf := func(minor int) string { return filepath.Join(folder, fmt.Sprintf("cloudformation-1.%d.yaml", minor)) }
	for _, line := range release.Lines {
		path := templateOf(line.Minor)
		if _, err := os.Stat(path); os.IsNotExist(err) && line.Minor > defaultVersion.Minor {
			continue
		}
		r, err := compareFile(fmt.Sprintf("1.%d.0", line.Minor), path)
		if err != nil {
			return nil, err
		}
		r.version = fmt.Sprintf("1.%d", line.Minor)
		if later, ok := correctedIn[line.Minor]; ok {
			corrections, err := changesBetween(path, templateOf(later))
			if err != nil {
				return nil, err
			}
			r.differences = slices.DeleteFunc(r.differences, func(d string) bool { return slices.Contains(corrections, d) })
			r.template += fmt.Sprintf(", with the corrections of 1.%d", later)
		}
		results = append(results, r)
	}
	return results, nil
}

// changesBetween words upstream's own changes as compare would if they were ours.
func changesBetween(oldPath, newPath string) ([]string, error) {
	before, err := readFile(oldPath)
	if err != nil {
		return nil, err
	}
	after, err := readFile(newPath)
	if err != nil {
		return nil, err
	}
	return compare(after, before), nil
}
