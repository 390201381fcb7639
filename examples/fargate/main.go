// Fargate runs the controller on Fargate, so that the cluster needs no node group.
package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("Fargate"), nil)

	// Fargate takes the pods of kube-system: the controller and CoreDNS. All others get Karpenter's nodes.
	cluster := awseks.NewFargateCluster(stack, jsii.String("Cluster"), &awseks.FargateClusterProps{
		ClusterName:        jsii.String("fargate"),
		Version:            awseks.KubernetesVersion_V1_34(),
		Vpc:                awsec2.NewVpc(stack, jsii.String("Vpc"), &awsec2.VpcProps{NatGateways: jsii.Number(1)}),
		KubectlLayer:       newKubectlLayer(stack),
		AuthenticationMode: awseks.AuthenticationMode_API,
		DefaultProfile:     &awseks.FargateProfileOptions{Selectors: &[]*awseks.Selector{{Namespace: jsii.String("kube-system")}}},
	})

	// Fargate has neither Pod Identity nor instance metadata, so the controller gets IRSA and is told its region.
	karpenter := cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})
	karpenter.AddProvisioner(jsii.String("default"), &cdkkarpenter.ProvisionerSpecs{
		Consolidation: jsii.Bool(true),
		Limits:        &cdkkarpenter.Limits{Cpu: jsii.String("100")},
		Provider:      &cdkkarpenter.ProviderProps{AmiVersion: jsii.String("v20260512")},
	})

	app.Synth(nil)
}
