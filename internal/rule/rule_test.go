package rule

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

var quotedID = regexp.MustCompile("^[\"`][a-z0-9]+(-[a-z0-9]+)*[\"`]$")

func TestEachRuleIsRegisteredOnce(t *testing.T) {
	ids, titles := map[field.Rule]bool{}, map[int]string{}
	for _, info := range All() {
		assert.False(t, ids[info.ID], "%s is registered twice", info.ID)
		assert.Regexp(t, quotedID, `"`+info.ID+`"`)
		if title, taken := titles[info.Group.Rank]; taken {
			assert.Equal(t, title, info.Group.Title, "two groups have one rank")
		}
		ids[info.ID], titles[info.Group.Rank] = true, info.Group.Title
	}
}

func TestLookup(t *testing.T) {
	info, ok := Lookup("unpinned-image")
	assert.True(t, ok)
	assert.Equal(t, []field.Severity{field.Warning}, info.Severities)
	_, ok = Lookup("no-such-rule")
	assert.False(t, ok)
}

func TestEachRuleIsUsed(t *testing.T) {
	registry, others := projectSource(t)
	used := map[string]bool{}
	for _, selector := range find[*ast.SelectorExpr](others...) {
		used[types.ExprString(selector)] = true
	}
	declared := 0
	for _, spec := range find[*ast.ValueSpec](registry...) {
		for i, value := range spec.Values {
			if _, isCall := value.(*ast.CallExpr); isCall {
				declared++
				assert.True(t, used["rule."+spec.Names[i].Name], "nothing reports rule.%s", spec.Names[i])
			}
		}
	}
	assert.Len(t, All(), declared, "each rule is one variable")
}

func TestNoIDIsWrittenOutsideTheRegistry(t *testing.T) {
	_, others := projectSource(t)
	assert.Empty(t, literalIDs(others), "declare these in internal/rule")
}

func TestLiteralIDsAreFound(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "", `package p
		func report(from, to string, id field.Rule) {}
		const a field.Rule = "declared"
		var _ = field.Problem{Rule: "keyed", Path: "spec"}
		func f() { c.report("x", "y", "argument"); report("x", "y", rule.Props); _ = field.Rule("converted") }`, 0)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{`"declared"`, `"keyed"`, `"argument"`, `"converted"`}, literalIDs([]*ast.File{file}))
}

// literalIDs returns the string literals that stand where a field.Rule belongs.
func literalIDs(files []*ast.File) []string {
	rules := ruleArguments(files)
	for _, spec := range find[*ast.ValueSpec](files...) {
		if isRule(spec.Type) {
			rules = append(rules, spec.Values...)
		}
	}
	for _, pair := range find[*ast.KeyValueExpr](files...) {
		if isRule(pair.Key) {
			rules = append(rules, pair.Value)
		}
	}
	var literals []string
	for _, e := range rules {
		if literal, ok := e.(*ast.BasicLit); ok && quotedID.MatchString(literal.Value) {
			literals = append(literals, literal.Value)
		}
	}
	return literals
}

// ruleArguments returns what calls pass as a field.Rule. It matches functions by name, and unexported ones by package
// too, since checking types would compile the CDK.
func ruleArguments(files []*ast.File) []ast.Expr {
	qualified := func(file *ast.File, name string) string {
		if ast.IsExported(name) {
			return name
		}
		return file.Name.Name + "." + name
	}
	indexes := map[string][]int{"Rule": {0}}
	for _, file := range files {
		for _, function := range find[*ast.FuncDecl](file) {
			name, index := qualified(file, function.Name.Name), 0
			for _, parameter := range function.Type.Params.List {
				if isRule(parameter.Type) && !slices.Contains(indexes[name], index) {
					indexes[name] = append(indexes[name], index)
				}
				index += len(parameter.Names)
			}
		}
	}
	var arguments []ast.Expr
	for _, file := range files {
		for _, call := range find[*ast.CallExpr](file) {
			callee := types.ExprString(call.Fun)
			for _, index := range indexes[qualified(file, callee[strings.LastIndex(callee, ".")+1:])] {
				if index < len(call.Args) {
					arguments = append(arguments, call.Args[index])
				}
			}
		}
	}
	return arguments
}

func isRule(e ast.Expr) bool {
	return e != nil && strings.TrimPrefix(types.ExprString(e), "field.") == "Rule"
}

// projectSource parses the project's Go files but for its tests, which spell ids out in order to pin them.
func projectSource(t *testing.T) (registry, others []*ast.File) {
	const root = "../.."
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && (name[0] == '.' || name == "testdata" || name == "examples" || name == "node_modules" || name == "cdk.out") {
			return filepath.SkipDir
		}
		if filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if filepath.Dir(path) == filepath.Join(root, "internal", "rule") {
			registry = append(registry, file)
		} else {
			others = append(others, file)
		}
		return err
	}))
	require.NotEmpty(t, others)
	return registry, others
}

func find[N ast.Node](files ...*ast.File) []N {
	var found []N
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if n, ok := node.(N); ok {
				found = append(found, n)
			}
		}
	}
	return found
}
