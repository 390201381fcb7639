package conformance

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// conformanceTarget is the Karpenter that this module requires, on a Kubernetes that has every image family but AL2.
func conformanceTarget(t *testing.T) release.Target {
	t.Helper()
	version, err := release.Parse(release.Default)
	require.NoError(t, err)
	return release.Target{Karpenter: version, Kubernetes: 35}
}

func linesAfterDefault(t *testing.T) []release.Line {
	return release.Lines[len(conformanceTarget(t).Karpenter.Lines()):]
}

// fields returns the schema of everything under the three kinds' specs, by path: "NodePool.spec.limits" is a map,
// "NodePool.spec.limits{}" its values, and "NodePool.spec.disruption.budgets[]" a list's elements.
func (server apiServer) fields() map[string]*schema.Structural {
	fields := map[string]*schema.Structural{}
	var walk func(path string, s schema.Structural)
	walk = func(path string, s schema.Structural) {
		fields[path] = &s
		for name, child := range s.Properties {
			walk(path+"."+name, child)
		}
		if s.Items != nil {
			walk(path+"[]", *s.Items)
		}
		if s.AdditionalProperties != nil {
			walk(path+"{}", *s.AdditionalProperties.Structural)
		}
	}
	for _, kind := range []manifest.Kind{manifest.KindNodePool, manifest.KindEC2NodeClass, manifest.KindNodeOverlay} {
		walk(string(kind)+".spec", server[kind.APIVersion()+" "+string(kind)].structure.Properties["spec"])
	}
	return fields
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// addModelTypes records the schema type that each field of a Go type is written as.
func addModelTypes(types map[string]string, path string, t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer:
		addModelTypes(types, path, t.Elem())
	case reflect.Struct:
		types[path] = "object"
		for f := range t.Fields() {
			addModelTypes(types, path+"."+jsonName(f), f.Type)
		}
	case reflect.Slice:
		types[path] = "array"
		addModelTypes(types, path+"[]", t.Elem())
	case reflect.Map:
		types[path] = "object"
		addModelTypes(types, path+"{}", t.Elem())
	default:
		types[path] = map[reflect.Kind]string{reflect.String: "string", reflect.Float64: "integer", reflect.Bool: "boolean"}[t.Kind()]
	}
}

func TestModelHasExactlyTheFieldsOfTheCRDs(t *testing.T) {
	want := map[string]string{}
	for path, s := range defaultServer().fields() {
		want[path] = s.Type
		if s.XIntOrString {
			want[path] = "string"
		}
	}
	got := map[string]string{}
	addModelTypes(got, "NodePool.spec", reflect.TypeFor[manifest.NodePoolSpec]())
	addModelTypes(got, "EC2NodeClass.spec", reflect.TypeFor[manifest.EC2NodeClassSpec]())
	addModelTypes(got, "NodeOverlay.spec", reflect.TypeFor[manifest.NodeOverlaySpec]())
	// Overlays share the pools' type of requirement, and a rule refuses this field there.
	delete(got, "NodeOverlay.spec.requirements[].minValues")
	for _, line := range linesAfterDefault(t) {
		for _, later := range line.Fields {
			maps.DeleteFunc(got, func(path, _ string) bool { return strings.HasPrefix(strings.ReplaceAll(path, "[]", "")+".", later+".") })
		}
	}
	assert.Equal(t, want, got)
}

func TestEveryEnumValueOfTheCRDsIsAccepted(t *testing.T) {
	target, fields, checked := conformanceTarget(t), defaultServer().fields(), map[string]bool{}
	for i, example := range fullObjects() {
		for j, s := range slotsOf(example) {
			for _, value := range enumOf(fields[s.path]) {
				o := fullObjects()[i]
				slotsOf(o)[j].value.SetString(value)
				for _, problem := range validate.Object(o, target) {
					assert.NotContains(t, []string{"enum", "too-new"}, string(problem.Rule), "%s = %s: %s", s.path, value, problem.Message)
				}
				checked[s.path] = true
			}
		}
	}
	for path, s := range fields {
		assert.Equal(t, len(enumOf(s)) > 0, checked[path], "fullObjects must set every enum: %s", path)
	}
}

func enumOf(s *schema.Structural) []string {
	var values []string
	if s != nil && s.ValueValidation != nil {
		for _, value := range s.ValueValidation.Enum {
			values = append(values, value.Object.(string))
		}
	}
	return values
}

func TestWellKnownLabelsAreUpstreams(t *testing.T) {
	ours := requirement.WellKnownKeys()
	for _, line := range linesAfterDefault(t) {
		ours = slices.DeleteFunc(ours, func(key string) bool { return slices.Contains(line.Labels, key) })
	}
	assert.ElementsMatch(t, karpv1.WellKnownLabels.UnsortedList(), ours)
}

func TestLabelAliasesAreUpstreams(t *testing.T) {
	require.Contains(t, karpv1.NormalizedLabels, "topology.ebs.csi.aws.com/zone")
	for alias := range karpv1.NormalizedLabels {
		pool := plainPool()
		pool.Spec.Template.Spec.Requirements = manifest.Requirements{{Key: alias, Operator: manifest.DoesNotExist}}
		problems := validate.Object(pool, conformanceTarget(t))
		if assert.Len(t, problems, 1, alias) {
			assert.Contains(t, problems[0].Message, `no node meets "`+karpv1.NormalizedLabels[alias]+`"`)
		}
	}
}
