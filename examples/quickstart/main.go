// Quickstart is a VPC, a cluster, Karpenter and three provisioners. docs/first-deploy.md deploys it.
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
	stack := awscdk.NewStack(app, jsii.String("Quickstart"), nil)
	vpc := newVpc(stack)
	cluster := newCluster(stack, "quickstart", vpc)

	// `cdk deploy -c admin=<role ARN>` lets that role use kubectl.
	if admin, ok := app.Node().TryGetContext(jsii.String("admin")).(string); ok {
		cluster.GrantAccess(jsii.String("Admin"), &admin, &[]awseks.IAccessPolicy{
			awseks.AccessPolicy_FromAccessPolicyName(jsii.String("AmazonEKSClusterAdminPolicy"),
				&awseks.AccessPolicyNameOptions{AccessScopeType: awseks.AccessScopeType_CLUSTER}),
		}, nil)
	}

	karpenter := cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{
		Cluster: cluster,
		Vpc:     vpc,
	})
	karpenter.AddProvisioner(jsii.String("default"), &cdkkarpenter.ProvisionerSpecs{
		Consolidation: jsii.Bool(true),
		Limits:        &cdkkarpenter.Limits{Cpu: jsii.String("100")},
		Provider:      &cdkkarpenter.ProviderProps{AmiVersion: jsii.String("v20260512")},
	})

	// Only pods that tolerate the taint land on Graviton.
	karpenter.AddProvisioner(jsii.String("graviton"), &cdkkarpenter.ProvisionerSpecs{
		Requirements:         &cdkkarpenter.ProvisionerReqs{ArchTypes: &[]cdkkarpenter.ArchType{cdkkarpenter.ArchType_ARM64}},
		Taints:               &[]*cdkkarpenter.Taints{{Key: jsii.String("example.com/arm64"), Effect: jsii.String("NoSchedule")}},
		TtlSecondsAfterEmpty: awscdk.Duration_Minutes(jsii.Number(5)),
		Limits:               &cdkkarpenter.Limits{Cpu: jsii.String("100")},
		Provider:             &cdkkarpenter.ProviderProps{AmiVersion: jsii.String("v20260512")},
	})

	// Databases get on-demand nodes of one type, with a larger disk.
	karpenter.AddProvisioner(jsii.String("databases"), &cdkkarpenter.ProvisionerSpecs{
		Requirements: &cdkkarpenter.ProvisionerReqs{
			CapacityTypes: &[]cdkkarpenter.CapacityType{cdkkarpenter.CapacityType_ON_DEMAND},
			InstanceTypes: &[]awsec2.InstanceType{awsec2.NewInstanceType(jsii.String("r6i.xlarge"))},
		},
		Labels:               &map[string]*string{"example.com/workload": jsii.String("database")},
		Taints:               &[]*cdkkarpenter.Taints{{Key: jsii.String("example.com/database"), Effect: jsii.String("NoSchedule")}},
		TtlSecondsAfterEmpty: awscdk.Duration_Minutes(jsii.Number(30)),
		Limits:               &cdkkarpenter.Limits{Mem: jsii.String("256Gi")},
		Provider: &cdkkarpenter.ProviderProps{
			AmiVersion: jsii.String("v20260512"),
			BlockDeviceMappings: &[]*cdkkarpenter.BlockDeviceMappingsProps{{
				DeviceName: jsii.String("/dev/xvda"),
				Ebs: &cdkkarpenter.EbsProps{
					VolumeSize: jsii.String("120"),
					VolumeType: awsec2.EbsDeviceVolumeType_GP3,
					Encrypted:  jsii.Bool(true),
				},
			}},
		},
	})

	app.Synth(nil)
}
