package main

import (
	"fmt"
	"go/ast"
	"go/doc"
	"go/doc/comment"
	"go/token"
	"go/types"
	"strings"
)

// page collects Markdown, block by block.
type page struct {
	pkg    *doc.Package
	blocks []string
}

func (p *page) String() string { return strings.Join(p.blocks, "\n\n") + "\n" }

func (p *page) paragraph(text string) {
	if text = strings.TrimRight(text, "\n"); text != "" {
		p.blocks = append(p.blocks, text)
	}
}

func (p *page) addPackage(pkg *doc.Package) {
	p.pkg = pkg
	p.paragraph("## Package " + pkg.Name)
	p.paragraph(code(`import "` + pkg.ImportPath + `"`))
	p.paragraph(p.markdown(pkg.Doc))

	var links []string
	for _, t := range pkg.Types {
		links = append(links, fmt.Sprintf("[%s](#%s)", t.Name, strings.ToLower(t.Name)))
	}
	if links != nil {
		p.paragraph("Types: " + strings.Join(links, ", ") + ".")
	}
	if len(pkg.Consts)+len(pkg.Vars)+len(pkg.Funcs) > 0 {
		p.paragraph("### Constants and functions of " + pkg.Name)
		p.addValues(pkg.Consts, pkg.Vars)
		p.addFuncs(pkg.Funcs)
	}
	for _, t := range pkg.Types {
		p.addType(t)
	}
}

func (p *page) addType(t *doc.Type) {
	p.paragraph("### " + t.Name)
	p.paragraph(p.markdown(t.Doc))
	switch spec := t.Decl.Specs[0].(*ast.TypeSpec); underlying := spec.Type.(type) {
	case *ast.StructType:
		var rows [][]string
		for _, f := range underlying.Fields.List {
			rows = append(rows, []string{names(f.Names), code(types.ExprString(f.Type)), p.cell(f.Doc, f.Comment)})
		}
		p.table([]string{"Field", "Type", "Description"}, rows)
	case *ast.InterfaceType:
		var rows [][]string
		for _, m := range underlying.Methods.List {
			member := "all of " + code(types.ExprString(m.Type))
			if m.Names != nil {
				member = code(signature(m.Names[0].Name, m.Type))
			}
			rows = append(rows, []string{member, p.cell(m.Doc, m.Comment)})
		}
		p.table([]string{"Method", "Description"}, rows)
	default:
		separator := " "
		if spec.Assign.IsValid() {
			separator = " = "
		}
		p.paragraph(code("type " + t.Name + separator + types.ExprString(underlying)))
	}
	p.addValues(t.Consts, t.Vars)
	p.addFuncs(t.Funcs)
	p.addFuncs(t.Methods)
}

func (p *page) addValues(constants, variables []*doc.Value) {
	for _, group := range append(constants, variables...) {
		var rows [][]string
		for _, spec := range group.Decl.Specs {
			spec := spec.(*ast.ValueSpec)
			var values []string
			for _, value := range spec.Values {
				values = append(values, code(types.ExprString(value)))
			}
			rows = append(rows, []string{names(spec.Names), strings.Join(values, ", "), p.cell(spec.Doc, spec.Comment)})
		}
		p.paragraph(p.markdown(group.Doc))
		heading := map[token.Token]string{token.CONST: "Constant", token.VAR: "Variable"}[group.Decl.Tok]
		p.table([]string{heading, "Value", "Description"}, rows)
	}
}

func (p *page) addFuncs(funcs []*doc.Func) {
	for _, f := range funcs {
		title, name := f.Name, f.Name
		if f.Recv != "" {
			title, name = strings.TrimPrefix(f.Recv, "*")+"."+f.Name, "("+f.Recv+") "+f.Name
		}
		p.paragraph("#### " + title)
		p.paragraph("```text\nfunc " + signature(name, f.Decl.Type) + "\n```")
		p.paragraph(p.markdown(f.Doc))
	}
}

func (p *page) table(header []string, rows [][]string) {
	if rows == nil {
		return
	}
	lines := []string{"| " + strings.Join(header, " | ") + " |", strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		for i := range row {
			row[i] = strings.ReplaceAll(row[i], "|", `\|`)
		}
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	p.paragraph(strings.Join(lines, "\n"))
}

func (p *page) markdown(text string) string {
	printer := p.pkg.Printer()
	printer.HeadingLevel = 4
	printer.HeadingID = func(*comment.Heading) string { return "" }
	printer.DocLinkURL = func(*comment.DocLink) string { return "" }
	return string(printer.Markdown(p.pkg.Parser().Parse(text)))
}

// cell puts the comments above and beside a member on one line, with a break before its default.
func (p *page) cell(above, beside *ast.CommentGroup) string {
	line := strings.Join(strings.Fields(p.markdown(above.Text()+beside.Text())), " ")
	return strings.Replace(line, " Default: ", "<br>Default: ", 1)
}

func signature(name string, funcType ast.Expr) string {
	return name + strings.TrimPrefix(types.ExprString(funcType), "func")
}

func names(idents []*ast.Ident) string {
	if idents == nil {
		return "(embedded)"
	}
	words := make([]string, len(idents))
	for i, ident := range idents {
		words[i] = code(ident.Name)
	}
	return strings.Join(words, ", ")
}

func code(text string) string { return "`" + text + "`" }
