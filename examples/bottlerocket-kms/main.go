// Bottlerocket-kms runs Bottlerocket on volumes that are encrypted with a key of your own.
package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("BottlerocketKms"), nil)
	cluster := newCluster(stack, "bottlerocket-kms", newVpc(stack))
	karpenter := cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})

	// Naming the key in a class grants the controller its use.
	key := awskms.NewKey(stack, jsii.String("VolumeKey"), &awskms.KeyProps{EnableKeyRotation: jsii.Bool(true)})
	class := karpenter.AddEC2NodeClass(jsii.String("bottlerocket"), &cdkkarpenter.EC2NodeClassProps{
		AmiFamily:  cdkkarpenter.AMIFamily_BOTTLEROCKET,
		AmiVersion: jsii.String("v1.60.0"),
		// The list replaces both of Bottlerocket's volumes: the system's, and the one for images and pods.
		BlockDevices: &[]*cdkkarpenter.BlockDevice{{
			DeviceName: jsii.String("/dev/xvda"),
			VolumeSize: awscdk.Size_Gibibytes(jsii.Number(6)),
			VolumeType: awsec2.EbsDeviceVolumeType_GP3,
			KmsKey:     key,
		}, {
			DeviceName: jsii.String("/dev/xvdb"),
			VolumeSize: awscdk.Size_Gibibytes(jsii.Number(80)),
			VolumeType: awsec2.EbsDeviceVolumeType_GP3,
			KmsKey:     key,
		}},
		UserData: awsec2.UserData_Custom(jsii.String("[settings.kernel.sysctl]\n\"vm.max_map_count\" = \"262144\"\n")),
	})
	karpenter.AddNodePool(jsii.String("bottlerocket"), &cdkkarpenter.NodePoolProps{
		NodeClass: class,
		Requirements: &[]*cdkkarpenter.Requirement{
			cdkkarpenter.Requirement_Architectures(cdkkarpenter.ArchType_AMD64),
			cdkkarpenter.NodeLabel_INSTANCE_CATEGORY.In("c", "m", "r"),
			cdkkarpenter.NodeLabel_INSTANCE_GENERATION.Gt(4),
		},
		Limits: &cdkkarpenter.NodePoolLimits{Cpu: jsii.Number(100)},
	})

	app.Synth(nil)
}
