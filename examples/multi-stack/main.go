// Multi-stack gives the network, the cluster, Karpenter and a team's pools a stack each. Every stack depends on
// the one before it, so `cdk destroy --all` removes the nodes while the controller still runs.
package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	app.Node().SetContext(jsii.String("@aws-cdk/core:defaultCrossStackReferences"), "strong") // the CDK warns until you choose

	vpc := newVpc(awscdk.NewStack(app, jsii.String("Network"), nil))
	cluster := newCluster(awscdk.NewStack(app, jsii.String("Cluster"), nil), "multi-stack", vpc)

	platform := awscdk.NewStack(app, jsii.String("Platform"), nil)
	karpenter := cdkkarpenter.NewKarpenter(platform, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})

	// The class sits beside its pool: deleting a class is what waits for the nodes.
	team := awscdk.NewStack(app, jsii.String("Search"), nil)
	class := cdkkarpenter.NewEC2NodeClass(team, jsii.String("search"), &cdkkarpenter.EC2NodeClassProps{
		Karpenter:  karpenter,
		AmiVersion: jsii.String("v20260512"),
		Tags:       &map[string]*string{"team": jsii.String("search")},
	})
	cdkkarpenter.NewNodePool(team, jsii.String("search-indexers"), &cdkkarpenter.NodePoolProps{
		Karpenter:    karpenter,
		NodeClass:    class,
		Requirements: &[]*cdkkarpenter.Requirement{cdkkarpenter.NodeLabel_INSTANCE_FAMILY.In("r6i", "r7i")},
		Labels:       &map[string]*string{"example.com/team": jsii.String("search")},
		Limits:       &cdkkarpenter.NodePoolLimits{Cpu: jsii.Number(200)},
	})

	app.Synth(nil)
}
