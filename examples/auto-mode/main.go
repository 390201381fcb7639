// Auto-mode adds pools to the cluster that awseksv2 makes by default, on which EKS runs Karpenter.
package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("AutoMode"), nil)

	cluster := awseksv2.NewCluster(stack, jsii.String("Cluster"), &awseksv2.ClusterProps{
		Version:                awseksv2.KubernetesVersion_V1_34(),
		KubectlProviderOptions: &awseksv2.KubectlProviderOptions{KubectlLayer: newKubectlLayer(stack)},
	})
	auto := cdkkarpenter.NewAutoMode(stack, jsii.String("Pools"), &cdkkarpenter.AutoModeProps{Cluster: cluster})

	// This pool names no class, so it uses the built-in one.
	auto.AddNodePool(jsii.String("spot"), &cdkkarpenter.NodePoolProps{
		Requirements: &[]*cdkkarpenter.Requirement{
			cdkkarpenter.Requirement_CapacityTypes(cdkkarpenter.CapacityType_SPOT),
			cdkkarpenter.NodeLabel_INSTANCE_CATEGORY.In("c", "m", "r"),
		},
		Limits: &cdkkarpenter.NodePoolLimits{Cpu: jsii.Number(200)},
		Weight: jsii.Number(10),
	})

	// The class gets a node role with cluster access, and the cluster's role may use its key and its tags.
	encrypted := auto.AddNodeClass(jsii.String("encrypted"), &cdkkarpenter.AutoModeNodeClassProps{
		StorageSize: awscdk.Size_Gibibytes(jsii.Number(200)),
		KmsKey:      awskms.NewKey(stack, jsii.String("Volumes"), &awskms.KeyProps{EnableKeyRotation: jsii.Bool(true)}),
		Tags:        &map[string]*string{"team": jsii.String("data")},
	})
	auto.AddNodePool(jsii.String("data"), &cdkkarpenter.NodePoolProps{
		AutoModeNodeClass: encrypted,
		Requirements:      &[]*cdkkarpenter.Requirement{cdkkarpenter.NodeLabel_INSTANCE_CATEGORY.In("r")},
		Taints:            &[]*cdkkarpenter.Taint{{Key: jsii.String("example.com/data"), Effect: cdkkarpenter.TaintEffect_NO_SCHEDULE}},
		ExpireAfter:       awscdk.Duration_Days(jsii.Number(20)),
		Limits:            &cdkkarpenter.NodePoolLimits{Cpu: jsii.Number(100)},
	})

	app.Synth(nil)
}
