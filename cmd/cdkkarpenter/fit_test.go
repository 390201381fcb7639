package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/plan"
)

// deploymentOf spells a Deployment in the namespace shop, whose pods ask for some CPU.
func deploymentOf(name string, replicas int, cpu, podFields string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: shop}, spec: {replicas: %d, template: {metadata: {labels: {app: %[1]s}},
  spec: {containers: [{name: app, resources: {requests: {cpu: %[3]s}}}], %s}}}}
`, name, replicas, cpu, podFields)
}

// An m5.xlarge has 3920m for pods, and costs USD 0.192 an hour.
func TestFit(t *testing.T) {
	o := invoke("fit", poolsFile, workloadsFile, "-o", "json")
	assert.JSONEq(t, `{
		"workloads": [{"kind": "Deployment", "namespace": "default", "name": "shop", "verdict": "fits", "replicas": 1, "placed": 1, "running": 0,
			"pool": "web", "places": [{"pool": "web", "capacityType": "on-demand", "count": 1}], "reason": ""}],
		"nodes": [{"pool": "web", "instanceType": "m5.xlarge", "capacityType": "on-demand", "count": 1, "pods": 1, "cpuPercent": 77,
			"memoryPercent": 0, "hourlyCost": {"low": 0.192, "high": 0.192}, "dearestType": "m5.xlarge"}],
		"pools": [{"name": "web", "liveNodes": 0, "newNodes": 1, "limits": [{"resource": "cpu", "used": "4", "limit": "100", "percent": 4}]}],
		"hourlyCost": {"low": 0.192, "high": 0.192}, "monthlyCost": {"low": 140.16, "high": 140.16}, "liveHourlyCost": {"low": 0, "high": 0},
		"currency": "USD", "unpricedNodes": 0, "problems": [], "unread": []}`, without(t, o, "prices", "notes", "skipped"))
	assert.Zero(t, o.status)
	assert.Contains(t, invoke("fit", poolsFile).err, "the sources have no workload")
	assert.Contains(t, invoke("fit", workloadsFile).err, "the sources have no NodePool")
}

func TestTheExitStatusOfFit(t *testing.T) {
	unfit, unknown := []string{"fit", templateFile, workloadsFile, "--set", "MaxPods=20"}, []string{"fit", templateFile}
	assert.Equal(t, "web: needs 3 of cpu, and the largest type has 1930m", asReport(t, 1, unfit...).workload(t, "shop").Reason)
	assert.Equal(t, plan.Unknown, asReport(t, 1, unknown...).Workloads[0].Verdict, "maxPods is not known")
	for failOn, want := range map[string][2]int{"unknown": {1, 1}, "unfit": {1, 0}, "never": {0, 0}} {
		got := [2]int{invoke(append(unfit, "--fail-on", failOn)...).status, invoke(append(unknown, "--fail-on", failOn)...).status}
		assert.Equal(t, want, got, failOn)
	}
}

// A c6i.2xlarge has 7910m, which holds the DaemonSet and seven pods. The limit allows five such nodes.
func TestFitAtTheAutoscalersMaximum(t *testing.T) {
	assert.Equal(t, 14, asReport(t, 0, "fit", "testdata/shop").workload(t, "web").Placed)
	r := asReport(t, 1, "fit", "--at-maximum", "testdata/shop")
	assertUnfit(t, r.workload(t, "web"), 35, "limit on cpu")
	assert.Equal(t, 5, r.workload(t, "logs").Placed)
	assert.Equal(t, plan.Cost{Low: 1.7, High: 1.92}, r.HourlyCost)
}

func TestTheManualShowsWhatFitPrints(t *testing.T) {
	page, err := os.ReadFile("../../docs/fit.md")
	require.NoError(t, err)
	shown := regexp.MustCompile("(?s)```text\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, shown)
	assert.Contains(t, invoke("fit", "testdata/shop", "--at-maximum").out, string(shown[1]))
}

func TestFitStaysShortForManyWorkloads(t *testing.T) {
	var text strings.Builder
	for i := range 300 {
		text.WriteString(deploymentOf(fmt.Sprint("small", i), 1, "10m", "") + deploymentOf(fmt.Sprint("large", i), 2, fmt.Sprint(5+i%30), ""))
	}
	o := pipe(text.String(), "fit", poolsFile, "-")
	assert.True(t, strings.HasPrefix(o.out, "There is no place for 600 replicas, in 300 of 600 workloads. Karpenter launches 6 nodes"), o.out)
	assert.Contains(t, o.out, "10 workloads: fit no pool")
	assert.Contains(t, o.out, "And 10 more causes")
	assert.Contains(t, o.out, "And 280 more workloads")
	assert.Less(t, strings.Count(o.out, "\n"), 130)
	assert.Contains(t, pipe(text.String(), "fit", poolsFile, "-", "--limit", "0").out, "shop/large299")
}

func TestWhatFitCannotKnowIsNoPass(t *testing.T) {
	const claim = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"
	for text, want := range map[string]string{
		deploymentOf("a", 1, "1", claim):                           "PersistentVolumeClaim shop/data, which is not in the sources",
		deploymentOf("a", 1, "1", "schedulerName: volcano"):        "volcano",
		deploymentOf("a", 1, "1", "resourceClaims: [{name: gpu}]"): "resourceClaims",
		deploymentOf("a", 200_000, "1", ""):                        "beyond the 150000 pods",
		strings.Replace(deploymentOf("a", 1, "1", ""), "apps/v1, kind: Deployment", "example.com/v1, kind: Fleet", 1): "a Fleet of example.com/v1",
	} {
		w := asReport(t, 1, "fit", poolsFile, file(t, text)).workload(t, "a")
		assert.Equal(t, plan.Unknown, w.Verdict, want)
		assert.Contains(t, w.Reason, want)
	}
	assert.Len(t, asReport(t, 1, "fit", poolsFile, file(t, deploymentOf("a", 1, "1", claim))).Nodes, 1, "the cost still has its node")
}

