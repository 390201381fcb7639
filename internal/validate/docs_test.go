package validate

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/rules.md")

func TestDocsListTheRules(t *testing.T) {
	const path, marker = "../../docs/rules.md", "<!-- The rest is generated: go test ./internal/validate -run Docs -update -->\n"
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	intro, _, found := strings.Cut(string(page), marker)
	require.True(t, found, "the page has lost its marker")

	want := intro + marker
	for i, heading := range []string{"What the API server refuses", "What the controller refuses later", "What is accepted, yet does not work", "Versions"} {
		want += fmt.Sprintf("\n## %d. %s\n\n| Rule | Severity | Set off by |\n|---|---|---|\n", i+1, heading)
		for _, rule := range Rules {
			if rule.Group == Group(i+1) {
				severity := map[field.Severity]string{field.Error: "error", field.Warning: "warning"}[rule.Severity]
				want += fmt.Sprintf("| `%s` | %s | %s |\n", rule.Name, severity, rule.Description)
			}
		}
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		return
	}
	assert.Equal(t, want, string(page), "run go test ./internal/validate -run Docs -update")
}
