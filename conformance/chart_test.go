package conformance

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

func chartSettings(v release.Version) chart.Settings {
	return chart.Settings{Version: v, ClusterName: "prod", ServiceAccount: "scaler", Region: "eu-west-1"}
}

// installedChart is what the controller chart makes of our values.
type installedChart struct {
	deployment appsv1.Deployment
	account    corev1.ServiceAccount
	container  corev1.Container
	env        map[string]string
}

func installChart(t *testing.T, s chart.Settings, user map[string]any) installedChart {
	t.Helper()
	merged, problems := chart.Values(s, user)
	require.Empty(t, problems)
	objects, err := RenderChart(s.Version, "karpenter", "karpenter", "kube-system", merged)
	require.NoError(t, err)

	got := installedChart{env: map[string]string{}}
	for _, object := range objects {
		if into := map[any]any{"Deployment": &got.deployment, "ServiceAccount": &got.account}[object["kind"]]; into != nil {
			require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object, into, true))
		}
	}
	require.NotEmpty(t, got.deployment.Spec.Template.Spec.Containers)
	got.container = got.deployment.Spec.Template.Spec.Containers[0]
	for _, variable := range got.container.Env {
		require.NotContains(t, got.env, variable.Name, "a variable is set twice")
		got.env[variable.Name] = variable.Value
	}
	return got
}

// templateText joins the controller chart's templates. A line that is not built gets those of the default.
func templateText(t *testing.T, v release.Version) string {
	if !IsBuilt(v) {
		v = conformanceTarget(t).Karpenter
	}
	loaded, err := loadChart(v, "karpenter")
	require.NoError(t, err)
	var text strings.Builder
	for _, file := range loaded.Templates {
		text.Write(file.Data)
	}
	return text.String()
}

func TestChartKeysAreUpstreams(t *testing.T) {
	forEachLine(t, func(t *testing.T, v release.Version) {
		// A map is a group of keys if a template reads one of them by name, unless a template also prints it whole.
		templates := templateText(t, v)
		var theirs []string
		var walk func(prefix string, values map[string]any)
		walk = func(prefix string, values map[string]any) {
			for key, value := range values {
				printedWhole := regexp.MustCompile(`with \.Values\.` + regexp.QuoteMeta(prefix+key) + ` }}\n(.*(#|\$_|:).*\n)*.*toYaml \. `)
				if inner, _ := value.(map[string]any); len(inner) > 0 && !printedWhole.MatchString(templates) {
					walk(prefix+key+".", inner)
				} else {
					theirs = append(theirs, prefix+key)
				}
			}
		}
		walk("", chartDefaults(t, v))
		assert.ElementsMatch(t, theirs, chart.Keys(v))
	})
}

func TestChartReadsOnlyKeysThatWeKnow(t *testing.T) {
	forEachBuiltLine(t, func(t *testing.T, v release.Version) {
		ours := chart.Keys(v)
		for _, match := range regexp.MustCompile(`\.Values\.([\w.]+)`).FindAllStringSubmatch(templateText(t, v), -1) {
			read := match[1] + "."
			known := func(key string) bool { return strings.HasPrefix(read, key+".") || strings.HasPrefix(key, read) }
			assert.True(t, slices.ContainsFunc(ours, known), "a template reads %s", match[1])
		}
	})
}

func TestChartDefaultsPassOurChecks(t *testing.T) {
	forEachLine(t, func(t *testing.T, v release.Version) {
		defaults := chartDefaults(t, v)
		defaults["settings"].(map[string]any)["clusterName"] = "prod"
		defaults["serviceAccount"].(map[string]any)["name"] = "scaler"
		_, problems := chart.Values(chartSettings(v), defaults)
		assert.Empty(t, problems)
		if IsBuilt(v) {
			installChart(t, chartSettings(v), defaults)
		}
	})
}

func TestChartWithLeastSettings(t *testing.T) {
	forEachBuiltLine(t, func(t *testing.T, v release.Version) {
		got := installChart(t, chartSettings(v), nil)

		assert.Subset(t, got.env, map[string]string{"CLUSTER_NAME": "prod", "AWS_REGION": "eu-west-1"})
		for _, name := range []string{"INTERRUPTION_QUEUE", "ISOLATED_VPC", "ENABLE_ZONAL_SHIFT"} {
			assert.NotContains(t, got.env, name)
		}
		assert.Equal(t, "scaler", got.account.Name)
		assert.Empty(t, got.account.Annotations)
		pod := got.deployment.Spec.Template.Spec
		assert.Equal(t, "scaler", pod.ServiceAccountName)
		assert.Equal(t, corev1.DNSDefault, pod.DNSPolicy)
		for _, amounts := range []corev1.ResourceList{got.container.Resources.Requests, got.container.Resources.Limits} {
			assert.Equal(t, "1", amounts.Cpu().String())
			assert.Equal(t, "1Gi", amounts.Memory().String())
		}
		replicas, _ := chart.Replicas(nil)
		assert.EqualValues(t, *got.deployment.Spec.Replicas, replicas)
	})
}

