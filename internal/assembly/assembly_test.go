package assembly

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

var nestedHash = strings.Repeat("a", 64)

// files are a cloud assembly in which a platform's stack passes its instance profile to others in each of the CDK's ways.
var files = map[string]string{
	"manifest.json": `{"version": "55.0.0", "artifacts": {
		"Platform": {"type": "aws:cloudformation:stack", "environment": "aws://111122223333/eu-west-1", "properties": {"templateFile": "Platform.template.json"}},
		"Team": {"type": "aws:cloudformation:stack", "environment": "aws://unknown-account/unknown-region",
			"dependencies": ["Platform", "Team.assets"], "properties": {"templateFile": "Team.template.json"}},
		"Team.assets": {"type": "cdk:asset-manifest", "properties": {"file": "Team.assets.json"}},
		"assembly-Far": {"type": "cdk:cloud-assembly", "properties": {"directoryName": "assembly-Far"}}}}`,
	"Team.assets.json": `{"files": {"` + nestedHash + `": {"source": {"path": "Inner.nested.template.json"}}}}`,
	"Platform.template.json": `{"Resources": {
		"Cluster": {"Type": "Custom::AWSCDK-EKS-Cluster", "Properties": {"Config": {"name": "prod", "version": "1.34"}}},
		"Profile": {"Type": "AWS::IAM::InstanceProfile"},
		"Writer": {"Type": "Custom::CrossRegionExportWriter", "Properties": {"WriterProps": {"exports": {"/cdk/exports/p": {"Ref": "Profile"}}}}},
		"Chart": {"Type": "Custom::AWSCDK-EKS-HelmChart", "Properties": {"ClusterName": {"Ref": "Cluster"}, "Chart": "karpenter",
			"Version": "1.14.1", "Release": "k", "Namespace": "kube-system", "Values": {"Fn::Sub": "{\"region\":\"${AWS::Region}\"}"}}}},
		"Outputs": {
			"Name": {"Value": {"Ref": "Cluster"}, "Export": {"Name": "Platform:Name"}},
			"Profile": {"Value": {"Ref": "Profile"}, "Export": {"Name": "Platform:Profile"}}}}`,
	"Team.template.json": `{
		"Parameters": {"Weight": {"Type": "Number", "Default": 7}, "Zones": {"Type": "CommaDelimitedList"},
			"Image": {"Type": "AWS::SSM::Parameter::Value<String>", "Default": "/image"}},
		"Conditions": {"Never": {"Fn::Equals": ["a", "b"]}},
		"Resources": {
		"Inner": {"Type": "AWS::CloudFormation::Stack", "Properties": {"Parameters": {"Given": {"Fn::ImportValue": "Platform:Profile"}},
			"TemplateURL": {"Fn::Join": ["", ["https://s3.", {"Ref": "AWS::URLSuffix"}, "/bucket/` + nestedHash + `.json"]]}}},
		"List": {"Type": "Custom::AWSCDKCfnJsonStringify", "Properties": {"Value": {"Ref": "Zones"}}},
		"Off": {"Type": "Custom::AWSCDK-EKS-KubernetesResource", "Condition": "Never", "Properties": {"ClusterName": "x", "Manifest": "[{\"apiVersion\":\"karpenter.sh/v1\"}]"}},
		"Pool": {"Type": "Custom::AWSCDK-EKS-KubernetesResource", "Properties": {"ClusterName": {"Fn::ImportValue": "Platform:Name"},
			"Manifest": {"Fn::Sub": "[{\"apiVersion\":\"karpenter.sh/v1\",\"kind\":\"NodePool\",\"metadata\":{\"name\":\"web\"},\"spec\":{\"weight\":${Weight},\"zones\":${List.Value},\"image\":\"${Image}\",\"secret\":\"{{resolve:ssm:/s}}\",\"script\":\"${!HOME}\"}},{\"apiVersion\":\"apps/v1\",\"kind\":\"Deployment\"}]"}}},
		"Uses": {"Type": "Test", "Properties": {
			"Strong": {"Fn::ImportValue": "Platform:Profile"},
			"Weak": {"Fn::GetStackOutput": {"StackName": "Platform", "OutputName": "Profile"}},
			"Nested": {"Fn::GetAtt": ["Inner", "Outputs.Back"]},
			"Listed": {"Fn::Select": [1, {"Fn::Split": ["||", {"Fn::Join": ["||", ["a", {"Fn::ImportValue": "Platform:Profile"}]]}]}]},
			"Foreign": {"Fn::ImportValue": "Network:Vpc"}}}}}`,
	"Inner.nested.template.json": `{"Parameters": {"Given": {"Type": "String"}}, "Outputs": {"Back": {"Value": {"Ref": "Given"}}}}`,
	"assembly-Far/manifest.json": `{"version": "55.0.0", "artifacts": {"FarApp": {"type": "aws:cloudformation:stack",
		"environment": "aws://111122223333/us-east-1", "properties": {"templateFile": "FarApp.template.json", "stackName": "Far-App"}}}}`,
	"assembly-Far/FarApp.template.json": `{"Resources": {
		"Reader": {"Type": "Custom::CrossRegionExportReader"},
		"Uses": {"Type": "Test", "Properties": {"Strong": {"Fn::GetAtt": ["Reader", "/cdk/exports/p"]}}},
		"Pool": {"Type": "Custom::AWSCDK-EKS-KubernetesResource", "Properties": {"ClusterName": "prod",
			"Manifest": "[{\"apiVersion\":\"karpenter.sh/v1\",\"kind\":\"NodePool\",\"metadata\":{\"name\":\"far\"}}]"}}}}`,
}

