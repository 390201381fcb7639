// App is the CDK app that the benchmark runs: a VPC and a cluster, with as much of Karpenter as its flags ask for.
// It prints its peak memory in KiB.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

const poolsPerStack = 100

func main() {
	provisioners := flag.Int("provisioners", 0, "provisioners to add to the cluster's stack")
	pools := flag.Int("pools", 0, "pools to spread over further stacks")
	flag.Parse()
	defer jsii.Close()

	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, jsii.String("Cluster"), nil)
	cluster := awseks.NewCluster(stack, jsii.String("Cluster"), &awseks.ClusterProps{
		ClusterName:        jsii.String("bench"),
		Version:            awseks.KubernetesVersion_V1_34(),
		Vpc:                awsec2.NewVpc(stack, jsii.String("Vpc"), nil),
		AuthenticationMode: awseks.AuthenticationMode_API,
		KubectlLayer: awslambda.LayerVersion_FromLayerVersionArn(stack, jsii.String("Kubectl"),
			jsii.String("arn:aws:lambda:us-east-1:111122223333:layer:kubectl:1")),
	})
	if *provisioners > 0 || *pools > 0 {
		karpenter := cdkkarpenter.NewKarpenter(stack, jsii.String("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})
		addProvisioners(karpenter, *provisioners)
		spreadPools(app, karpenter, *pools)
	}
	app.Synth(nil)

	peak, err := peakMemory(os.Getpid())
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(peak)
}

func addProvisioners(karpenter cdkkarpenter.Karpenter, count int) {
	for i := range count {
		team := jsii.Sprintf("team-%d", i)
		karpenter.AddProvisioner(team, &cdkkarpenter.ProvisionerSpecs{
			Consolidation: jsii.Bool(true),
			Labels:        &map[string]*string{"team": team},
			Limits:        &cdkkarpenter.Limits{Cpu: jsii.String("100")},
			Taints:        &[]*cdkkarpenter.Taints{{Key: jsii.String("team"), Value: team, Effect: jsii.String("NoSchedule")}},
			Provider:      &cdkkarpenter.ProviderProps{AmiVersion: jsii.String("v20260512")},
		})
	}
}

// spreadPools gives each stack one class, which its pools share.
func spreadPools(app awscdk.App, karpenter cdkkarpenter.Karpenter, count int) {
	var stack awscdk.Stack
	var class cdkkarpenter.EC2NodeClass
	for i := range count {
		if i%poolsPerStack == 0 {
			stack = awscdk.NewStack(app, jsii.Sprintf("Pools%d", i), nil)
			class = cdkkarpenter.NewEC2NodeClass(stack, jsii.Sprintf("class-%d", i), &cdkkarpenter.EC2NodeClassProps{
				Karpenter:  karpenter,
				AmiVersion: jsii.String("v20260512"),
			})
		}
		team := jsii.Sprintf("team-%d", i)
		cdkkarpenter.NewNodePool(stack, team, &cdkkarpenter.NodePoolProps{
			Karpenter: karpenter,
			NodeClass: class,
			Requirements: &[]*cdkkarpenter.Requirement{
				cdkkarpenter.Requirement_CapacityTypes(cdkkarpenter.CapacityType_SPOT),
				cdkkarpenter.NodeLabel_INSTANCE_CATEGORY.In("c", "m", "r"),
			},
			Labels: &map[string]*string{"team": team},
			Limits: &cdkkarpenter.NodePoolLimits{Cpu: jsii.Number(100)},
			Taints: &[]*cdkkarpenter.Taint{{Key: jsii.String("team"), Value: team, Effect: cdkkarpenter.TaintEffect_NO_SCHEDULE}},
		})
	}
}
