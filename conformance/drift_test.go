package conformance

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// driftHash is what Karpenter compares with each node's. An overlay has none.
func driftHash(t *testing.T, object map[string]any) (hash string) {
	switch object["kind"] {
	case "NodePool":
		require.NoError(t, decodeAnd(t.Context(), object, func(_ context.Context, p *karpv1.NodePool) error { hash = p.Hash(); return nil }))
	case "EC2NodeClass":
		require.NoError(t, decodeAnd(t.Context(), object, func(_ context.Context, c *awsv1.EC2NodeClass) error { hash = c.Hash(nil); return nil }))
	}
	return hash
}

func TestWeKnowEachEmptyFieldWhoseLossIsDrift(t *testing.T) {
	drifting := 0
	for i, full := range fullObjects() {
		for j, s := range slotsOf(full) {
			path, inSpec := strings.CutPrefix(s.path, string(full.Kind())+".spec.")
			if kind := s.value.Kind(); !inSpec || strings.Contains(path, "[]") || kind != reflect.Slice && kind != reflect.Map {
				continue
			}
			o := fullObjects()[i]
			var empty any = []any{}
			if value := slotsOf(o)[j].value; value.Kind() == reflect.Map {
				value.Set(reflect.MakeMap(value.Type()))
				empty = map[string]any{}
			} else {
				value.Set(reflect.MakeSlice(value.Type(), 0, 0))
			}
			running := rendered(t, o)
			require.NoError(t, unstructured.SetNestedField(running, empty, strings.Split("spec."+path, ".")...))

			drifts := driftHash(t, running) != driftHash(t, rendered(t, o))
			assert.Equal(t, drifts, slices.Contains(manifest.UnrenderedEmpties(o), path), s.path)
			if drifts {
				drifting++
			}
		}
	}
	assert.Positive(t, drifting)
}
