package cfn

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sample(t *testing.T) *Template {
	template, err := Parse([]byte(`{
		"Parameters": {"Size": {"Type": "Number", "Default": 2}},
		"Mappings": {"Principals": {"eu-west-1": {"ec2": "ec2.amazonaws.com"}}},
		"Conditions": {
			"Europe": {"Fn::Equals": [{"Ref": "AWS::Region"}, "eu-west-1"]},
			"Elsewhere": {"Fn::Not": [{"Condition": "Europe"}]},
			"Both": {"Fn::And": [{"Condition": "Europe"}, {"Condition": "Elsewhere"}]},
			"Either": {"Fn::Or": [{"Condition": "Elsewhere"}, {"Condition": "Europe"}]},
			"Loop": {"Fn::Not": [{"Condition": "Loop"}]},
			"Word": "yes"
		},
		"Resources": {
			"Role": {"Type": "Role", "DeletionPolicy": "Retain"},
			"Queue": {"Type": "Queue", "Condition": "Elsewhere"},
			"Cluster": {"Type": "Cluster", "Condition": "Europe", "Properties": {"Role": {"Fn::GetAtt": "Role.Arn"}, "Size": {"Ref": "Size"}}},
			"Policy": {"Type": "Policy", "Properties": {"Text": {"Fn::Sub": ["${Queue.Arn} ${Role} ${!Pool}", {"Role": {"Ref": "Cluster"}}]}}},
			"Chart": {"Type": "Custom", "DependsOn": "Policy"},
			"Pool": {"Type": "Custom", "DependsOn": ["Chart", "Role"], "Properties": {"In": [{"Fn::GetAtt": ["Role", "Arn"]}]}}
		}
	}`))
	require.NoError(t, err)
	return template
}

func deployed(t *testing.T) Resolver {
	return Resolver{
		Template: sample(t),
		Ref: func(name string) (any, error) {
			if value, ok := map[string]any{"AWS::Region": "eu-west-1", "Cluster": "prod", "Size": 2.0}[name]; ok {
				return value, nil
			}
			return nil, errors.New("nothing named " + name)
		},
		GetAtt:      func(id, attribute string) (any, error) { return id + "/" + attribute, nil },
		ImportValue: func(name string) (any, error) { return "from-" + name, nil },
	}
}

func decode(t *testing.T, source string) (v any) {
	require.NoError(t, json.Unmarshal([]byte(source), &v))
	return v
}

func TestParse(t *testing.T) {
	template := sample(t)
	assert.Equal(t, &Resource{ID: "Role", Type: "Role", DeletionPolicy: "Retain"}, template.Resources["Role"])
	assert.Equal(t, []*Resource{template.Resources["Chart"], template.Resources["Pool"]}, template.OfType("Custom"))
	for source, want := range map[string]string{`{`: "unexpected end", `{"Resources": {"A": null}}`: "A has no Type"} {
		_, err := Parse([]byte(source))
		assert.ErrorContains(t, err, want)
	}
}

func TestGraph(t *testing.T) {
	template := sample(t)
	for id, want := range map[string][]string{
		"Role": nil, "Absent": nil, "Cluster": {"Role"}, "Policy": {"Cluster", "Queue"}, "Chart": {"Policy"}, "Pool": {"Chart", "Role"},
	} {
		assert.Equal(t, want, template.Dependencies(id), id)
	}
	assert.Equal(t, []string{"Cluster", "Policy", "Queue", "Role"}, template.AllDependencies("Chart"))
	assert.True(t, template.DependsOn("Pool", "Queue"))
	assert.False(t, template.DependsOn("Queue", "Pool"))
	assert.False(t, template.DependsOn("Pool", "Pool"))

	template.Resources["Role"].DependsOn = Strings{"Pool"}
	assert.True(t, template.DependsOn("Pool", "Pool"))
}

func TestResolve(t *testing.T) {
	for source, want := range map[string]string{
		`{"Fn::Join": ["-", ["a", {"Ref": "Cluster"}, {"Ref": "Size"}, {"Ref": "AWS::NoValue"}]]}`: `"a-prod-2"`,
		`{"Fn::GetAtt": "Nested.Outputs.Name"}`:                                                    `"Nested/Outputs.Name"`,
		`{"Fn::Sub": "${Cluster} ${Role.Arn} ${!Kept} $x"}`:                                        `"prod Role/Arn ${Kept} $x"`,
		`{"Fn::Sub": ["${A}${Cluster}", {"A": "${Cluster}", "Cluster": "local"}]}`:                 `"${Cluster}local"`,
		`{"Fn::Select": ["1", {"Fn::Split": ["/", {"Fn::GetAtt": ["R", "Arn"]}]}]}`:                `"Arn"`,
		`{"Fn::ImportValue": {"Fn::Sub": "${Cluster}-vpc"}}`:                                       `"from-prod-vpc"`,
		`{"Fn::FindInMap": ["Principals", {"Ref": "AWS::Region"}, "ec2"]}`:                         `"ec2.amazonaws.com"`,
		`{"Fn::FindInMap": ["Principals", "mars", "ec2", {"DefaultValue": "none"}]}`:               `"none"`,
		`{"Fn::Base64": "hi"}`:                                               `"aGk="`,
		`{"Fn::If": ["Either", "yes", {"Ref": "Absent"}]}`:                   `"yes"`,
		`{"a": {"Fn::If": ["Both", 1, {"Ref": "AWS::NoValue"}]}, "b": null}`: `{"b": null}`,
		`[{"Condition": "Europe"}, {"Ref": "x", "Other": 1}]`:                `[{"Condition": "Europe"}, {"Ref": "x", "Other": 1}]`,
	} {
		got, err := deployed(t).Resolve(decode(t, source))
		require.NoError(t, err, source)
		assert.Equal(t, decode(t, want), got, source)
	}
}

