package prometheus

import (
	"fmt"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

type alert struct {
	name string
	// since is the first minor version that has the alert's metrics. Zero means every version.
	since    int
	metrics  []Metric
	expr     string
	pending  string
	severity string
	summary  string
	// firstStep says what to look at first.
	firstStep string
}

// replica holds the labels that change when another pod becomes the leader. Dropping only these keeps an alert going
// through that change, and keeps the labels by which a shared Prometheus tells clusters apart.
const replica = "instance, pod"

// There is no alert on karpenter_scheduler_unschedulable_pods_count, which keeps its last value once no pod is pending.
var alerts = []alert{
	{
		name: "KarpenterMetricsMissing", metrics: []Metric{stateSynced},
		expr:    fmt.Sprintf("absent(%s)", stateSynced.Name),
		pending: "15m", severity: "critical",
		summary: "Prometheus has no metrics from a Karpenter leader, so the other Karpenter alerts cannot fire.",
		firstStep: "Check that the controller's pods are running. If they are, check that Prometheus has them as targets, " +
			"and that their ServiceMonitor exists.",
	},
	{
		name: "KarpenterStateNotSynced", metrics: []Metric{stateSynced},
		expr:    fmt.Sprintf("max without (%s) (%s) == 0", replica, stateSynced.Name),
		pending: "15m", severity: "critical",
		summary:   "Karpenter's view of the cluster is not synced, so it launches and disrupts no nodes.",
		firstStep: "Run kubectl get nodeclaims, and describe those that have not launched.",
	},
	{
		name: "KarpenterNodePoolNearLimit", metrics: []Metric{poolUsage, poolLimit},
		// A limit of zero is how a pool is paused.
		expr:    fmt.Sprintf("max without (%[1]s) (%[2]s) / (max without (%[1]s) (%[3]s) > 0) > 0.9", replica, poolUsage.Name, poolLimit.Name),
		pending: "15m", severity: "warning",
		summary:   "NodePool {{ $labels.nodepool }} uses {{ $value | humanizePercentage }} of its {{ $labels.resource_type }} limit.",
		firstStep: "At the limit the pool launches no more nodes. Find the workload that grew, or raise the limit.",
	},
	{
		name: "KarpenterNodePoolNotReady", metrics: []Metric{poolCondition},
		expr:    notReady(poolCondition),
		pending: "15m", severity: "warning",
		summary:   "NodePool {{ $labels.name }} is not ready, so it launches no nodes.",
		firstStep: "Run kubectl describe nodepool {{ $labels.name }}, and read its conditions.",
	},
	{
		name: "KarpenterNodeClassNotReady", metrics: []Metric{classCondition},
		expr:    notReady(classCondition),
		pending: "15m", severity: "warning",
		summary:   "EC2NodeClass {{ $labels.name }} is not ready, so its pools launch no nodes.",
		firstStep: "Run kubectl describe ec2nodeclass {{ $labels.name }}, and read its conditions.",
	},
	{
		name: "KarpenterLaunchesFailing", metrics: []Metric{providerErrors},
		// The window is shorter than the wait, so that one burst of errors, from which Karpenter recovers, is no alert.
		expr:    counted(providerErrors, `method="Create"`, "5m"),
		pending: "15m", severity: "warning",
		summary:   "Karpenter's launches keep failing{{ with $labels.error }} with {{ . }}{{ end }}.",
		firstStep: "Search the controller's log for the errors of CreateFleet.",
	},
	{
		name: "KarpenterLaunchesHitAccountLimit", since: 14, metrics: []Metric{fleetErrors},
		// Karpenter takes these for a lack of capacity and tries other offerings, so they may cause no other alert.
		expr: counted(fleetErrors,
			`reason=~"VCPULimitExceeded|SpotQuotaExceeded|FleetQuotaExceeded|InsufficientFreeAddressesInSubnet"`, "30m"),
		severity:  "warning",
		summary:   "EC2 refused a launch in {{ $labels.zone }} with {{ $labels.reason }}.",
		firstStep: "Raise that quota in Service Quotas, or give the class a subnet with free addresses.",
	},
	{
		name: "KarpenterNodesNotRegistering", metrics: []Metric{disruptedClaims},
		// Each attempt takes 15 minutes to time out, so a shorter window would resolve the alert between two of them.
		expr:     counted(disruptedClaims, `reason="registration_timeout"`, "30m"),
		severity: "warning",
		summary:  "An instance of NodePool {{ $labels.nodepool }} launched, but did not join the cluster in 15 minutes.",
		firstStep: "Check the node role's cluster access, and the route from the subnet to the API server. " +
			"Then read the console output of the next instance.",
	},
}

func alertsFor(v release.Version) []alert {
	return slices.DeleteFunc(slices.Clone(alerts), func(a alert) bool { return a.since > v.Minor })
}

// notReady drops the status and the reason, so that a change in either does not start the wait again.
func notReady(condition Metric) string {
	return fmt.Sprintf(`max without (%s, reason, status) (%s{type="Ready", status!="True"}) > 0`, replica, condition.Name)
}

// counted matches a counter that counted an event within the window. A series appears at its first event, which
// increase misses, so a series that is new counts too. One that only missed some scrapes is not new.
func counted(counter Metric, selector, window string) string {
	return fmt.Sprintf("sum without (%[1]s) (increase(%[2]s[%[3]s]) > 0 or (%[2]s unless last_over_time(%[2]s[1h] offset %[3]s)))",
		replica, counter.Name+"{"+selector+"}", window)
}
