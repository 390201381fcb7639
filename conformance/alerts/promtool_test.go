package alerts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/prometheus"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// promtool runs in a new folder that holds the files.
func promtool(t *testing.T, files map[string]string, args ...string) {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("PROMTOOL"), "../../.tools/promtool/promtool"))
	require.NoError(t, err, "run make conformance, which installs promtool, or set PROMTOOL to its absolute path")
	program, err = filepath.Abs(program)
	require.NoError(t, err)

	command := exec.Command(program, args...)
	command.Dir = t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(command.Dir, name), []byte(text), 0o600))
	}
	out, err := command.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// ruleFiles returns each distinct rule file, by the first Karpenter line that has it.
func ruleFiles() map[string]string {
	files, previous := map[string]string{}, ""
	for _, line := range release.Lines {
		if file := prometheus.RuleFile(release.Version{Minor: line.Minor}); file != previous {
			files[fmt.Sprintf("1.%d", line.Minor)], previous = file, file
		}
	}
	return files
}

func alertsIn(file string) (names []string) {
	for _, match := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(file, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestPromtoolAcceptsTheRulesOfEveryLine(t *testing.T) {
	files := ruleFiles()
	promtool(t, files, slices.AppendSeq([]string{"check", "rules"}, maps.Keys(files))...)
}

func TestRulesFireAndStayQuiet(t *testing.T) {
	for line, file := range ruleFiles() {
		for _, alert := range alertsIn(file) {
			for name, s := range scenarios[alert] {
				t.Run(line+"/"+alert+"/"+name, func(t *testing.T) {
					promtool(t, map[string]string{"rules.yaml": file, "test.json": s.testFile(t, alert)}, "test", "rules", "test.json")
				})
			}
		}
	}
}

func TestEveryRuleHasACaseThatFiresAndOneThatDoesNot(t *testing.T) {
	tested := map[string]bool{}
	for _, file := range ruleFiles() {
		for _, alert := range alertsIn(file) {
			outcomes := map[bool]bool{}
			for _, s := range scenarios[alert] {
				outcomes[s.fires != ""] = true
			}
			assert.Len(t, outcomes, 2, alert)
			tested[alert] = true
		}
	}
	assert.Len(t, tested, len(scenarios), "some cases are for an alert that no line has")
}

// testFile asks for the series ALERTS, since promtool's own test of alerts would have each case repeat their wording.
func (s scenario) testFile(t *testing.T, alert string) string {
	type object = map[string]any
	var input, expected []object
	for series, values := range s.series {
		input = append(input, object{"series": series, "values": values})
	}
	firing := fmt.Sprintf(`ALERTS{alertname=%q, alertstate="firing"}`, alert)
	query := fmt.Sprintf("max_over_time(%s[20m])", firing)
	if s.fires != "" {
		query, expected = firing, []object{{"labels": s.fires, "value": 1}}
	}
	text, err := json.Marshal(object{
		"rule_files": []string{"rules.yaml"}, "evaluation_interval": "1m",
		"tests": []object{{"interval": "1m", "input_series": input, "promql_expr_test": []object{{
			"expr":      fmt.Sprintf("count without (alertname, alertstate, severity) (%s)", query),
			"eval_time": fmt.Sprintf("%dm", s.minute), "exp_samples": expected,
		}}}},
	})
	require.NoError(t, err)
	return string(text)
}