func TestResolveFails(t *testing.T) {
	for source, want := range map[string]string{
		`{"Key": [{"Ref": "Absent"}]}`:                "Key: Ref: nothing named Absent",
		`{"Fn::Sub": "${Absent}"}`:                    "${Absent}: nothing named",
		`{"Fn::Sub": {"Fn::Join": ["", ["a"]]}}`:      "want literal text",
		`{"Fn::GetAtt": ["Role"]}`:                    "want a logical id and an attribute",
		`{"Fn::Join": [""]}`:                          "want 2 arguments",
		`{"Fn::Join": ["", "a"]}`:                     "want a list",
		`{"Fn::Join": ["", [["a"]]]}`:                 "want a string",
		`{"Fn::Base64": {"a": "b"}}`:                  "want a string",
		`{"Fn::Select": [1, ["a"]]}`:                  "has no element 1",
		`{"Fn::FindInMap": ["Principals", "a", "b"]}`: "mappings have no",
		`{"Fn::If": ["Absent", 1, 2]}`:                "no condition Absent",
		`{"Fn::If": ["Loop", 1, 2]}`:                  "depends on itself",
		`{"Fn::If": ["Word", 1, 2]}`:                  "want true or false",
		`{"Fn::If": ["Europe"]}`:                      "want a condition and two values",
		`{"Fn::Cidr": ["10.0.0.0/16", 2, 8]}`:         "Fn::Cidr: not supported",
	} {
		_, err := deployed(t).Resolve(decode(t, source))
		assert.ErrorContains(t, err, want, source)
	}
	template := sample(t)
	_, err := Resolver{Template: template}.Properties(template.Resources["Cluster"])
	assert.EqualError(t, err, `Cluster: Role: Fn::GetAtt: no lookup for "Role.Arn"`)
}

func TestExists(t *testing.T) {
	r := deployed(t)
	for id, want := range map[string]bool{"Role": true, "Cluster": true, "Queue": false} {
		got, err := r.Exists(r.Template.Resources[id])
		require.NoError(t, err)
		assert.Equal(t, want, got, id)
	}
	_, err := Placeholders(r.Template).Exists(r.Template.Resources["Queue"])
	assert.ErrorContains(t, err, "only known at deploy time")
}

func TestPlaceholders(t *testing.T) {
	for source, want := range map[string]Placeholder{
		`{"Fn::Join": [":", ["arn", {"Ref": "AWS::Partition"}]]}`:         "arn:${AWS::Partition}",
		`{"Fn::Sub": ["x/${A}", {"A": {"Fn::GetAtt": ["Role", "Arn"]}}]}`: "x/${Role.Arn}",
		`{"Fn::ImportValue": "Net:Vpc"}`:                                  "${Fn::ImportValue(Net:Vpc)}",
		`{"Fn::Select": [0, {"Fn::Split": ["\"", {"Ref": "Role"}]}]}`:     "${Fn::Select(0, ${Fn::Split(?, ${Role})})}",
		`{"Fn::Select": [1, ["a", {"Ref": "Role"}]]}`:                     "${Role}",
		`{"Fn::Select": [0, {"Fn::GetAZs": ""}]}`:                         "${Fn::Select(0, ${Fn::GetAZs()})}",
		`{"Fn::If": ["Either", "a", "b"]}`:                                "${Fn::If(Either)}",
	} {
		got, err := Placeholders(sample(t)).Resolve(decode(t, source))
		require.NoError(t, err, source)
		assert.Equal(t, want, got)
	}
}

func TestStatements(t *testing.T) {
	const document = `{"Statement": {"Effect": "Deny", "NotAction": "a", "Resource": ["b", "c"],
		"Condition": {"Bool": {"tls": false}, "StringEquals": "${Json.Value}"}}}`
	want := []Statement{{
		Effect: "Deny", NotAction: []string{"a"}, Resource: []string{"b", "c"},
		Condition: map[string]map[string][]string{"Bool": {"tls": {"false"}}, "StringEquals": {"": {"${Json.Value}"}}},
	}}
	for _, form := range []any{document, Placeholder(document), decode(t, document)} {
		got, err := Statements(form)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, bad := range []any{nil, "{", "{}"} {
		_, err := Statements(bad)
		assert.ErrorContains(t, err, "reading a policy document")
	}
}
