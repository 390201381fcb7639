// Team is the app of a team with a repository of its own. In each of three environments it adds a pool, whose nodes
// have the team's own role, to the Karpenter that the example "platform" has published.
package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

var cpuLimits = map[string]float64{"dev": 16, "staging": 32, "prod": 400}

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	awscdk.Tags_Of(app).Add(jsii.String("team"), jsii.String("search"), nil)

	for _, environment := range environments {
		stack := awscdk.NewStack(app, jsii.String("Search-"+environment), nil)

		karpenter := cdkkarpenter.Karpenter_FromPublished(stack, jsii.String("Karpenter"), &cdkkarpenter.PublishedKarpenterProps{
			Name:      jsii.String("karpenter-" + environment),
			Version:   jsii.String(karpenterVersion),
			Standards: standards(),
		})
		karpenter.AddNodePool(jsii.String("search"), &cdkkarpenter.NodePoolProps{
			NodeClass: karpenter.AddEC2NodeClass(jsii.String("search"), &cdkkarpenter.EC2NodeClassProps{Role: newNodeRole(stack)}),
			Taints:    &[]*cdkkarpenter.Taint{{Key: jsii.String("example.com/search"), Effect: cdkkarpenter.TaintEffect_NO_SCHEDULE}},
			Limits:    &cdkkarpenter.NodePoolLimits{Cpu: jsii.Number(cpuLimits[environment])},
		})
	}
	app.Synth(nil)
}

func newNodeRole(stack awscdk.Stack) awsiam.Role {
	role := awsiam.NewRole(stack, jsii.String("Nodes"), &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(jsii.String("ec2.amazonaws.com"), nil),
	})
	for _, name := range []string{"AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryPullOnly"} {
		role.AddManagedPolicy(awsiam.ManagedPolicy_FromAwsManagedPolicyName(&name))
	}
	return role
}
