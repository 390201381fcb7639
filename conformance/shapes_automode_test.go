package conformance_test

import (
	"encoding/json"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter"
	"github.com/cdkkarpenter/cdkkarpenter/conformance"
)

// onAutoMode has a class that says nothing, a typed one with each field of the published schema, and one from YAML in
// another stack.
func onAutoMode(b builder) cdkkarpenter.AutoMode {
	stack := b.stack("Stack")
	cluster := v2Cluster(stack, "demo", newVpc(stack), func(p *v2Props) { p.DefaultCapacityType = "" })
	auto := cdkkarpenter.NewAutoMode(stack, &b.id, &cdkkarpenter.AutoModeProps{Cluster: cluster})
	auto.AddNodePool(new("web"), &cdkkarpenter.NodePoolProps{AutoModeNodeClass: auto.AddNodeClass(new("plain"), nil)})
	auto.AddNodeClass(new("typed"), &cdkkarpenter.AutoModeNodeClassProps{
		Role:                       teamRole(stack),
		SubnetSelectorTerms:        &[]*cdkkarpenter.SubnetSelectorTerm{{Tags: &map[string]*string{"tier": new("nodes")}}},
		SecurityGroupSelectorTerms: &[]*cdkkarpenter.SecurityGroupSelectorTerm{{Name: new("nodes")}},
		StorageSize:                awscdk.Size_Gibibytes(new(200.0)), StorageIops: new(4000.0), StorageThroughput: new(250.0),
		Snat: new(false), NetworkPolicyDefaultDeny: new(true), NetworkPolicyEventLogs: new(true), Tags: &map[string]*string{"team": new("web")},
	})
	auto.AddYaml(new("{apiVersion: eks.amazonaws.com/v1, kind: NodeClass, metadata: {name: written}, spec: {tags: {team: data}}}"),
		&cdkkarpenter.YamlOptions{Scope: b.stack("Team")})
	return auto
}

func withAutoModeKey(b builder) {
	onAutoMode(b).AddNodeClass(new("keyed"), &cdkkarpenter.AutoModeNodeClassProps{KmsKey: awskms.NewKey(b.stack("Stack"), new("Key"), nil)})
}

func TestSynthesizedAutoModeClassesPassThePublishedSchema(t *testing.T) {
	refusals := conformance.AutoModeRefusals(t)
	a := newBuilder(t, shape{}, "Auto").synthesize(t, func(b builder) { onAutoMode(b) })
	a.checkNoCycle(t)
	assert.Empty(t, a.warnings())

	classes := a.where(mentions("Manifest", `"apiVersion":"eks.amazonaws.com/v1"`), kubernetesManifest)
	require.Len(t, classes, 3)
	for _, r := range classes {
		var documents []map[string]any
		require.NoError(t, json.Unmarshal([]byte(r.text("Manifest")), &documents))
		assert.Empty(t, refusals(documents[0]), r)
	}
}
