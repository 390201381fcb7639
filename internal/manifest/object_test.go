package manifest

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRenderKeepsWhatIsSetAndWhatTheCRDsRequire(t *testing.T) {
	pool := &NodePool{Metadata: Metadata{Name: "a"}}
	pool.Spec.Replicas = new(0.0)
	pool.Spec.Disruption = &Disruption{ConsolidateAfter: "0s", Budgets: []Budget{}}
	pool.Spec.Template.Spec.NodeClassRef = ClassRef("b")
	for want, o := range map[string]Object{
		`{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "a"}, "spec": {
			"replicas": 0, "disruption": {"consolidateAfter": "0s", "budgets": []},
			"template": {"spec": {"requirements": [], "nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "b"}}}}}`: pool,
		`{"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": ""},
			"spec": {"associatePublicIPAddress": false}}`: &EC2NodeClass{Spec: EC2NodeClassSpec{AssociatePublicIPAddress: new(false)}},
		`{"apiVersion": "karpenter.sh/v1alpha1", "kind": "NodeOverlay", "metadata": {"name": ""}, "spec": {"requirements": []}}`: &NodeOverlay{},
	} {
		document, err := Render(o)
		require.NoError(t, err)
		got, err := json.Marshal(document)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got))
	}
}

func TestRenderNamesTheObjectThatJSONCannotHold(t *testing.T) {
	_, err := Render(&NodeOverlay{Metadata: Metadata{Name: "cheap"}, Spec: NodeOverlaySpec{Weight: new(math.NaN())}})
	assert.ErrorContains(t, err, `NodeOverlay "cheap"`)
}

func TestFamilyIsTheOneGivenOrTheAliases(t *testing.T) {
	for want, spec := range map[string]EC2NodeClassSpec{
		AL2:    {AMISelectorTerms: []AMITerm{{Alias: "al2@latest"}}},
		AL2023: {AMISelectorTerms: []AMITerm{Alias(AL2023, "latest")}},
		Custom: {AMIFamily: Custom, AMISelectorTerms: []AMITerm{{Alias: "bottlerocket@latest"}}},
		"":     {AMISelectorTerms: []AMITerm{{ID: "ami-1"}}},
	} {
		assert.Equal(t, want, spec.Family())
	}
}

func TestDurationUsesTheLargestWholeUnit(t *testing.T) {
	for seconds, want := range map[int64]string{0: "0s", 45: "45s", 90: "90s", 5400: "90m", 604800: "168h"} {
		assert.Equal(t, want, Duration(seconds))
	}
}