func TestFitNamesTheObjectsWhosePodsOnlyAnOperatorKnows(t *testing.T) {
	const prometheus = "{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: a}, spec: {replicas: 2}}"
	assert.Contains(t, pipe(prometheus, "fit", poolsFile, workloadsFile, "-").out, "other kinds: Prometheus (1), Service (1).")
}

func TestAWorkloadWithoutReplicasIsNoFailure(t *testing.T) {
	r := asReport(t, 0, "fit", poolsFile, file(t, deploymentOf("small", 0, "1", "")+deploymentOf("large", 0, "9", "")))
	assert.Empty(t, r.Nodes)
	assert.Equal(t, "web", r.workload(t, "small").Pool)
	assert.Contains(t, r.workload(t, "large").Reason, "one would have no place: web: needs 9 of cpu")
}

func TestFitWithAnAccountsPrices(t *testing.T) {
	spot := file(t, edited(t, poolsFile, "[on-demand]", "[spot]"))
	estimate := asReport(t, 0, "fit", spot, workloadsFile)
	assert.Equal(t, plan.Cost{Low: 0.0192, High: 0.192}, estimate.HourlyCost)
	assert.Contains(t, strings.Join(estimate.Prices, " "), "Without Spot prices")

	record := `{"AvailabilityZone": "eu-west-1%s", "InstanceType": "m5.xlarge", "ProductDescription": "Linux/UNIX", "SpotPrice": "%s"}`
	history := file(t, `{"SpotPriceHistory": [`+fmt.Sprintf(record, "a", "0.07")+","+fmt.Sprintf(record, "b", "0.09")+"]}")
	known := asReport(t, 0, "fit", spot, workloadsFile, "--account", history)
	assert.Equal(t, plan.Cost{Low: 0.07, High: 0.09}, known.HourlyCost)
	assert.NotContains(t, strings.Join(known.Prices, " "), "us-east-1")

	o := invoke("fit", spot, workloadsFile, "--account", history, "--region", "us-west-2")
	assert.Equal(t, 2, o.status)
	assert.Contains(t, o.out, "the data of eu-west-1, and the cluster is in us-west-2")
}

func TestFitSkipsNoWorkloadForAMisspeltKind(t *testing.T) {
	for _, kind := range []string{"deployment", "Deploymnet", "Deployment."} {
		o := pipe(edited(t, workloadsFile, "kind: Deployment", "kind: "+kind), "fit", poolsFile, "-")
		assert.Equal(t, 2, o.status, kind)
		assert.Contains(t, o.err, `want "Deployment"`, kind)
	}
	assert.Zero(t, pipe("{apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: a}}", "fit", poolsFile, workloadsFile, "-").status)
}

func TestAWorkloadWithAPlaceholderIsUnknown(t *testing.T) {
	pod := func(container, fields string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, " + container + "}], " + fields + "}}"
	}
	const terms = "{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [${X}]}]}]}}"
	for _, text := range []string{
		pod("", "nodeSelector: {kubernetes.io/arch: ${X}}"), pod("", "nodeSelector: ${X}"), pod("", "tolerations: [{key: ${X}}]"),
		pod("", "affinity: {nodeAffinity: "+terms+"}"), pod("", "affinity: ${X}"), pod("", "initContainers: ${X}"),
		pod("resources: {limits: {cpu: ${X}}}", ""), pod("resources: ${X}", ""),
	} {
		o := pipe(text, "fit", poolsFile, "-")
		assert.Contains(t, o.out, "Pod default/p: unknown\n  its ", text)
		assert.Equal(t, 1, o.status, text)
	}
	assert.Contains(t, pipe(pod("resources: {limits: {cpu: ${X}}}", ""), "fit", poolsFile, "-", "--set", "X=3").out, "m5.xlarge")
	assert.Contains(t, pipe(pod("image: ${X}", ""), "fit", poolsFile, "-").out, "m5.large")

	daemonSet := "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: d}, spec: {template: {spec: {containers: [{resources: {limits: {cpu: ${X}}}}]}}}}"
	assert.Contains(t, pipe(daemonSet, "fit", poolsFile, workloadsFile, "-").out, "web: cannot be known, since DaemonSet default/d may run on it")
}

func TestADaemonSetFailsOnlyIfItIsTooLarge(t *testing.T) {
	daemonSet := func(cpu, podFields string) string {
		return file(t, strings.NewReplacer("Deployment", "DaemonSet", "replicas: 1, ", "").Replace(deploymentOf("a", 1, cpu, podFields)))
	}
	assertUnfit(t, asReport(t, 1, "fit", poolsFile, daemonSet("5", "")).workload(t, "a"), 0, "needs 5 of cpu")
	windows := asReport(t, 0, "fit", poolsFile, daemonSet("1", "nodeSelector: {kubernetes.io/os: windows}")).workload(t, "a")
	assert.Contains(t, windows.Reason, "runs on no new node")
}

func TestOnlyAKnownKindMustSpellItsSpec(t *testing.T) {
	const object = "{apiVersion: %s, kind: %s, metadata: {name: a}, specs: [{}]}"
	assert.Zero(t, pipe(fmt.Sprintf(object, "cilium.io/v2", "CiliumNetworkPolicy"), "fit", poolsFile, workloadsFile, "-").status)
	assert.Contains(t, pipe(fmt.Sprintf(object, "argoproj.io/v1alpha1", "Rollout"), "fit", poolsFile, workloadsFile, "-").out, `did you mean "spec"?`)
}
