package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/report"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Cluster is any cluster of awseks or awseksv2: a Cluster, a FargateCluster or an imported ICluster.
type Cluster interface {
	constructs.IConstruct
	ClusterName() *string
	ClusterSecurityGroupId() *string
	OpenIdConnectProvider() awsiam.IOpenIdConnectProvider
	Vpc() awsec2.IVpc
}

// readCluster panics, with all the problems so far, if there is no cluster to build on.
func readCluster(path string, given Cluster, problems *field.Problems) (on *cluster.Cluster) {
	if given == nil {
		problems.Invalid(rule.Props, "Cluster", "nil", "an EKS cluster")
	} else {
		on = cluster.Read(given, problems)
	}
	if on == nil {
		report.PanicOnErrors(path, *problems)
	}
	return on
}

// claimCluster leaves a mark below the cluster, since two controllers would fight over its nodes.
func claimCluster(c *cluster.Cluster, problems *field.Problems) {
	const mark = "cdkkarpenter"
	if cdkx.Node(c.Construct).TryFindChild(new(mark)) != nil {
		problems.Errorf(rule.Props, "Cluster", "%s already has a Karpenter, and a cluster can have only one; add pools to that one", c.Path)
	} else if len(problems.Only(field.Error)) == 0 {
		constructs.NewConstruct(c.Scope(), new(mark))
	}
}
