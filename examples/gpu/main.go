// Gpu launches NVIDIA instances for pods that request nvidia.com/gpu and tolerate the taint of that name.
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
	stack := awscdk.NewStack(app, jsii.String("Gpu"), nil)
	cluster := newCluster(stack, "gpu", newVpc(stack))
	karpenter := cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})

	// On a GPU instance the alias resolves to the image with NVIDIA's driver.
	class := karpenter.AddEC2NodeClass(jsii.String("gpu"), &cdkkarpenter.EC2NodeClassProps{
		AmiVersion: jsii.String("v20260512"),
		BlockDevices: &[]*cdkkarpenter.BlockDevice{{
			DeviceName: jsii.String("/dev/xvda"),
			VolumeSize: awscdk.Size_Gibibytes(jsii.Number(200)),
			VolumeType: awsec2.EbsDeviceVolumeType_GP3,
			Encrypted:  jsii.Bool(true),
		}},
	})
	karpenter.AddNodePool(jsii.String("gpu"), &cdkkarpenter.NodePoolProps{
		NodeClass: class,
		Requirements: &[]*cdkkarpenter.Requirement{
			cdkkarpenter.Requirement_CapacityTypes(cdkkarpenter.CapacityType_ON_DEMAND),
			cdkkarpenter.NodeLabel_INSTANCE_FAMILY.In("g5", "g6", "g6e"),
		},
		// The device plugin's chart selects nodes with this label, and tolerates this taint.
		Labels: &map[string]*string{"nvidia.com/gpu.present": jsii.String("true")},
		Taints: &[]*cdkkarpenter.Taint{{Key: jsii.String("nvidia.com/gpu"), Effect: cdkkarpenter.TaintEffect_NO_SCHEDULE}},
		Limits: &cdkkarpenter.NodePoolLimits{Resources: &map[string]*string{"nvidia.com/gpu": jsii.String("8")}},
		// Leave running jobs alone.
		ConsolidationPolicy: cdkkarpenter.ConsolidationPolicy_WHEN_EMPTY,
		ConsolidateAfter:    awscdk.Duration_Minutes(jsii.Number(10)),
	})

	// Amazon Linux 2023 lacks the device plugin, without which a node offers no GPU. Bottlerocket includes it.
	cluster.AddHelmChart(jsii.String("NvidiaDevicePlugin"), &awseks.HelmChartOptions{
		Repository: jsii.String("https://nvidia.github.io/k8s-device-plugin"),
		Chart:      jsii.String("nvidia-device-plugin"),
		Version:    jsii.String("0.19.3"),
		Release:    jsii.String("nvidia-device-plugin"),
		Namespace:  jsii.String("kube-system"),
	})

	app.Synth(nil)
}
