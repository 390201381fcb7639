package karpentertest_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"

	"github.com/cdkkarpenter/cdkkarpenter"
	"github.com/cdkkarpenter/cdkkarpenter/karpentertest"
)

func newApp(references string) awscdk.App {
	return awscdk.NewApp(&awscdk.AppProps{
		BuiltinCloudFormationValidation: new(false), Context: &object{"@aws-cdk/core:defaultCrossStackReferences": references},
	})
}

// addEnvironment adds a platform's stack, and a team's stack with a class and, in a nested stack, another.
func addEnvironment(stage awscdk.Stage) {
	platform := awscdk.NewStack(stage, new("Platform"), nil)
	karpenter := cdkkarpenter.NewKarpenter(platform, new("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: newClusterV2(platform, "Cluster", new("main"))})
	karpenter.AddEC2NodeClass(new("platform"), nil)
	team := awscdk.NewStack(stage, new("Team"), nil)
	class := cdkkarpenter.NewEC2NodeClass(team, new("team"), &cdkkarpenter.EC2NodeClassProps{Karpenter: karpenter})
	cdkkarpenter.NewNodePool(team, new("web"), &cdkkarpenter.NodePoolProps{Karpenter: karpenter, NodeClass: class})
	cdkkarpenter.NewEC2NodeClass(awscdk.NewNestedStack(team, new("Inner"), nil), new("nested"), &cdkkarpenter.EC2NodeClassProps{Karpenter: karpenter})
}

func TestAWholeAppFollowsReferencesBetweenStacks(t *testing.T) {
	for _, references := range []string{"strong", "weak"} {
		app := newApp(references)
		addEnvironment(app)
		k := karpentertest.FromApp(t, app)
		assert.Equal(t, []string{"web"}, slices.Collect(maps.Keys(k.NodePools())))
		platform := k.EC2NodeClass("platform")
		assert.Regexp(t, `^\$\{Platform:KarpenterNodeProfile\w+\}$`, platform.Field(t, "spec", "instanceProfile"))
		for _, name := range []string{"team", "nested"} {
			assert.Equal(t, platform.Get("spec"), k.EC2NodeClass(name).Get("spec"), "%s, with %s references", name, references)
		}
		assert.Equal(t, "main", k.HelmValues().Field(t, "settings", "clusterName"))
		assert.Regexp(t, `^\[\$\{Platform:KarpenterQueue\w+\.Arn\}\]$`, k.ControllerPolicy().Resources("sqs:ReceiveMessage"))
	}
}

func TestStagesKeepTheirClustersApart(t *testing.T) {
	app := newApp("strong")
	dev, prod := awscdk.NewStage(app, new("Dev"), nil), awscdk.NewStage(app, new("Prod"), nil)
	addEnvironment(dev)
	addEnvironment(prod)
	assert.Len(t, karpentertest.FromStage(t, dev).EC2NodeClasses(), 3)
	both := karpentertest.FromApp(panicking{}, app)
	assert.Contains(t, failure(func() { both.NodePools() }), `["Dev-Platform/main" "Prod-Platform/main"]`)
	assert.Contains(t, both.ForCluster("Prod-Platform/main").EC2NodeClass("nested").Get("spec", "instanceProfile"), "${Prod-Platform:")
	assert.Contains(t, failure(func() { karpentertest.FromApp(panicking{}, nil) }), "the app or stage is nil")
}

func TestFieldFailsOnAWrongPath(t *testing.T) {
	pool := karpentertest.Object{"kind": "NodePool", "spec": object{
		"limits": object{"cpu": "8"}, "newer": object{"a": 1.0},
		"template": object{"spec": object{"taints": []any{object{"key": "gpu", "effect": "NoSchedule"}}}},
	}}
	assert.Equal(t, "8", pool.Field(t, "spec", "limits", "cpu"))
	assert.Equal(t, 1.0, pool.Field(t, "spec", "newer", "a"))
	for _, unset := range [][]any{
		{"spec", "weight"}, {"spec", "disruption", "budgets"}, {"spec", "limits", "memory"}, {"spec", "template", "spec", "taints", 0, "value"},
	} {
		assert.Nil(t, pool.Field(t, unset...))
	}
	for want, wrong := range map[string][]any{
		`no field spec.wieght; did you mean "weight"?`:               {"spec", "wieght"},
		`no field spec.disruption.budget; did you mean "budgets"?`:   {"spec", "disruption", "budget"},
		"no field spec.taints; the fields there are disruption, lim": {"spec", "taints"},
		"no field spec.newer.other; the fields there are a":          {"spec", "newer", "other"},
		"spec.template.spec.taints is a list of 1":                   {"spec", "template", "spec", "taints", 1},
		"no spec.template.spec.taints.key":                           {"spec", "template", "spec", "taints", "key"},
		"spec.disruption.budgets is not set":                         {"spec", "disruption", "budgets", 0},
		"spec.limits.cpu is 8":                                       {"spec", "limits", "cpu", "max"},
	} {
		assert.Contains(t, failure(func() { pool.Field(panicking{}, wrong...) }), want)
	}

	values := karpentertest.Object{"replicas": 1.0}
	assert.Nil(t, values.Field(t, "settings", "featureGates", "nodeOverlay"))
	assert.Contains(t, failure(func() { values.Field(panicking{}, "settings", "featureGate") }), `did you mean "featureGates"?`)
}

func TestTaintsAndLabels(t *testing.T) {
	pool := karpentertest.Object{"spec": object{"template": object{
		"metadata": object{"labels": object{"a.b/team": "web"}},
		"spec": object{
			"taints":        []any{object{"key": "gpu", "value": "a10", "effect": "NoSchedule"}},
			"startupTaints": []any{object{"key": "cni", "effect": "NoExecute"}},
		},
	}}}
	assert.Equal(t, map[string]string{"a.b/team": "web"}, pool.Labels())
	assert.Equal(t, []karpentertest.Taint{{Key: "gpu", Value: "a10", Effect: "NoSchedule"}}, pool.Taints())
	assert.Equal(t, []karpentertest.Taint{{Key: "cni", Effect: "NoExecute"}}, pool.StartupTaints())
}
