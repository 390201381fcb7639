// Imported-cluster installs Karpenter on a cluster that was made elsewhere. Replace the ids with your own.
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
	stack := awscdk.NewStack(app, jsii.String("ImportedCluster"), nil)

	vpc := awsec2.Vpc_FromVpcAttributes(stack, jsii.String("Vpc"), &awsec2.VpcAttributes{
		VpcId:                      jsii.String("vpc-0123456789abcdef0"),
		AvailabilityZones:          jsii.Strings("us-east-1a", "us-east-1b"),
		PrivateSubnetIds:           jsii.Strings("subnet-0123456789abcdef0", "subnet-0123456789abcdef1"),
		PrivateSubnetRouteTableIds: jsii.Strings("rtb-0123456789abcdef0", "rtb-0123456789abcdef1"),
	})
	cluster := awseks.Cluster_FromClusterAttributes(stack, jsii.String("Cluster"), &awseks.ClusterAttributes{
		ClusterName:            jsii.String("existing"),
		ClusterSecurityGroupId: jsii.String("sg-0123456789abcdef0"),
		// This role must be an administrator of the cluster, and let the CDK's handler assume it.
		KubectlRoleArn: jsii.String("arn:aws:iam::111122223333:role/cluster-admin"),
		KubectlLayer:   newKubectlLayer(stack),
	})

	karpenter := cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{
		Cluster: cluster,
		Vpc:     vpc,
		// Synthesis cannot read an imported cluster, so say what it is like.
		KubernetesVersion:       jsii.String("1.34"),
		AuthenticationMode:      awseks.AuthenticationMode_API_AND_CONFIG_MAP,
		InstallPodIdentityAgent: jsii.Bool(true), // false if it has the add-on already
	})
	karpenter.AddProvisioner(jsii.String("default"), &cdkkarpenter.ProvisionerSpecs{
		Consolidation: jsii.Bool(true),
		Limits:        &cdkkarpenter.Limits{Cpu: jsii.String("100")},
		Provider:      &cdkkarpenter.ProviderProps{AmiVersion: jsii.String("v20260512")},
	})

	app.Synth(nil)
}