func write(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func load(t *testing.T, path string) *App {
	stacks, err := ReadAssembly(path)
	require.NoError(t, err)
	return New(stacks...)
}

func resource(t *testing.T, app *App, stack, id string) Resource {
	require.NotNil(t, app.Stack(stack), stack)
	r, ok := app.Stack(stack).Resource(id)
	require.True(t, ok, id)
	return r
}

func TestStacks(t *testing.T) {
	dir := write(t, files)
	assert.True(t, IsAssembly(dir))
	assert.False(t, IsAssembly(t.TempDir()))
	app := load(t, dir)
	var got []string
	for _, s := range app.Stacks {
		got = append(got, s.Name+" "+s.Region)
	}
	assert.Equal(t, []string{"Platform eu-west-1", "Team ", "Team/Inner ", "Far-App us-east-1"}, got)
	assert.True(t, app.Stack("Team/Inner").IsAfter(app.Stack("Platform")))
	assert.False(t, app.Stack("Platform").IsAfter(app.Stack("Team")))
	assert.Empty(t, app.Missing())
}

func TestAValueReadsTheSameHoweverItTravels(t *testing.T) {
	app := load(t, write(t, files))
	profile, uses := resource(t, app, "Platform", "Profile"), resource(t, app, "Team", "Uses")
	for _, way := range []string{"Strong", "Weak", "Nested", "Listed"} {
		assert.Equal(t, "${Token[Platform:Profile]}", uses.Text(way), way)
		assert.Equal(t, []Resource{profile}, uses.RefersTo(way), way)
	}
	assert.Equal(t, "${Token[Platform:Profile]}", resource(t, app, "Far-App", "Uses").Text("Strong"))
	assert.Equal(t, "${Fn::ImportValue(Network:Vpc)}", token.Readable(uses.Text("Foreign")))
	assert.True(t, token.IsWhole(uses.Text("Foreign")))
	found, _ := app.Find("${Token[Platform:Profile.Arn]}")
	assert.Equal(t, profile, found)
}

func TestClusters(t *testing.T) {
	app := load(t, write(t, files))
	clusters, err := app.Clusters()
	require.NoError(t, err)
	require.Len(t, clusters, 2, "a cluster of the same name in another region is another cluster")
	prod := clusters[0]
	assert.Equal(t, []string{"prod", "eu-west-1", "1.34"}, []string{prod.Name, prod.Region, prod.Kubernetes})
	assert.Equal(t, []Chart{{
		Name: ControllerChart, Version: "1.14.1", Release: "k", Namespace: "kube-system",
		Values: map[string]any{"region": "eu-west-1"}, Resource: resource(t, app, "Platform", "Chart"),
	}}, prod.Charts)
	require.Len(t, prod.Objects, 1)
	assert.Equal(t, 10, prod.Objects[0].Resource.Line())
	assert.Equal(t, map[string]any{
		"weight": 7.0, "zones": []any{"#{Token[Team:Zones]}"}, "image": "${Token[ssm:/image]}", "secret": "${Token[ssm:/s]}", "script": "${HOME}",
	}, prod.Objects[0].Document["spec"])
	assert.Len(t, app.OtherObjects(), 1)

	app.Fill(map[string]string{"Weight": "9", "Team:Zones": "a,b", "ssm:/image": "ami-1", "ssm:/s": "x"})
	clusters, err = app.Clusters()
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"weight": 9.0, "zones": []any{"a", "b"}, "image": "ami-1", "secret": "x", "script": "${HOME}"},
		clusters[0].Objects[0].Document["spec"])
}

