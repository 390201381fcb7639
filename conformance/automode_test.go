package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// AutoModeRefusals returns the API server's check of a NodeClass, by the only schema that is published.
func AutoModeRefusals(t *testing.T) func(document map[string]any) []string {
	text, err := os.ReadFile(Upstream(t, "auto-mode", "nodeclass_v1.json"))
	require.NoError(t, err)
	version := apiextensionsv1.CustomResourceDefinitionVersion{Schema: &apiextensionsv1.CustomResourceValidation{}}
	require.NoError(t, json.Unmarshal(text, &version.Schema.OpenAPIV3Schema))
	compiled, err := compile(version)
	require.NoError(t, err)
	return func(document map[string]any) []string {
		object, err := asReceived(document)
		require.NoError(t, err)
		return apiServer{"eks.amazonaws.com/v1 NodeClass": compiled}.admit(object)
	}
}

// autoModeValues has values on both sides of each bound and rule of the schema. The first of each field is right.
func autoModeValues() map[string][]string {
	list := func(n int, entry string) string {
		entries := make([]string, n)
		for i := range entries {
			entries[i] = fmt.Sprintf(entry, i)
		}
		return strings.Join(entries, ", ")
	}
	terms := func(prefix string) []string {
		id := "{id: " + prefix + "-%d}"
		return []string{
			"[" + list(1, id) + "]", "[" + list(30, id) + "]", "[" + list(31, id) + "]", "null", "[]", "[{}]", "[{id: vpc-1}]",
			"[{tags: {a: b}}]", `[{tags: {a: ""}}]`, `[{tags: {"": b}}]`, "[{tags: {" + list(20, "k%d: v") + "}}]", "[{tags: {" + list(21, "k%d: v") + "}}]",
			"[{id: " + prefix + "-1, tags: {a: b}}]", "[{id: " + prefix + "-1, tags: {a: b}}, {id: " + prefix + "-2}]",
		}
	}
	all := map[string][]string{
		"role":                       {"nodes", "null", strings.Repeat("r", 64), strings.Repeat("r", 65), "team/nodes"},
		"subnetSelectorTerms":        terms("subnet"),
		"securityGroupSelectorTerms": append(terms("sg"), "[{name: nodes}]", "[{name: nodes, tags: {a: b}}]", "[{name: nodes, id: sg-1}]"),
		"snatPolicy":                 {"Random", "Disabled", "None"},
		"networkPolicy":              {"DefaultAllow", "DefaultDeny", "Deny"},
		"networkPolicyEventLogs":     {"Enabled", "Disabled", "enabled"},
		"ephemeralStorage":           {"{}"},
		"tags":                       {"{team: web}", `{"": a}`, `{a: ""}`},
	}
	for name, values := range map[string]string{
		"size": "1Gi 0Gi 59000Gi 59001Gi 64000G 64001G 17Ti 18Ti 58Ti 59Ti 64T 65T 80 80Mi 1.5Ti", "iops": "2999 3000 3000.5 16000 16001", "throughput": "124 125 1000 1001",
	} {
		for value := range strings.FieldsSeq(values) {
			all["ephemeralStorage"] = append(all["ephemeralStorage"], "{"+name+": '"+value+"'}")
		}
	}
	for key := range strings.FieldsSeq("kubernetes.io/cluster/a kubernetes.io/role karpenter.sh/provisioner-name karpenter.sh/nodepool karpenter.sh/nodeclaim " +
		"karpenter.sh/managed-by karpenter.sh/discovery eks.amazonaws.com/nodeclass karpenter.k8s.aws/ec2nodeclass") {
		all["tags"] = append(all["tags"], "{"+key+": a}")
	}
	return all
}

func TestAnAutoModeClassIsRefusedExactlyWhenItsSchemaRefusesIt(t *testing.T) {
	refusals, all := AutoModeRefusals(t), autoModeValues()
	var admitted, refused int
	for changed, values := range all {
		for _, value := range values {
			text := "apiVersion: eks.amazonaws.com/v1\nkind: NodeClass\nmetadata: {name: edge}\nspec:\n  " + changed + ": " + value + "\n"
			for name := range all {
				if name != changed {
					text += "  " + name + ": " + all[name][0] + "\n"
				}
			}
			read := migrate.Read("", []byte(text), migrate.Options{AutoMode: true})
			require.Empty(t, read.Problems, text)
			class := read.Objects[0].Object
			document, err := manifest.Render(class)
			require.NoError(t, err)
			ours, theirs := validate.Object(class, release.Target{Controller: release.AutoMode}).Only(field.Error), refusals(document)
			assert.Equal(t, len(theirs) > 0, len(ours) > 0, "%s: %.80s\nthe schema: %v\nours: %v", changed, value, theirs, ours)
			if len(theirs) > 0 {
				refused++
			} else {
				admitted++
			}
		}
	}
	t.Logf("the schema admitted %d classes and refused %d", admitted, refused)
	assert.Positive(t, min(admitted, refused))
}

func TestTheAutoModeSchemasRulesRun(t *testing.T) {
	document, err := manifest.Render(&manifest.NodeClass{Metadata: manifest.Metadata{Name: "edge"}, Spec: manifest.NodeClassSpec{
		Role: "nodes", SubnetSelectorTerms: []manifest.SubnetTerm{}, SecurityGroupSelectorTerms: []manifest.SecurityGroupTerm{{ID: "sg-1"}},
	}})
	require.NoError(t, err)
	refusals := AutoModeRefusals(t)(document)
	assert.True(t, slices.ContainsFunc(refusals, func(r string) bool { return strings.Contains(r, "subnetSelectorTerms cannot be empty") }), refusals)
}
