// Platform has a cluster with Karpenter in each of three environments, and publishes each installation for the apps
// of other teams, such as the example "team".
package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	awscdk.Tags_Of(app).Add(jsii.String("team"), jsii.String("platform"), nil)

	for _, environment := range environments {
		stack := awscdk.NewStack(app, jsii.String("Platform-"+environment), nil)
		cluster := newCluster(stack, environment, newVpc(stack))

		karpenter := cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{
			Cluster:   cluster,
			Version:   jsii.String(karpenterVersion),
			Standards: standards(),
		})
		karpenter.Publish(jsii.String("karpenter-" + environment))

		karpenter.AddNodePool(jsii.String("general"), &cdkkarpenter.NodePoolProps{
			NodeClass: karpenter.AddEC2NodeClass(jsii.String("general"), nil),
			Limits:    &cdkkarpenter.NodePoolLimits{Cpu: jsii.Number(100)},
		})
	}
	app.Synth(nil)
}
