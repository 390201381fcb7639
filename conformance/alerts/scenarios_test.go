package alerts

// scenario is a case for promtool.
type scenario struct {
	series series
	minute int
	// fires has the labels of the one alert that is firing at that minute. If it is empty, none has fired in the
	// 20 minutes before.
	fires string
}

// series has a value for each minute, in promtool's notation: "1+0x9" is ten ones, and "_x9" is nine missing samples.
type series = map[string]string

const (
	synced     = `karpenter_cluster_state_synced{pod="a"}`
	nextSynced = `karpenter_cluster_state_synced{pod="b"}`
	usage      = `karpenter_nodepools_usage{pod="a", nodepool="web", resource_type="cpu"}`
	limit      = `karpenter_nodepools_limit{pod="a", nodepool="web", resource_type="cpu"}`
	createErr  = `karpenter_cloudprovider_errors_total{pod="a", method="Create"}`
	overQuota  = `karpenter_cloudprovider_instance_launch_failures_total{pod="a", zone="z", reason="VCPULimitExceeded"}`
	timedOut   = `karpenter_nodeclaims_disrupted_total{pod="a", nodepool="web", reason="registration_timeout"}`
)

var scenarios = map[string]map[string]scenario{
	"KarpenterMetricsMissing": {
		"never scraped":   {series{`up{job="other"}`: "1+0x20"}, 20, `{}`},
		"the leader dies": {series{synced: "1+0x9 stale"}, 26, `{}`},
		"a new leader":    {series{synced: "1+0x9 stale", nextSynced: "_x13 1+0x40"}, 30, ""},
	},
	"KarpenterStateNotSynced": {
		"stuck":                {series{synced: "0+0x20"}, 20, `{}`},
		"stuck in two leaders": {series{synced: "0+0x9 stale", nextSynced: "_x10 0+0x10"}, 20, `{}`},
		"starting":             {series{synced: "0 0 1+0x30"}, 30, ""},
		"one of two clusters": {series{
			`karpenter_cluster_state_synced{cluster="one"}`: "0+0x20", `karpenter_cluster_state_synced{cluster="two"}`: "1+0x20",
		}, 20, `{cluster="one"}`},
	},
	"KarpenterNodePoolNearLimit": {
		"over nine tenths": {series{usage: "91+0x20", limit: "100+0x20"}, 20, `{nodepool="web", resource_type="cpu"}`},
		"nine tenths":      {series{usage: "90+0x20", limit: "100+0x20"}, 20, ""},
		"a short peak":     {series{usage: "100+0x9 50+0x20", limit: "100+0x30"}, 30, ""},
		"no limit":         {series{usage: "91+0x20"}, 20, ""},
		"paused":           {series{usage: "8+0x20", limit: "0+0x20"}, 20, ""},
	},
	"KarpenterNodePoolNotReady":  readiness("operator_nodepool_status_condition_count"),
	"KarpenterNodeClassNotReady": readiness("operator_ec2nodeclass_status_condition_count"),
	"KarpenterLaunchesFailing": {
		"from the first error on": {series{createErr: "_x10 1+1x20"}, 25, `{method="Create"}`},
		"every third minute":      {series{createErr: "1 1 1 2 2 2 3 3 3 4 4 4 5 5 5 6 6 6 7 7 7"}, 20, `{method="Create"}`},
		"one burst":               {series{createErr: "_x10 1 5 9+0x40"}, 35, ""},
		"another method":          {series{`karpenter_cloudprovider_errors_total{method="Delete"}`: "1+1x30"}, 30, ""},
	},
	"KarpenterLaunchesHitAccountLimit": {
		"the first refusal": {series{overQuota: "_x10 6+0x10"}, 10, `{reason="VCPULimitExceeded", zone="z"}`},
		"a later refusal":   {series{overQuota: "6+0x99 7+0x10"}, 101, `{reason="VCPULimitExceeded", zone="z"}`},
		"a lack of capacity": {series{
			`karpenter_cloudprovider_instance_launch_failures_total{zone="z", reason="LaunchFailed"}`: "1+1x30",
		}, 30, ""},
	},
	"KarpenterNodesNotRegistering": {
		"the first timeout":                 {series{timedOut: "_x10 1+0x10"}, 10, `{nodepool="web", reason="registration_timeout"}`},
		"between two of them":               {series{timedOut: "1+0x99 2+0x20"}, 116, `{nodepool="web", reason="registration_timeout"}`},
		"an old timeout":                    {series{timedOut: "1+0x60"}, 55, ""},
		"an old timeout and missed scrapes": {series{timedOut: "1+0x59 stale _x9 1+0x60"}, 105, ""},
		"consolidation":                     {series{`karpenter_nodeclaims_disrupted_total{nodepool="web", reason="underutilized"}`: "1+1x30"}, 30, ""},
	},
}

func readiness(metric string) map[string]scenario {
	condition := func(labels string) string { return metric + `{pod="a", name="web", ` + labels + `}` }
	ready, failed := condition(`type="Ready", status="True"`), condition(`type="Ready", status="False", reason="Failed"`)
	unknown := condition(`type="Ready", status="Unknown", reason="AwaitingReconciliation"`)
	return map[string]scenario{
		"false":               {series{failed: "1+0x20"}, 20, `{name="web", type="Ready"}`},
		"unknown, then false": {series{unknown: "1+0x9 stale", failed: "_x10 1+0x10"}, 20, `{name="web", type="Ready"}`},
		"just created":        {series{unknown: "1 1 stale", ready: "_x2 1+0x30"}, 30, ""},
		"another condition":   {series{ready: "1+0x30", condition(`type="Other", status="Unknown"`): "1+0x30"}, 30, ""},
	}
}
