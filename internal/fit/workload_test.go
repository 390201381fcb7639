package fit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryKindOfWorkloadIsRead(t *testing.T) {
	const template = "template: {spec: {containers: [{name: c}]}}"
	var got []string
	for _, w := range workloadsOf(t,
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: shop}, spec: {"+template+"}}",
		"{apiVersion: v1, kind: Service, metadata: {name: skipped}}",
		"{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: skipped}}",
		"{apiVersion: v1, kind: List, items: [{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: b}, spec: {"+template+"}}]}",
		"{apiVersion: batch/v1, kind: Job, metadata: {generateName: c-}, spec: {"+template+"}}",
		"{apiVersion: batch/v1, kind: CronJob, metadata: {name: e}, spec: {jobTemplate: {spec: {"+template+"}}}}",
		daemonSetYAML("", ""), podYAML("", ""),
	) {
		got = append(got, w.String())
	}
	assert.Equal(t, []string{"Deployment shop/a", "StatefulSet b", "Job c-", "CronJob e", "DaemonSet d", "Pod p"}, got)
}

func TestRequests(t *testing.T) {
	const sidecar, setup = "{restartPolicy: Always, resources: {requests: {cpu: 200m}}}", "{resources: {limits: {cpu: 2}}}"
	for fields, want := range map[string]float64{
		"":                                  1000,
		"overhead: {cpu: 0.07}":             1070,
		"resources: {requests: {cpu: 3}}":   3000,
		"resources: {limits: {cpu: 3}}":     1000,
		"initContainers: [" + setup + "]":   2000,
		"initContainers: [" + sidecar + "]": 1200,
		"initContainers: [" + sidecar + ", " + setup + "]": 2200,
		"initContainers: [" + setup + ", " + sidecar + "]": 2000,
	} {
		assert.Equal(t, resources{cpu: want, pods: 1}, workloadsOf(t, podYAML("cpu: 1", fields))[0].requests, fields)
	}
}

func TestABadWorkloadIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		podYAML("memory: 1GB", ""):                                     `got "1GB", want a quantity`,
		podYAML("cpu: -1", ""):                                         `got "-1", want a quantity`,
		podYAML("", "tolerations: [{key: a, operator: In}]"):           `got the operator "In"`,
		podYAML("", "affinity: {nodeAffinity: {required: []}}"):        "Kubernetes has no such field here",
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}": "has no containers at spec.template.spec.containers",
		"{apiVersion: apps/v1, kind: deployment}":                      `want "Deployment"`,
		"replicaCount: 1":                                              "got no kind",
	} {
		workloads, problems := ReadWorkloads("w.yaml", []byte("---\n"+text))
		assert.Empty(t, workloads)
		require.Len(t, problems, 1, text)
		assert.Contains(t, problems[0].String(), want)
		assert.Equal(t, "w.yaml", problems[0].Position.File)
	}
}
