package conformance

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chartutil"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// The files of a line that is built come from its module. Those of the other lines come from the upstream folder.

func versionOf(line release.Line) release.Version {
	return release.Version{Minor: line.Minor, Chart: fmt.Sprintf("1.%d.0", line.Minor)}
}

func lineOf(v release.Version) release.Line { return v.Lines()[len(v.Lines())-1] }

// forEachLine tests every line up to the newest that is built.
func forEachLine(t *testing.T, test func(*testing.T, release.Version)) {
	newest := release.Version{Minor: slices.Max(slices.Collect(maps.Keys(builtLines)))}
	for _, line := range newest.Lines() {
		t.Run(fmt.Sprintf("1.%d", line.Minor), func(t *testing.T) { test(t, versionOf(line)) })
	}
}

func forEachBuiltLine(t *testing.T, test func(*testing.T, release.Version)) {
	for _, line := range release.Lines {
		if v := versionOf(line); IsBuilt(v) {
			t.Run(fmt.Sprintf("1.%d", line.Minor), func(t *testing.T) { test(t, v) })
		}
	}
}

func TestEachBuiltLineHasItsOwnSource(t *testing.T) {
	assert.True(t, IsBuilt(conformanceTarget(t).Karpenter), "the default must be built")
	forEachBuiltLine(t, func(t *testing.T, v release.Version) {
		dir, err := sourceDir(v)
		require.NoError(t, err)
		assert.Contains(t, dir, fmt.Sprintf("@v1.%d.", v.Minor))
	})
}

// crdsOf returns a line's CRDs. Those of a built line are what its CRD chart makes of our values.
func crdsOf(t *testing.T, v release.Version) (crds []*apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	if !IsBuilt(v) {
		return upstreamCRDs(t, v)
	}
	objects, err := RenderChart(v, "karpenter-crd", "karpenter-crd", "kube-system", chart.CRDValues())
	require.NoError(t, err)
	for _, object := range objects {
		var crd apiextensionsv1.CustomResourceDefinition
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object, &crd))
		crds = append(crds, &crd)
	}
	return crds
}

func upstreamCRDs(t *testing.T, v release.Version) (crds []*apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	pattern := filepath.Join(Upstream(t, "crds"), fmt.Sprintf("v1.%d.*", v.Minor))
	folders, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.Len(t, folders, 1, "want one release in %s", pattern)
	files, err := filepath.Glob(filepath.Join(folders[0], "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files, folders[0])
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var crd apiextensionsv1.CustomResourceDefinition
		require.NoError(t, yaml.Unmarshal(text, &crd), file)
		crds = append(crds, &crd)
	}
	return crds
}

// chartDefaults returns the values.yaml of a line's controller chart.
func chartDefaults(t *testing.T, v release.Version) map[string]any {
	t.Helper()
	if IsBuilt(v) {
		loaded, err := loadChart(v, "karpenter")
		require.NoError(t, err)
		return loaded.Values
	}
	defaults, err := chartutil.ReadValuesFile(Upstream(t, fmt.Sprintf("values-1.%d.yaml", v.Minor)))
	require.NoError(t, err)
	return defaults
}
