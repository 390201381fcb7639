package conformance

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

func loadChart(v release.Version, name string) (*chart.Chart, error) {
	dir, err := sourceDir(v)
	if err != nil {
		return nil, err
	}
	return loader.LoadDir(filepath.Join(dir, "charts", name))
}

// RenderChart renders a built line's chart "karpenter" or "karpenter-crd" as helm install would, and returns its objects
// in the order of their files. Their numbers are float64. The cluster has the given APIs besides the built-in ones.
func RenderChart(v release.Version, name, releaseName, namespace string, values map[string]any, apis ...string) ([]map[string]any, error) {
	loaded, err := loadChart(v, name)
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	// Helm's own default is 1.20, for which the chart picks APIs that no longer exist.
	capabilities.KubeVersion = chartutil.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, apis)
	options := chartutil.ReleaseOptions{Name: releaseName, Namespace: namespace, Revision: 1, IsInstall: true}
	scope, err := chartutil.ToRenderValues(loaded, values, options, capabilities)
	if err != nil {
		return nil, fmt.Errorf("merging values of %s: %w", name, err)
	}
	files, err := engine.Render(loaded, scope)
	if err != nil {
		return nil, err
	}

	var objects []map[string]any
	for _, file := range slices.Sorted(maps.Keys(files)) {
		decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(files[file]))
		for {
			var object map[string]any
			if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, fmt.Errorf("reading the rendered %s: %w", file, err)
			}
			if object != nil {
				objects = append(objects, object)
			}
		}
	}
	return objects, nil
}
