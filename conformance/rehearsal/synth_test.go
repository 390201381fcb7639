//go:build e2e

package rehearsal

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// An app adds constructs to a stack that has imported the world's cluster and VPC.
type app func(stack awscdk.Stack, cluster awseks.ICluster)

func install(stack awscdk.Stack, cluster awseks.ICluster) cdkkarpenter.Karpenter {
	return cdkkarpenter.NewKarpenter(stack, new("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})
}

// oneProvisioner is the smallest app that launches a node.
func oneProvisioner(stack awscdk.Stack, cluster awseks.ICluster) {
	install(stack, cluster).AddProvisioner(new("default"), nil)
}

// withoutCharts leaves, of an app that has no pool, what lies in AWS.
func withoutCharts(template *cfn.Template) *cfn.Template {
	for _, chart := range template.OfType(helmChart) {
		delete(template.Resources, chart.ID)
	}
	return template
}

// synth returns the app's template. The CDK's kubectl handler, one of its assets, becomes a function of the world.
func (w *world) synth(t *testing.T, build app) *cfn.Template {
	out := w.t.TempDir()
	outcome := make(chan any)
	cdkJobs <- func() {
		defer func() { outcome <- recover() }()
		root := awscdk.NewApp(&awscdk.AppProps{Outdir: &out})
		stack := awscdk.NewStack(root, new("Stack"), &awscdk.StackProps{Env: &awscdk.Environment{Account: new(accountID), Region: new(region)}})
		build(stack, awseks.Cluster_FromClusterAttributes(stack, new("Cluster"), &awseks.ClusterAttributes{
			ClusterName:            new(clusterName),
			ClusterSecurityGroupId: &w.account.clusterGroup,
			KubectlRoleArn:         new(iamARN("role/kubectl")),
			KubectlLayer:           awslambda.LayerVersion_FromLayerVersionArn(stack, new("Kubectl"), new(arn("lambda", "layer:kubectl:1"))),
			Vpc: awsec2.Vpc_FromVpcAttributes(stack, new("Vpc"), &awsec2.VpcAttributes{
				VpcId: &w.account.vpc, AvailabilityZones: jsii.Strings(zones...), PrivateSubnetIds: jsii.Strings(w.account.subnets...),
			}),
		}))
		root.Synth(nil)
	}
	if failure := <-outcome; failure != nil {
		t.Fatal(failure)
	}

	handlers := must(filepath.Glob(filepath.Join(out, "asset.*", "helm")))(t)
	require.Len(t, handlers, 1, "the assets should hold one kubectl handler")
	w.functions[kubectlProvider] = function{folder: filepath.Dir(handlers[0]), handler: "index.handler", accessKey: "kubectl"}
	return must(cfn.Parse(must(os.ReadFile(filepath.Join(out, "Stack.template.json")))(t)))(t)
}
