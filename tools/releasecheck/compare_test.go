package main

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	sampleTemplate = `{"Resources": {
		"Role": {"Type": "AWS::IAM::Role", "Properties": {"Description": "old"}},
		"Grants": {"Type": "AWS::IAM::Policy", "Properties": {"PolicyName": "grants"}},
		"Chart": {"Type": "Custom::Chart", "Properties": {"Release": "karpenter", "Namespace": "kube-system"}},
		"Auth": {"Type": "Custom::Object", "Properties": {"Manifest": "[{\"metadata\": {\"name\": \"aws-auth\"}, \"data\": {\"mapRoles\": \"[101,102]\"}}]"}},
		"Pool": {"Type": "Custom::Object", "Properties": {"Manifest": {"Fn::Join": ["", ["name: pool", "weight: 1"]]}}}
	}, "Outputs": {"Arn": {"Value": "arn", "Export": {"Name": "exported"}}}}`
	sampleTree = `{"tree": {"path": "", "children": {"Stack": {"path": "Stack", "children": {"Role": {"path": "Stack/Role"}}}}}}`
)

// sampleApp is one app's assembly, with a text replaced in its files and their names.
func sampleApp(from, to string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range map[string]string{"app/Main.template.json": sampleTemplate, "app/tree.json": sampleTree} {
		files[strings.Replace(name, from, to, 1)] = &fstest.MapFile{Data: []byte(strings.Replace(text, from, to, 1))}
	}
	return files
}

func TestWhatEachComparisonFinds(t *testing.T) {
	for name, tc := range map[string]struct{ from, to, want, wantExact string }{
		"nothing":        {},
		"logical id":     {`"Pool"`, `"Pool2"`, "Pool is gone", "Pool is gone"},
		"type":           {"IAM::Role", "IAM::User", "Role Type changed", "Role Type changed"},
		"physical name":  {`"grants"`, `"other"`, "Grants PolicyName changed", "Grants PolicyName changed"},
		"new name":       {`"Description"`, `"RoleName"`, "Role RoleName changed", "Role RoleName changed"},
		"release":        {`"karpenter"`, `"other"`, "Chart Release changed", "Chart Release changed"},
		"namespace":      {"kube-system", "other", "Chart Namespace changed", "Chart Namespace changed"},
		"manifest":       {"weight: 1", "weight: 2", "Pool Manifest changed", "Pool Manifest changed"},
		"new mapping":    {"101,", "101,103,", "", "the text changed"},
		"lost mapping":   {"101,", "103,", "Auth Manifest changed", "Auth Manifest changed"},
		"export":         {"exported", "other", "the export of Arn changed", "the export of Arn changed"},
		"stack":          {"Main", "Other", "Main.template.json: the file is gone", "Other.template.json: the file is new"},
		"new resource":   {`"Resources": {`, `"Resources": {"Queue": {"Type": "AWS::SQS::Queue"},`, "", "the text changed"},
		"other property": {`"old"`, `"new"`, "", "the text changed"},
		"white space":    {`"Outputs": `, `"Outputs":`, "", "the text changed"},
		"construct path": {"Stack/Role", "Stack/Moved", "", "the construct Stack/Role is gone"},
		"new construct":  {`{"Stack":`, `{"More": {"path": "More"}, "Stack":`, "", "the construct More is new"},
	} {
		t.Run(name, func(t *testing.T) {
			for exact, want := range map[bool]string{false: tc.want, true: tc.wantExact} {
				found, err := compare(sampleApp("", ""), sampleApp(tc.from, tc.to), exact)
				require.NoError(t, err)
				assert.Equal(t, want != "", len(found.differences) > 0, "exact is %t: %q", exact, found.differences)
				assert.Contains(t, strings.Join(found.differences, "\n"), want)
			}
		})
	}
}

func TestComparingNothingIsAnError(t *testing.T) {
	_, err := compare(fstest.MapFS{}, sampleApp("", ""), false)
	assert.ErrorContains(t, err, "no template")
}