func TestChartWithEverySetting(t *testing.T) {
	forEachBuiltLine(t, func(t *testing.T, v release.Version) {
		s := chartSettings(v)
		s.QueueName, s.IRSARoleArn, s.ImageRepository = "events", "arn:aws:iam::111122223333:role/controller", "mirror.example/controller"
		s.Isolated, s.ZonalShift, s.Gates = true, v.HasZonalShift(), []string{"nodeOverlay", "staticCapacity", "reservedCapacity"}
		got := installChart(t, s, map[string]any{
			"serviceAccount": map[string]any{"annotations": map[string]any{"team": "platform"}},
			"settings":       map[string]any{"featureGates": map[string]any{"nodeRepair": true}},
			"controller": map[string]any{"env": []any{
				map[string]any{"name": "HTTPS_PROXY", "value": "http://proxy.example"},
				map[string]any{"name": "CLUSTER_NAME", "value": "prod"},
			}},
		})

		assert.Subset(t, got.env, map[string]string{
			"INTERRUPTION_QUEUE": "events", "ISOLATED_VPC": "true",
			"AWS_REGION": "eu-west-1", "HTTPS_PROXY": "http://proxy.example",
		})
		assert.Equal(t, s.ZonalShift, got.env["ENABLE_ZONAL_SHIFT"] == "true")
		assert.Subset(t, strings.Split(got.env["FEATURE_GATES"], ","), []string{
			"NodeOverlay=true", "StaticCapacity=true", "ReservedCapacity=true", "NodeRepair=true", "SpotToSpotConsolidation=false",
		})
		assert.Equal(t, map[string]string{"eks.amazonaws.com/role-arn": s.IRSARoleArn, "team": "platform"}, got.account.Annotations)
		assert.Regexp(t, `^mirror\.example/controller:[\d.]+@sha256:`, got.container.Image)
	})
}

func TestChartTakesZerosAndATag(t *testing.T) {
	forEachBuiltLine(t, func(t *testing.T, v release.Version) {
		got := installChart(t, chartSettings(v), map[string]any{
			"terminationGracePeriodSeconds": 0.0,
			"controller":                    map[string]any{"image": map[string]any{"tag": "patched"}},
			"settings":                      map[string]any{"ignoreDRARequests": false, "vmMemoryOverheadPercent": 0.0, "batchIdleDuration": 0.0},
		})
		assert.Subset(t, got.env, map[string]string{"IGNORE_DRA_REQUESTS": "false", "VM_MEMORY_OVERHEAD_PERCENT": "0", "BATCH_IDLE_DURATION": "0"})
		assert.Equal(t, new(int64(0)), got.deployment.Spec.Template.Spec.TerminationGracePeriodSeconds)
		assert.Equal(t, "public.ecr.aws/karpenter/controller:patched", got.container.Image)
	})
}

func TestChartRefusesThePairsOfSettingsThatWeRefuse(t *testing.T) {
	v := versionOf(release.Lines[len(release.Lines)-1])
	if !IsBuilt(v) {
		t.Skipf("only the chart of 1.%d has these settings, and builtLines lacks it", v.Minor)
	}
	keys := []string{
		"enableDRA", "ignoreDRARequests", "awsFeatureGates.draEFA", "awsFeatureGates.draNVIDIAGPU",
		"legacyNodeRepair", "featureGates.terminateFirstRepair",
	}
	refused := 0
	for i, first := range keys {
		for _, second := range keys[:i] {
			for _, on := range [][2]any{{true, true}, {true, false}, {false, true}, {"true", "true"}} {
				user := values.Merge(nested("settings."+first, on[0]), nested("settings."+second, on[1]))
				merged, problems := chart.Values(chartSettings(v), user)
				_, err := RenderChart(v, "karpenter", "karpenter", "kube-system", merged)
				assert.Equal(t, err != nil, len(problems) > 0, "%v: %v, %v", user, err, problems)
				refused += len(problems)
			}
		}
	}
	assert.Positive(t, refused)
}

// nested puts a value at a dotted path.
func nested(path string, value any) map[string]any {
	for _, name := range slices.Backward(strings.Split(path, ".")) {
		value = map[string]any{name: value}
	}
	return value.(map[string]any)
}

// Null is how Helm removes a default. Wherever we let it through, the chart must still make a whole Deployment.
func TestChartSurvivesEveryNullThatWeAccept(t *testing.T) {
	forEachBuiltLine(t, func(t *testing.T, v release.Version) {
		paths := map[string]bool{}
		for _, key := range chart.Keys(v) {
			names := strings.Split(key, ".")
			for i := range names {
				paths[strings.Join(names[:i+1], ".")] = true
			}
		}
		var refused []string
		for _, path := range slices.Sorted(maps.Keys(paths)) {
			if _, problems := chart.Values(chartSettings(v), nested(path, nil)); len(problems) > 0 {
				refused = append(refused, path)
				continue
			}
			t.Run(path, func(t *testing.T) {
				got := installChart(t, chartSettings(v), nested(path, nil))
				assert.Regexp(t, `^(\w+=(true|false),?)+$`, got.env["FEATURE_GATES"]+got.env["AWS_FEATURE_GATES"])
				assert.Regexp(t, `^public\.ecr\.aws/karpenter/controller:[\d.]+(@sha256:\w+)?$`, got.container.Image)
				assert.Subset(t, got.env, map[string]string{"AWS_REGION": "eu-west-1", "METRICS_PORT": "8080", "HEALTH_PROBE_PORT": "8081"})
			})
		}
		assert.NotContains(t, refused, "affinity")
		assert.Contains(t, refused, "controller.metrics")
	})
}
