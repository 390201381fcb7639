// Package prometheus has alert rules on the controller's metrics, as a rule file and as a PrometheusRule.
package prometheus

import (
	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// RuleFile returns the rules for v as the YAML file that Prometheus loads.
func RuleFile(v release.Version) string {
	text, _ := yaml.Marshal(groups(v)) // maps, lists and strings always encode
	return string(text)
}

// Manifest returns the rules for v as the Prometheus Operator's PrometheusRule. Labels may be nil.
func Manifest(v release.Version, name, namespace string, labels map[string]string) map[string]any {
	metadata := map[string]any{"name": name, "namespace": namespace}
	if len(labels) > 0 {
		metadata["labels"] = labels
	}
	return map[string]any{"apiVersion": "monitoring.coreos.com/v1", "kind": "PrometheusRule", "metadata": metadata, "spec": groups(v)}
}

// ChartValues turn on the ServiceMonitor of the controller's chart. Labels may be nil.
func ChartValues(labels map[string]string) map[string]any {
	plain := map[string]any{}
	for key, value := range labels {
		plain[key] = value
	}
	return map[string]any{"serviceMonitor": map[string]any{"enabled": true, "additionalLabels": plain}}
}

func groups(v release.Version) map[string]any {
	var rules []any
	for _, a := range alertsFor(v) {
		rule := map[string]any{
			"alert":       a.name,
			"expr":        a.expr,
			"labels":      map[string]any{"severity": a.severity},
			"annotations": map[string]any{"summary": a.summary, "description": a.firstStep},
		}
		if a.pending != "" {
			rule["for"] = a.pending
		}
		rules = append(rules, rule)
	}
	return map[string]any{"groups": []any{map[string]any{"name": "karpenter", "rules": rules}}}
}
