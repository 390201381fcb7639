package cfn

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	inJSON = `{
 "Description": "Resources",
 "Resources": {
  "Role": {"Type": "Role"},
  "Cluster": {"Type": "Cluster", "Properties": {
   "Version": "1.30", "Size": 2, "Role": {"Fn::GetAtt": "Role.Arn"}, "Name": {"Fn::Join": ["-", [{"Ref": "Role"}, "x"]]}}}
 }
}`
	inYAML = `# A comment.
Description: Resources
Resources:
  Role: {Type: Role}
  Cluster:
    Type: Cluster
    Properties: {Version: 1.30, Size: 2, Role: !GetAtt Role.Arn, Name: !Join ["-", [!Ref Role, x]]}
`
)

func TestReadTakesEveryForm(t *testing.T) {
	want, err := Parse([]byte(inJSON))
	require.NoError(t, err)
	quoted, _ := json.Marshal(inYAML)
	for name, tc := range map[string]struct {
		text string
		line int
	}{
		"JSON":                        {inJSON, 5},
		"YAML":                        {inYAML, 5},
		"get-template":                {"{\n\"TemplateBody\": " + inJSON + `, "StagesAvailable": ["Original"]}`, 6},
		"get-template of YAML":        {`{"TemplateBody": ` + string(quoted) + `}`, 0},
		"get-template with a query":   {string(quoted), 0},
		"get-template, --output yaml": {"StagesAvailable: []\nTemplateBody:\n  " + strings.ReplaceAll(inYAML, "\n", "\n  "), 7},
		"YAML inside YAML":            {"TemplateBody: " + string(quoted), 0},
	} {
		assert.True(t, IsTemplate([]byte(tc.text)), name)
		got, err := Read([]byte(tc.text))
		require.NoError(t, err, name)
		assert.Equal(t, want.Resources, got.Resources, name)
		assert.Equal(t, tc.line, got.Lines["Cluster"], name)
	}
}

func TestManifestsAreNoTemplates(t *testing.T) {
	for _, text := range []string{"", "kind: NodePool\nspec:\n  Resources: 1", `{"kind": "List", "items": [{"Resources": 1}]}`, `"kind": NodePool`} {
		assert.False(t, IsTemplate([]byte(text)), text)
	}
}

func TestReadFails(t *testing.T) {
	for text, want := range map[string]string{
		inJSON[:60]:                                       "line 4 is not valid JSON",
		"Resources: [":                                    "not valid YAML",
		"Resources: {A: &a {Type: T}, B: *a}":             "YAML alias",
		"Resources: {A: {Type: T}, A: {}}":                `repeats the key "A"`,
		"Resources: {Fn::ForEach::Each: [Name, [a], {}]}": "uses Fn::ForEach, which only CloudFormation can expand",
		"Resources: {Fn::Transform: {Name: Include}}":     "uses Fn::Transform",
		"Resources: {A: {Type: [T]}}":                     "Type cannot be a JSON array",
		strings.Repeat("#", maxYAML+1):                    "larger than 2 MiB",
	} {
		_, err := Read([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestConditionsThatMultiplyAreRefused(t *testing.T) {
	template := &Template{Conditions: map[string]any{"C0": decode(t, `{"Fn::Equals": ["a", "a"]}`)}}
	for i := range 40 {
		template.Conditions[fmt.Sprint("C", i+1)] = decode(t, fmt.Sprintf(`{"Fn::And": [{"Condition": "C%d"}, {"Condition": "C%[1]d"}]}`, i))
	}
	_, err := Placeholders(template).Exists(&Resource{Condition: "C40"})
	assert.ErrorContains(t, err, "steps to work out")
}

func TestAPolicyMayBeAFunction(t *testing.T) {
	got, err := Read([]byte("Resources: {A: {Type: T, DeletionPolicy: !If [Prod, Retain, Delete], UpdateReplacePolicy: Retain}}"))
	require.NoError(t, err)
	assert.Equal(t, &Resource{ID: "A", Type: "T", UpdateReplacePolicy: "Retain"}, got.Resources["A"])
}

func TestEncodingsThatMultiplyAreRefused(t *testing.T) {
	var value any = strings.Repeat("x", maxText/2)
	for range 3 {
		value = map[string]any{"Fn::Base64": value}
	}
	_, err := Placeholders(&Template{}).Resolve(value)
	assert.ErrorContains(t, err, "longer than 16 MiB")
}
