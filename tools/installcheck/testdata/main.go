// This program stands for those that were written against the library's first API. It must keep compiling unchanged.
package main

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

// A pool has one family, so the others are only named.
var _ = []cdkkarpenter.AMIFamily{cdkkarpenter.AMIFamily_AL2, cdkkarpenter.AMIFamily_UBUNTU, cdkkarpenter.AMIFamily_CUSTOM}

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("Platform"), nil)
	vpc := awsec2.NewVpc(stack, jsii.String("Vpc"), nil)
	cluster := awseks.NewCluster(stack, jsii.String("Cluster"), &awseks.ClusterProps{
		Version: awseks.KubernetesVersion_V1_34(),
		Vpc:     vpc,
		KubectlLayer: awslambda.LayerVersion_FromLayerVersionArn(stack, jsii.String("Kubectl"),
			jsii.String("arn:aws:lambda:us-east-1:111122223333:layer:kubectl:1")),
	})

	var karpenter cdkkarpenter.Karpenter = cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{
		Cluster: cluster,
		Vpc:     vpc,
		Subnets: vpc.PrivateSubnets(),
		Version: jsii.String("1.14.1"),
	})
	fmt.Println(*karpenter.Node().Id(), *karpenter.ToString(), *cdkkarpenter.Karpenter_IsConstruct(karpenter))

	karpenter.AddProvisioner(jsii.String("default"), &cdkkarpenter.ProvisionerSpecs{Consolidation: jsii.Bool(true)})
	karpenter.AddProvisioner(jsii.String("batch"), &cdkkarpenter.ProvisionerSpecs{
		Requirements: &cdkkarpenter.ProvisionerReqs{
			ArchTypes:             &[]cdkkarpenter.ArchType{cdkkarpenter.ArchType_AMD64, cdkkarpenter.ArchType_ARM64},
			CapacityTypes:         &[]cdkkarpenter.CapacityType{cdkkarpenter.CapacityType_SPOT, cdkkarpenter.CapacityType_ON_DEMAND},
			InstanceTypes:         &[]awsec2.InstanceType{awsec2.NewInstanceType(jsii.String("m6i.large")), awsec2.NewInstanceType(jsii.String("m7g.large"))},
			RestrictInstanceTypes: &[]awsec2.InstanceType{awsec2.NewInstanceType(jsii.String("t3.nano"))},
		},
		Labels: &map[string]*string{"team": jsii.String("batch")},
		Limits: &cdkkarpenter.Limits{Cpu: jsii.String("100"), Mem: jsii.String("400Gi")},
		Taints: &[]*cdkkarpenter.Taints{{
			Key: jsii.String("team"), Operator: jsii.String("Equal"), Value: jsii.String("batch"), Effect: jsii.String("NoSchedule"),
		}},
		StartupTaints:          &[]*cdkkarpenter.Taints{{Key: jsii.String("example.com/starting"), Effect: jsii.String("NoExecute")}},
		TtlSecondsAfterEmpty:   awscdk.Duration_Minutes(jsii.Number(2)),
		TtlSecondsUntilExpired: awscdk.Duration_Days(jsii.Number(30)),
		Provider: &cdkkarpenter.ProviderProps{
			AmiFamily:   cdkkarpenter.AMIFamily_BOTTLEROCKET,
			AmiSelector: &map[string]*string{"aws-ids": jsii.String("ami-0123456789abcdef0")},
			Tags:        &map[string]*string{"team": jsii.String("batch")},
			BlockDeviceMappings: &[]*cdkkarpenter.BlockDeviceMappingsProps{{
				DeviceName: jsii.String("/dev/xvdb"),
				Ebs: &cdkkarpenter.EbsProps{
					DeleteOnTermination: jsii.Bool(true),
					Encrypted:           jsii.Bool(true),
					Iops:                jsii.Number(4000),
					KmsKeyId:            jsii.String("alias/nodes"),
					SnapshotId:          jsii.String("snap-0123456789abcdef0"),
					Throughput:          jsii.Number(250),
					VolumeSize:          jsii.String("120"),
					VolumeType:          awsec2.EbsDeviceVolumeType_GP3,
				},
			}},
		},
	})
	karpenter.AddYaml(jsii.String(`
apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata:
  name: ${NAME}
spec:
  provider: {amiFamily: Bottlerocket}
`), &cdkkarpenter.YamlOptions{Values: &map[string]*string{"NAME": jsii.String("migrated")}})

	app.Synth(nil)
}
