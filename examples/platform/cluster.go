package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
)

// newVpc returns a network with private subnets behind one NAT gateway.
func newVpc(scope constructs.Construct) awsec2.IVpc {
	return awsec2.NewVpc(scope, jsii.String("Vpc"), &awsec2.VpcProps{NatGateways: jsii.Number(1)})
}

// newCluster returns a cluster with two managed nodes: Karpenter cannot run on nodes that it launches itself.
func newCluster(scope constructs.Construct, name string, vpc awsec2.IVpc) awseks.Cluster {
	cluster := awseks.NewCluster(scope, jsii.String("Cluster"), &awseks.ClusterProps{
		ClusterName:        jsii.String(name),
		Version:            awseks.KubernetesVersion_V1_34(),
		Vpc:                vpc,
		KubectlLayer:       newKubectlLayer(scope),
		AuthenticationMode: awseks.AuthenticationMode_API,
		DefaultCapacity:    jsii.Number(0),
	})
	cluster.AddNodegroupCapacity(jsii.String("System"), &awseks.NodegroupOptions{
		AmiType:       awseks.NodegroupAmiType_AL2023_X86_64_STANDARD,
		InstanceTypes: &[]awsec2.InstanceType{awsec2.NewInstanceType(jsii.String("m5.large"))},
		MinSize:       jsii.Number(2),
	})
	return cluster
}
