package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

func TestMigratedObjectsPassUpstream(t *testing.T) {
	paths, err := filepath.Glob("../testdata/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	version, err := release.Parse(release.Default)
	require.NoError(t, err)

	for _, path := range paths {
		if filepath.Base(path) == "four-mistakes.yaml" {
			continue
		}
		for _, kubernetes := range []release.Kubernetes{32, 34} {
			t.Run(filepath.Base(path)+" on "+kubernetes.String(), func(t *testing.T) {
				for _, o := range migratedObjects(t, path, kubernetes) {
					assert.Empty(t, validate.Object(o, release.Target{Karpenter: version, Kubernetes: kubernetes}).Only(field.Error), o.Meta().Name)
					document, err := manifest.Render(o)
					require.NoError(t, err)
					assert.Empty(t, Refusals(document), o.Meta().Name)
				}
			})
		}
	}
}

// migratedObjects reads a file, and completes its classes as the construct does.
func migratedObjects(t *testing.T, path string, kubernetes release.Kubernetes) []manifest.Object {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	result := migrate.Read(path, data, migrate.Options{
		ClusterName: "demo",
		Kubernetes:  kubernetes,
		Values:      map[string]string{"TEAM": "maps", "ZONE": "us-east-1a", "MAX_PODS": "58", "OWNER": `a: b # "c"`},
	})
	require.Empty(t, result.Problems)

	var objects []manifest.Object
	for _, imported := range result.Objects {
		require.Empty(t, append(imported.Problems, migrate.Labels(imported.Object)...).Only(field.Error))
		objects = append(objects, imported.Object)
		class, ok := imported.Object.(*manifest.EC2NodeClass)
		if !ok {
			continue
		}
		bindMigratedClass(&class.Spec)
		for _, variant := range result.Variants {
			if variant.Base == class.Metadata.Name {
				objects = append(objects, variant.Of(class).Object)
			}
		}
	}
	require.Len(t, objects, len(result.Objects)+len(result.Variants))
	return objects
}

func bindMigratedClass(spec *manifest.EC2NodeClassSpec) {
	if spec.Role == "" && spec.InstanceProfile == "" {
		spec.InstanceProfile = "nodes"
	}
	if spec.SubnetSelectorTerms == nil {
		spec.SubnetSelectorTerms = []manifest.SubnetTerm{{ID: "subnet-0123456789abcdef0"}}
	}
	if spec.SecurityGroupSelectorTerms == nil {
		spec.SecurityGroupSelectorTerms = []manifest.SecurityGroupTerm{{ID: "sg-0123456789abcdef0"}}
	}
}
