package cdkkarpenter_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func TestAnObjectIsWhatTheCdksOwnManifestWouldBe(t *testing.T) {
	stack := newStack()
	cluster := ownedCluster(stack)
	k := cdkkarpenter.NewKarpenter(stack, new("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})
	for name, adopt := range map[string]bool{"new": false, "adopted": true} {
		k.AddNodeOverlay(&name, &cdkkarpenter.NodeOverlayProps{
			Adopt: &adopt, Metadata: &cdkkarpenter.ObjectMetadata{Annotations: &map[string]*string{"note": new(`<a & "b"> é`)}},
		})
		props := &awseks.KubernetesManifestProps{Cluster: cluster, Prune: new(false), Manifest: &[]*map[string]any{{
			"apiVersion": "karpenter.sh/v1alpha1", "kind": "NodeOverlay", "spec": map[string]any{"requirements": []any{}},
			"metadata": map[string]any{"name": name, "annotations": map[string]any{"note": `<a & "b"> é`}},
		}}}
		if adopt {
			props.Overwrite = &adopt
		}
		awseks.NewKubernetesManifest(stack, new("Cdk"+name), props)
	}
	graph := template(t, stack)
	assert.Len(t, graph.OfType("Custom::AWSCDK-EKS-KubernetesResource"), 4)
	for ours, theirs := range map[string]string{"KarpenterNodeOverlayNew": "Cdknew", "KarpenterNodeOverlayAdopted": "Cdkadopted"} {
		ours, theirs := graph.Resources[only(t, graph, ours)], graph.Resources[only(t, graph, theirs)]
		assert.Equal(t, theirs.Type, ours.Type)
		assert.Equal(t, theirs.Properties, ours.Properties)
		assert.Subset(t, graph.AllDependencies(ours.ID), graph.AllDependencies(theirs.ID))
	}
}

func TestTextThatATokenResolvesToIsEscaped(t *testing.T) {
	stack, k := install()
	joined := awscdk.Fn_Join(new("\n"), jsii.Strings(`say "hi"`, *awscdk.Aws_REGION()))
	k.AddEC2NodeClass(new("a"), &cdkkarpenter.EC2NodeClassProps{Tags: &map[string]*string{"note": joined}})
	assert.Equal(t, "say \"hi\"\n${AWS::Region}", synth(t, stack).EC2NodeClass("a").Get("spec", "tags", "note"))
}
