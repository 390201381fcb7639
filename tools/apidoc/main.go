// Apidoc prints the reference of the public packages as Markdown. Run it from the module's root:
//
//	go run ./tools/apidoc > API.md
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
)

const module = "github.com/cdkkarpenter/cdkkarpenter"

func main() {
	text, err := reference(".", "karpentertest")
	if err == nil {
		_, err = os.Stdout.WriteString(text)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "apidoc:", err)
		os.Exit(1)
	}
}

func reference(dirs ...string) (string, error) {
	var p page
	p.paragraph("# API reference")
	p.paragraph("Generated from the source by `go run ./tools/apidoc > API.md`.")
	for _, dir := range dirs {
		pkg, err := load(dir)
		if err != nil {
			return "", err
		}
		p.addPackage(pkg)
	}
	return p.String(), nil
}

func load(dir string) (*doc.Package, error) {
	files, importPath := token.NewFileSet(), path.Join(module, dir)
	parsed, err := parse(files, dir)
	if err != nil {
		return nil, err
	}
	if err := resolveConstants(importPath, parsed); err != nil {
		return nil, err
	}
	return doc.NewFromFiles(files, parsed, importPath)
}

func parse(files *token.FileSet, dir string) ([]*ast.File, error) {
	found, err := build.ImportDir(dir, 0)
	if err != nil {
		return nil, err
	}
	var parsed []*ast.File
	for _, name := range found.GoFiles {
		file, err := parser.ParseFile(files, filepath.Join(dir, name), nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, file)
	}
	return parsed, nil
}
