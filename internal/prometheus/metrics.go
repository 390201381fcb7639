package prometheus

import (
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// Metric is one of the controller's metrics, as the rules use it.
type Metric struct {
	Name string
	// Labels are those that a rule selects, groups or reports by.
	Labels []string
	// FailureCounter is true for a counter that the controller does not export before its first failure.
	FailureCounter bool
}

var (
	stateSynced    = Metric{Name: "karpenter_cluster_state_synced"}
	poolUsage      = Metric{Name: "karpenter_nodepools_usage", Labels: []string{"nodepool", "resource_type"}}
	poolLimit      = Metric{Name: "karpenter_nodepools_limit", Labels: []string{"nodepool", "resource_type"}}
	poolCondition  = Metric{Name: "operator_nodepool_status_condition_count", Labels: []string{"name", "reason", "status", "type"}}
	classCondition = Metric{Name: "operator_ec2nodeclass_status_condition_count", Labels: []string{"name", "reason", "status", "type"}}

	providerErrors = Metric{
		Name: "karpenter_cloudprovider_errors_total", Labels: []string{"error", "method"}, FailureCounter: true,
	}
	fleetErrors = Metric{
		Name: "karpenter_cloudprovider_instance_launch_failures_total", Labels: []string{"reason", "zone"}, FailureCounter: true,
	}
	disruptedClaims = Metric{
		Name: "karpenter_nodeclaims_disrupted_total", Labels: []string{"nodepool", "reason"}, FailureCounter: true,
	}
)

// Metrics lists every metric that the rules for v use. Only the leader exports them, and a pool has a limit series
// only if it has limits.
func Metrics(v release.Version) []Metric {
	var used []Metric
	for _, a := range alertsFor(v) {
		for _, metric := range a.metrics {
			if !slices.ContainsFunc(used, func(m Metric) bool { return m.Name == metric.Name }) {
				used = append(used, metric)
			}
		}
	}
	return used
}
