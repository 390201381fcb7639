package alerts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/prometheus"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

var newest = release.Version{Minor: release.Lines[len(release.Lines)-1].Minor}

// promtool runs in a new folder that holds the files.
func promtool(t *testing.T, files map[string]string, args ...string) {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("PROMTOOL"), "../../.tools/promtool/promtool"))
	require.NoError(t, err, "run make test, which installs promtool, or set PROMTOOL to its absolute path")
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

func TestPromtoolAcceptsTheRulesOfEveryLine(t *testing.T) {
	files, args := map[string]string{}, []string{"check", "rules"}
	for _, line := range release.Lines {
		name := fmt.Sprintf("1.%d.yaml", line.Minor)
		files[name], args = prometheus.RuleFile(release.Version{Minor: line.Minor}), append(args, name)
	}
	promtool(t, files, args...)
}

func TestRulesFireAndStayQuiet(t *testing.T) {
	for alert, cases := range scenarios {
		for name, s := range cases {
			t.Run(alert+"/"+name, func(t *testing.T) {
				files := map[string]string{"rules.yaml": prometheus.RuleFile(newest), "test.json": s.testFile(t, alert)}
				promtool(t, files, "test", "rules", "test.json")
			})
		}
	}
}

func TestEveryRuleHasACaseThatFiresAndOneThatDoesNot(t *testing.T) {
	rules := regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(prometheus.RuleFile(newest), -1)
	require.Len(t, rules, len(scenarios))
	for _, rule := range rules {
		outcomes := map[bool]bool{}
		for _, s := range scenarios[rule[1]] {
			outcomes[s.fires != ""] = true
		}
		assert.Len(t, outcomes, 2, rule[1])
	}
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
