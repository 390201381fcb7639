package set_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/set"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

func karpenterOn(minor int, kubernetes release.Kubernetes) release.Target {
	return release.Target{Karpenter: release.Version{Minor: minor, Chart: fmt.Sprintf("1.%d.0", minor)}, Kubernetes: kubernetes}
}

// readAndCheck takes a text through the steps of a synthesis, in an installation with that many subnets.
func readAndCheck(text string, target release.Target, subnets int) (*set.Set, field.Problems) {
	result := migrate.Read("in.yaml", []byte(text), migrate.Options{ClusterName: "demo", Kubernetes: target.Kubernetes, Values: map[string]string{"N": "5"}})
	objects := &set.Set{}
	for _, imported := range result.Objects {
		objects.Add(set.FromImport(imported))
	}
	for _, variant := range result.Variants {
		objects.AwaitBase(variant, objects.Add)
	}
	objects.CopyVariants()
	for _, e := range objects.Entries {
		if e.Kind() == manifest.KindEC2NodeClass {
			e.CompleteClass(set.Installed{
				SubnetIDs: slices.Repeat([]string{"subnet-1"}, subnets), SecurityGroupIDs: []string{"sg-1"}, Profile: func() string { return "nodes" },
			})
		}
	}
	return objects, slices.Concat(append(objects.Check(target), result.Problems)...)
}

func rulesOf(problems field.Problems) (ids []field.Rule) {
	for _, p := range problems {
		ids = append(ids, p.Rule)
	}
	return ids
}

func classWith(spec string) string {
	return "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: main}\nspec: {" + spec + "}\n"
}

func TestSilentMistakesAreReportedWithoutAnError(t *testing.T) {
	for name, want := range map[string]field.Rule{
		"agent-not-ready-as-lasting-taint":        rule.StartupTaint,
		"bottlerocket-pki-trusted-as-text":        rule.BottlerocketValue,
		"bottlerocket-root-volume-on-system-disk": rule.RootVolume,
		"budget-window-leaves-drift-uncapped":     rule.ScheduledBudgets,
		"budget-window-never-opens":               rule.BudgetNoEffect,
		"cpu-list-excludes-every-size":            rule.NoInstanceType,
		"custom-family-without-user-data":         rule.UserDataFormat,
		"helm-template-in-quotes":                 rule.TemplateLeftover,
		"image-gc-high-below-default-low":         rule.KubeletDefault,
		"max-pods-one":                            rule.NoRoomForPods,
		"node-config-misshapen":                   rule.NodeConfig,
		"node-config-on-al2":                      rule.UserDataFormat,
		"taint-operator-wrong-advice":             rule.TaintField,
		"terraform-escape-in-user-data":           rule.TemplateLeftover,
	} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("../../testdata/silent", name+".yaml"))
			require.NoError(t, err)
			_, problems := readAndCheck(string(text), karpenterOn(14, 32), 1)
			assert.Contains(t, rulesOf(problems), want)
			assert.Empty(t, problems.Only(field.Error))
			t.Log(problems)
		})
	}
}

func TestATaintOfV1HasNoOperator(t *testing.T) {
	_, problems := readAndCheck(classWith("")+`---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: work}
spec: {template: {spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}, startupTaints: [{key: a, operator: Exists, effect: NoSchedule}]}}}
`, karpenterOn(14, 34), 1)
	require.Len(t, problems.Only(field.Error), 1)
	assert.Contains(t, problems.Only(field.Error)[0].String(), "startupTaints[0].operator: a taint has no operator")
}

const pinnedImage = "amiSelectorTerms: [{alias: al2023@v20260101}], "

func TestFurtherKubeletSettingsAreRenderedOn115(t *testing.T) {
	objects, problems := readAndCheck(classWith(pinnedImage+`kubelet: {podsPerCore: 9, maxPods: "vcpus * 8", serializeImagePulls: no, registryPullQPS: ${N},
		featureGates: {A: true}, evictionHard: {memory.available: 7.125%}, evictionMinimumReclaim: {nodefs.available: 1Gi}}`), karpenterOn(15, 34), 1)
	require.Equal(t, []field.Rule{rule.KubeletExpression}, rulesOf(problems))
	assert.Contains(t, problems[0].Message, `"vcpus * 8" is an expression`)
	document, err := objects.Entries[0].Document()
	require.NoError(t, err)
	assert.Equal(t, map[string]any{
		"podsPerCore": 9.0, "maxPods": "vcpus * 8", "serializeImagePulls": false, "registryPullQPS": 5.0, "featureGates": map[string]any{"A": true},
		"evictionHard": map[string]any{"memory.available": "7.125%"}, "evictionMinimumReclaim": map[string]any{"nodefs.available": "1Gi"},
	}, values.Get(document, "spec", "kubelet"))
}

func TestFurtherKubeletSettingsThatKarpenterRefuses(t *testing.T) {
	for _, tc := range []struct {
		minor      int
		spec, want string
	}{
		{14, pinnedImage + "kubelet: {serializeImagePulls: false}", "in.yaml:4: spec.kubelet.serializeImagePulls: this kubelet setting needs Karpenter 1.15"},
		{14, pinnedImage + "kubelet: {maxPods: vcpus * 8}", "an expression in place of a number needs Karpenter 1.15"},
		{15, pinnedImage + "kubelet: {serializeImagePull: false}", `did you mean "serializeImagePulls"`},
		{15, pinnedImage + "kubelet: {maxPod: 5}", `did you mean "maxPods"`},
		{15, pinnedImage + "kubelet: {somethingElse: 5}", "unknown field"},
		{15, pinnedImage + "kubelet: {serializeImagePulls: 5}", "want true or false"},
		{15, pinnedImage + "kubelet: {podPidsLimit: 1.5}", "want a whole number"},
		{15, pinnedImage + "kubelet: {shutdownGracePeriod: 30}", "want a duration"},
		{15, pinnedImage + "kubelet: {cpuManagerPolicy: ${NOPE}}", "has no value"},
		{15, pinnedImage + "kubelet: {evictionMinimumReclaim: {memory.free: 1Gi}}", "memory.available"},
		{15, pinnedImage + "kubelet: {registerWithTaints: []}", "on the pool"},
		{15, "amiSelectorTerms: [{alias: bottlerocket@v1.50.0}], kubelet: {serializeImagePulls: false}", "only AL2023"},
	} {
		_, problems := readAndCheck(classWith(tc.spec), karpenterOn(tc.minor, 34), 1)
		require.Len(t, problems, 1, tc.spec)
		assert.Equal(t, field.Error, problems[0].Severity, tc.spec)
		assert.Contains(t, problems[0].String(), tc.want)
	}
}

func TestTooManyDefaultSubnetsBlameTheInstallation(t *testing.T) {
	_, problems := readAndCheck(classWith(pinnedImage), karpenterOn(14, 34), 30)
	assert.Empty(t, problems)
	_, problems = readAndCheck(classWith(pinnedImage), karpenterOn(14, 34), 31)
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Message, "the installation has 31 subnets")
	assert.NotContains(t, strings.ToLower(problems[0].String()), "selectorterms")
}
