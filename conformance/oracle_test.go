package conformance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

func plainPool() *manifest.NodePool {
	pool := &manifest.NodePool{Metadata: manifest.Metadata{Name: "plain"}}
	pool.Spec.Template.Spec.NodeClassRef = manifest.ClassRef("plain")
	return pool
}

func plainClass() *manifest.EC2NodeClass {
	return &manifest.EC2NodeClass{Metadata: manifest.Metadata{Name: "plain"}, Spec: manifest.EC2NodeClassSpec{
		InstanceProfile:            "nodes",
		AMISelectorTerms:           []manifest.AMITerm{{Alias: "bottlerocket@latest"}},
		SubnetSelectorTerms:        []manifest.SubnetTerm{{ID: "subnet-1"}},
		SecurityGroupSelectorTerms: []manifest.SecurityGroupTerm{{ID: "sg-1"}},
	}}
}

func rendered(t *testing.T, o manifest.Object) map[string]any {
	t.Helper()
	document, err := manifest.Render(o)
	require.NoError(t, err)
	return document
}

// Each case is refused by a different step, so a step that stops working fails its case.
func TestOracleTakesEachOfUpstreamsSteps(t *testing.T) {
	type object = map[string]any
	budget := func(b object) object { return object{"consolidateAfter": "0s", "budgets": []any{b}} }
	taint := object{"key": "a", "effect": "NoSchedule"}
	for step, tc := range map[string]struct {
		on    manifest.Object
		path  string
		value any
		want  string
	}{
		"kind":          {plainPool(), "kind", "Provisioner", "no kind"},
		"object name":   {plainPool(), "metadata.name", "Plain", "RFC 1123"},
		"metadata":      {plainPool(), "metadata.lables", object{}, "unknown field metadata.lables"},
		"unknown field": {plainPool(), "spec.template.spec.kubelet", object{}, "unknown field spec.template.spec.kubelet"},
		"schema":        {plainPool(), "spec.weight", 101.0, "less than or equal to 100"},
		"list type":     {plainPool(), "spec.disruption", budget(object{"reasons": []any{"Empty", "Empty"}}), "Duplicate value"},
		"scale":         {plainPool(), "spec.replicas", 1 << 31, "scale"},
		"CEL":           {plainClass(), "spec.role", "nodes", "exactly one of"},
		"decoding":      {plainPool(), "spec.template.spec.expireAfter", "9999999h", "controller: decoding"},
		"runtime":       {plainPool(), "spec.template.spec.taints", []any{taint, taint}, "duplicate taint"},
		"cron":          {plainPool(), "spec.disruption", budget(object{"schedule": "0 0 * * 7", "duration": "1h"}), "invalid cron"},
		"NodeClaim":     {plainPool(), "metadata.name", strings.Repeat("a", 64), "creating a NodeClaim"},
		"user data":     {plainClass(), "spec.userData", "echo hello", "invalid UserData"},
		"overlay": {
			&manifest.NodeOverlay{Metadata: manifest.Metadata{Name: "plain"}}, "spec.capacity", object{"vpc.amazonaws.com/efa": "1"}, "invalid capacity",
		},
	} {
		t.Run(step, func(t *testing.T) {
			document := rendered(t, tc.on)
			assert.Empty(t, Refusals(document))
			assert.Equal(t, rendered(t, tc.on), document, "the oracle changed its argument")

			parent, names := document, strings.Split(tc.path, ".")
			for _, name := range names[:len(names)-1] {
				parent = parent[name].(object)
			}
			parent[names[len(names)-1]] = tc.value
			assert.Contains(t, strings.Join(Refusals(document), "\n"), tc.want)
		})
	}
}
