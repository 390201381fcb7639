// Reserved-capacity fills an On-Demand Capacity Reservation before it launches other instances.
package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("ReservedCapacity"), nil)
	cluster := newCluster(stack, "reserved-capacity", newVpc(stack))
	karpenter := cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})

	// A reservation is billed from its creation, used or not. To select existing ones, give their tags instead.
	reservation := awsec2.NewCfnCapacityReservation(stack, jsii.String("Reservation"), &awsec2.CfnCapacityReservationProps{
		AvailabilityZone:      (*cluster.Vpc().AvailabilityZones())[0],
		InstanceType:          jsii.String("m6i.xlarge"),
		InstanceCount:         jsii.Number(2),
		InstancePlatform:      jsii.String("Linux/UNIX"),
		InstanceMatchCriteria: jsii.String("targeted"),
	})
	class := karpenter.AddEC2NodeClass(jsii.String("reserved"), &cdkkarpenter.EC2NodeClassProps{
		AmiVersion:                       jsii.String("v20260512"),
		CapacityReservationSelectorTerms: &[]*cdkkarpenter.CapacityReservationSelectorTerm{{Id: reservation.Ref()}},
	})
	karpenter.AddNodePool(jsii.String("reserved"), &cdkkarpenter.NodePoolProps{
		NodeClass: class,
		Requirements: &[]*cdkkarpenter.Requirement{
			cdkkarpenter.Requirement_CapacityTypes(cdkkarpenter.CapacityType_RESERVED, cdkkarpenter.CapacityType_ON_DEMAND),
			cdkkarpenter.NodeLabel_INSTANCE_FAMILY.In("m6i"),
		},
		Limits: &cdkkarpenter.NodePoolLimits{Cpu: jsii.Number(64)},
	})

	app.Synth(nil)
}
