package cdkkarpenter

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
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

// claimCluster leaves a mark below the cluster, since two controllers would fight over its nodes.
func claimCluster(c *cluster.Cluster, problems *field.Problems) {
	const mark = "cdkkarpenter"
	if c.Node().TryFindChild(new(mark)) != nil {
		problems.Errorf(rule.Props, "Cluster", "%s already has a Karpenter, and a cluster can have only one", c.Path)
	} else if len(problems.Only(field.Error)) == 0 {
		constructs.NewConstruct(c.Scope(), new(mark))
	}
}

// namesakes are the other installations of a stage whose cluster has the name of ours, in the order of the tree.
// Those that come before this one are returned again as earlier.
func (in *installation) namesakes(stage []constructs.IConstruct) (all, earlier []*stacks.Layout) {
	for _, c := range stage {
		if c == constructs.IConstruct(in.layout.Scope) {
			earlier = slices.Clone(all)
		} else if other, ok := c.(*karpenter); ok && in.layout.Cluster.IsNamed(other.layout.Cluster.Name()) {
			all = append(all, other.layout)
		}
	}
	return all, earlier
}
