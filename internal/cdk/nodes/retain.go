package nodes

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
)

// Retain keeps the profile and the access entry that the nodes of a retained class need. Of the classes that share
// one, the one that retains the most wins. A variant uses those of its base. Call it after Complete.
func (n *Nodes) Retain(objects []*stacks.Object, baseOf func(*stacks.Object) *stacks.Object) {
	forGood := map[awscdk.CfnResource]bool{}
	for _, class := range objects {
		for _, resource := range n.usedBy[cmp.Or(baseOf(class), class)] {
			if lifecycle := class.FinalLifecycle(); lifecycle.Retains() && !forGood[resource] {
				lifecycle.Apply(resource)
				forGood[resource] = lifecycle.Removal == awscdk.RemovalPolicy_RETAIN
			}
		}
	}
}
