package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
)

// moduleImporter type-checks this module's packages from source. It leaves out all others, because the CDK would take
// minutes and no constant of ours comes from it.
type moduleImporter map[string]*types.Package

func (m moduleImporter) Import(path string) (*types.Package, error) {
	dir, ours := strings.CutPrefix(path, module)
	if !ours {
		return nil, errors.New("not of this module")
	}
	if m[path] == nil {
		files := token.NewFileSet()
		parsed, err := parse(files, "."+dir)
		if err != nil {
			return nil, err
		}
		config := types.Config{Importer: m, IgnoreFuncBodies: true, Error: func(error) {}}
		m[path], _ = config.Check(path, files, parsed, nil) // the missing imports always make it fail
	}
	return m[path], nil
}

// resolveConstants replaces each exported constant's expression with its value, since a reader cannot look up a name
// in an internal package.
func resolveConstants(importPath string, files []*ast.File) error {
	pkg, err := moduleImporter{}.Import(importPath)
	if err != nil {
		return err
	}
	for _, file := range files {
		for _, decl := range file.Decls {
			group, ok := decl.(*ast.GenDecl)
			if !ok || group.Tok != token.CONST {
				continue
			}
			for _, spec := range group.Specs {
				if err := resolve(pkg, spec.(*ast.ValueSpec)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func resolve(pkg *types.Package, spec *ast.ValueSpec) error {
	for i, expression := range spec.Values {
		name := spec.Names[i]
		if _, isLiteral := expression.(*ast.BasicLit); isLiteral || !name.IsExported() {
			continue
		}
		value := pkg.Scope().Lookup(name.Name).(*types.Const).Val()
		if value.Kind() == constant.Unknown {
			return fmt.Errorf("cannot work out the value of %s = %s", name, types.ExprString(expression))
		}
		spec.Values[i] = &ast.BasicLit{Value: value.ExactString()}
	}
	return nil
}