func TestALooseTemplateTakesItsPlaceInTheOtherApp(t *testing.T) {
	live, err := ReadTemplate("live.json", []byte(`{"TemplateBody": `+strings.Replace(files["Team.template.json"], "web", "old", 1)+`}`))
	require.NoError(t, err)
	before, after := New(live), load(t, write(t, files))
	assert.Len(t, before.Missing(), 1)
	Align(before, after)
	for app, pool := range map[*App]string{before: "old", after: "web"} {
		assert.Len(t, app.Stacks, 4)
		assert.Equal(t, "${Token[Platform:Profile]}", resource(t, app, "Team", "Uses").Text("Nested"))
		assert.True(t, app.Stack("Team").IsAfter(app.Stack("Platform")))
		clusters, err := app.Clusters()
		require.NoError(t, err)
		assert.Equal(t, pool, clusters[0].Objects[0].Name)
	}
}

func TestAFunctionWithoutArgumentsIsUnknown(t *testing.T) {
	stack, err := ReadTemplate("a.yaml", []byte(`Resources: {R: {Type: Test, Properties: {A: {"Fn::GetAZs": []}}}}`))
	require.NoError(t, err)
	assert.Contains(t, resource(t, New(stack), "a", "R").Text("A"), "Fn::GetAZs")
}

func TestUnknownValuesThatDifferReadDifferently(t *testing.T) {
	stack, err := ReadTemplate("a.yaml", []byte(`
Parameters: {Size: {Type: String}}
Conditions: {Big: !Equals [!Ref Size, big]}
Outputs: {Loop: {Value: !ImportValue loop, Export: {Name: loop}}}
Resources:
  R: {Type: Test, Properties: {A: !If [Big, '"', x], B: !If [Big, '$', x], Loop: !ImportValue loop}}`))
	require.NoError(t, err)
	r := resource(t, New(stack), "a", "R")
	assert.NotEqual(t, r.Text("A"), r.Text("B"))
	assert.True(t, token.IsWhole(r.Text("A")), r.Text("A"))
	_, err = r.Get("Loop")
	assert.ErrorContains(t, err, "depends on itself")
}

func TestBrokenAssemblies(t *testing.T) {
	for want, manifest := range map[string]string{
		"is not the JSON that the CDK writes": `{`,
		"gone.json: no such file":             `{"artifacts": {"A": {"type": "aws:cloudformation:stack", "properties": {"templateFile": "gone.json"}}}}`,
		"twice, or outside":                   `{"artifacts": {"A": {"type": "cdk:cloud-assembly", "properties": {"directoryName": "."}}}}`,
	} {
		_, err := ReadAssembly(write(t, map[string]string{"manifest.json": manifest}))
		assert.ErrorContains(t, err, want)
	}
}
