package migrate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

const deployTime = "${Token[TOKEN.7]}"

var demo = Options{
	ClusterName: "demo",
	Kubernetes:  34,
	Values:      map[string]string{"TEAM": "maps", "ZONE": "us-east-1a", "MAX_PODS": "58", "OWNER": `a: b # "c"`, "LATER": deployTime},
}

// manifestOf writes an object named "x" whose spec, in flow style, is on line 4.
func manifestOf(apiVersion, kind string) func(spec string) string {
	return func(spec string) string {
		return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: x}\nspec: {" + spec + "}\n"
	}
}

var (
	poolV1       = manifestOf("karpenter.sh/v1", "NodePool")
	classV1      = manifestOf("karpenter.k8s.aws/v1", "EC2NodeClass")
	poolBeta     = manifestOf("karpenter.sh/v1beta1", "NodePool")
	classBeta    = manifestOf("karpenter.k8s.aws/v1beta1", "EC2NodeClass")
	alpha5       = manifestOf("karpenter.sh/v1alpha5", "Provisioner")
	alpha3       = manifestOf("karpenter.sh/v1alpha3", "Provisioner")
	nodeTemplate = manifestOf("karpenter.k8s.aws/v1alpha1", "AWSNodeTemplate")
)

func inputFiles(t testing.TB) map[string][]byte {
	paths, err := filepath.Glob("../../testdata/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	files := map[string][]byte{}
	for _, path := range paths {
		files[filepath.Base(path)], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	return files
}

// lines returns the problems of one severity as users read them.
func lines(r Result, severity field.Severity) []string {
	var all []string
	for _, p := range r.Problems.Only(severity) {
		all = append(all, p.String())
	}
	for _, i := range r.Objects {
		for _, p := range i.Problems.Only(severity).Located(i.Origins.Locate) {
			all = append(all, p.String())
		}
	}
	return all
}

func said(r Result, severity field.Severity) string { return strings.Join(lines(r, severity), "\n") }

// accept reads a text that must have no errors.
func accept(t *testing.T, text string, o Options) Result {
	t.Helper()
	r := Read("", []byte(text), o)
	require.Empty(t, lines(r, field.Error))
	return r
}

// assertAt compares the part of an object at a dotted path with YAML. "null" means that it is absent.
func assertAt(t *testing.T, o manifest.Object, path, want string) {
	t.Helper()
	document, err := manifest.Render(o)
	require.NoError(t, err)
	var got any = document
	for name := range strings.SplitSeq(path, ".") {
		parent, _ := got.(map[string]any)
		got = parent[name]
	}
	var wanted any
	require.NoError(t, yaml.Unmarshal([]byte(want), &wanted))
	assert.JSONEq(t, asJSON(t, wanted), asJSON(t, got), path)
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
