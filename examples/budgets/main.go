// Budgets slows down the replacement of nodes, and keeps busy ones in place during office hours.
package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("Budgets"), nil)
	cluster := newCluster(stack, "budgets", newVpc(stack))
	karpenter := cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})

	class := karpenter.AddEC2NodeClass(jsii.String("default"), &cdkkarpenter.EC2NodeClassProps{AmiVersion: jsii.String("v20260512")})
	karpenter.AddNodePool(jsii.String("web"), &cdkkarpenter.NodePoolProps{
		NodeClass: class,
		Requirements: &[]*cdkkarpenter.Requirement{
			cdkkarpenter.Requirement_Architectures(cdkkarpenter.ArchType_AMD64),
			cdkkarpenter.NodeLabel_INSTANCE_CATEGORY.In("c", "m"),
			cdkkarpenter.NodeLabel_INSTANCE_GENERATION.Gt(4),
		},
		Budgets: &[]*cdkkarpenter.Budget{
			// At any time: a fifth of the pool, but never more than five nodes.
			{Nodes: jsii.String("20%")},
			{Nodes: jsii.String("5")},
			// On weekdays from 08:00 to 18:00 UTC: only empty nodes.
			{
				Nodes:    jsii.String("0"),
				Reasons:  &[]cdkkarpenter.DisruptionReason{cdkkarpenter.DisruptionReason_UNDERUTILIZED, cdkkarpenter.DisruptionReason_DRIFTED},
				Schedule: jsii.String("0 8 * * mon-fri"),
				Duration: awscdk.Duration_Hours(jsii.Number(10)),
			},
		},
		// Expiry ignores budgets.
		ExpireAfter: cdkkarpenter.Never(),
		// No pod can hold up a node, or the stack's deletion, for longer than this.
		TerminationGracePeriod: awscdk.Duration_Minutes(jsii.Number(10)),
	})

	app.Synth(nil)
}
