package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// These tests hold each row of the version table to the files of that release. Only the default's code is run.

func versionOf(line release.Line) release.Version {
	return release.Version{Minor: line.Minor, Chart: fmt.Sprintf("1.%d.0", line.Minor)}
}

func forEachLine(t *testing.T, test func(*testing.T, release.Version)) {
	for _, line := range release.Lines {
		t.Run(fmt.Sprintf("1.%d", line.Minor), func(t *testing.T) { test(t, versionOf(line)) })
	}
}

// installedCRDs are those that the version's CRD chart makes of our values.
func installedCRDs(t *testing.T, v release.Version) []*apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	objects, err := RenderChart(v, "karpenter-crd", "karpenter-crd", "kube-system", chart.CRDValues())
	require.NoError(t, err)
	crds := make([]*apiextensionsv1.CustomResourceDefinition, len(objects))
	for i, object := range objects {
		crds[i] = &apiextensionsv1.CustomResourceDefinition{}
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object, crds[i]))
	}
	return crds
}

func TestCRDChartHoldsOurCRDsAndKeepsThem(t *testing.T) {
	forEachLine(t, func(t *testing.T, v release.Version) {
		var ours, theirs []string
		for _, line := range v.Lines() {
			ours = append(ours, line.CRDs...)
		}
		for _, crd := range installedCRDs(t, v) {
			theirs = append(theirs, crd.Name)
			assert.Equal(t, "keep", crd.Annotations["helm.sh/resource-policy"], crd.Name)
		}
		assert.ElementsMatch(t, theirs, ours)
	})
}

func TestEachLineNamesItsNewestKubernetes(t *testing.T) {
	for _, line := range release.Lines {
		dir, err := sourceDir(versionOf(line))
		require.NoError(t, err)
		source, err := os.ReadFile(filepath.Join(dir, "pkg", "providers", "version", "version.go"))
		require.NoError(t, err)
		_, rest, _ := strings.Cut(string(source), `MaxK8sVersion = "`)
		theirs, _, _ := strings.Cut(rest, `"`)
		assert.Equal(t, theirs, line.NewestKubernetes.String(), "1.%d", line.Minor)
	}
}

func TestEachLineNamesTheFieldsThatItsCRDsAdd(t *testing.T) {
	var before map[string]bool
	for _, line := range release.Lines {
		now := map[string]bool{}
		for path, s := range newAPIServer(installedCRDs(t, versionOf(line))).fields() {
			path = strings.NewReplacer("[]", "", "{}", "").Replace(path)
			now[path] = true
			for _, value := range enumOf(s) {
				now[path+"="+value] = true
			}
		}
		var added []string
		for entry := range now {
			// What lies inside a new field comes with it.
			if !before[entry] && before[entry[:strings.LastIndexAny(entry, ".=")]] {
				added = append(added, entry)
			}
		}
		assert.ElementsMatch(t, added, line.Fields, "1.%d", line.Minor)
		before = now
	}
}

func (s apiServer) refusals(t *testing.T, o manifest.Object) []string {
	t.Helper()
	object, err := asReceived(rendered(t, o))
	require.NoError(t, err)
	return s.admit(object)
}

func TestEachLineNamesTheLabelsThatItsCRDsAdd(t *testing.T) {
	forEachLine(t, func(t *testing.T, v release.Version) {
		server := newAPIServer(installedCRDs(t, v))
		for _, key := range append([]string{manifest.AWSGroup + "/never-seen"}, requirement.WellKnownKeys()...) {
			if !strings.HasPrefix(key, manifest.AWSGroup) {
				continue
			}
			pool := plainPool()
			pool.Spec.Template.Spec.Requirements = manifest.Requirements{{Key: key, Operator: manifest.Exists}}
			ours, theirs := validate.Object(pool, release.Target{Karpenter: v}).Only(field.Error), server.refusals(t, pool)
			assert.Equal(t, len(theirs) > 0, len(ours) > 0, "%s: %v", key, ours)
		}
	})
}

func TestEachLinesCRDsAdmitWhatWeAcceptForIt(t *testing.T) {
	t.Parallel()
	forEachLine(t, func(t *testing.T, v release.Version) {
		server, j := newAPIServer(installedCRDs(t, v)), newJudge(t)
		for o := range newMutator().everySingleChange {
			unsetLaterFields(o, v)
			if len(validate.Object(o, release.Target{Karpenter: v, Kubernetes: 35}).Only(field.Error)) > 0 {
				continue
			}
			if theirs := server.refusals(t, o); len(theirs) > 0 {
				j.disagree(rendered(t, o), "we accept what the API server refuses: %.500q", theirs)
			}
			j.bothAccept++
		}
		assert.Greater(t, j.bothAccept, 1000)
	})
}

// unsetLaterFields keeps an old line from refusing every full object for the same few fields.
func unsetLaterFields(o manifest.Object, v release.Version) {
	for _, s := range slotsOf(o) {
		if slices.ContainsFunc(release.Lines[len(v.Lines()):], func(line release.Line) bool { return slices.Contains(line.Fields, s.path) }) {
			s.value.SetZero()
		}
	}
}
