package prometheus

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

var (
	metricName    = regexp.MustCompile(`\b((?:karpenter|operator)_\w+)`)
	selectedLabel = regexp.MustCompile(`(\w+)(?:=|!=|=~)"`)
	reportedLabel = regexp.MustCompile(`\$labels\.(\w+)`)
	droppedLabels = regexp.MustCompile(`without \(([^)]*)\)`)
)

func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Split(match[1], ", ")...)
	}
	return found
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// Other tests hold Metrics to the controller, so it must be all that the rules' text uses.
func TestEachAlertListsTheMetricsAndLabelsInItsText(t *testing.T) {
	for _, a := range alerts {
		t.Run(a.name, func(t *testing.T) {
			var names []string
			dropped, reported := captures(droppedLabels, a.expr), captures(reportedLabel, a.summary+a.firstStep)
			used := slices.DeleteFunc(slices.Concat(captures(selectedLabel, a.expr), dropped, reported), func(label string) bool {
				return label == "instance" || label == "pod" // Prometheus adds these
			})
			for _, metric := range a.metrics {
				names = append(names, metric.Name)
				assert.ElementsMatch(t, distinct(used), metric.Labels)
			}
			assert.ElementsMatch(t, distinct(captures(metricName, a.expr)), names)
			for _, label := range reported {
				assert.NotContains(t, dropped, label)
			}
		})
	}
}

func TestRulesFollowTheVersion(t *testing.T) {
	const fleetMetric = "karpenter_cloudprovider_instance_launch_failures_total"
	for minor, has := range map[int]bool{9: false, 13: false, 14: true, 15: true, 16: true} {
		v := release.Version{Minor: minor}
		assert.Equal(t, has, strings.Contains(RuleFile(v), fleetMetric), "1.%d", minor)
		var listed []string
		for _, metric := range Metrics(v) {
			listed = append(listed, metric.Name)
		}
		assert.ElementsMatch(t, distinct(captures(metricName, RuleFile(v))), listed, "1.%d", minor)
	}
}

func TestPrometheusRuleHoldsTheRuleFile(t *testing.T) {
	v := release.Version{Minor: 14}
	var file map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(RuleFile(v)), &file))
	assert.Equal(t, map[string]any{
		"apiVersion": "monitoring.coreos.com/v1", "kind": "PrometheusRule", "spec": file,
		"metadata": map[string]any{"name": "rules", "namespace": "kube-system", "labels": map[string]string{"release": "main"}},
	}, Manifest(v, "rules", "kube-system", map[string]string{"release": "main"}))
}
