package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/apimachinery/pkg/util/yaml"
)

const upstreamModule = "github.com/aws/karpenter-provider-aws"

var upstreamDir = sync.OnceValues(func() (string, error) {
	var stderr bytes.Buffer
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", upstreamModule)
	list.Stderr = &stderr
	out, err := list.Output()
	if err != nil {
		return "", fmt.Errorf("finding %s: %w: %s", upstreamModule, err, &stderr)
	}
	dir := strings.TrimSpace(string(out))
	if dir == "" {
		return "", fmt.Errorf("%s is not downloaded; run `go mod download` in conformance", upstreamModule)
	}
	return dir, nil
})

// UpstreamDir returns the source folder of the karpenter-provider-aws release that this module requires.
func UpstreamDir() (string, error) { return upstreamDir() }

func loadChart(name string) (*chart.Chart, error) {
	dir, err := UpstreamDir()
	if err != nil {
		return nil, err
	}
	return loader.LoadDir(filepath.Join(dir, "charts", name))
}

// RenderChart renders upstream's chart "karpenter" or "karpenter-crd" as helm install would, and returns its objects
// in the order of their files. Their numbers are float64.
func RenderChart(name, release, namespace string, values map[string]any) ([]map[string]any, error) {
	loaded, err := loadChart(name)
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	// Helm's own default is 1.20, for which the chart picks APIs that no longer exist.
	capabilities.KubeVersion = chartutil.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}
	options := chartutil.ReleaseOptions{Name: release, Namespace: namespace, Revision: 1, IsInstall: true}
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
