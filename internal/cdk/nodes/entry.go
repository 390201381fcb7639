package nodes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

func (n *Nodes) addEntry(a *access, g *Granted) {
	if a.adopted && !a.explicit {
		g.Problems.Warnf(rule.NodeAccess, a.path(), "adopted nodes have this role, so it may have an access "+
			"entry already, and a second would fail the deploy; where the role is used, set GrantNodeAccess to false if it has one, and "+
			"otherwise to true")
	}
	if n.assumesEntries {
		n.assumesEntries = false
		g.Problems.Warnf(rule.ImportedCluster, "Cluster", "an imported cluster cannot be read, so it is assumed that it has access entries (set AuthenticationMode)")
	}
	stack := n.entryStack(a)
	entry := awseks.NewCfnAccessEntry(n.SharedScope(stack), new("Access-"+string(a.name)), &awseks.CfnAccessEntryProps{
		ClusterName: &n.Cluster.Ref, PrincipalArn: new(n.arnOf(a.role)), Type: new(cluster.EntryType(a.windows)),
	})
	n.Pin(entry, stacks.Access(a.name))
	if a.isDefault {
		g.ForAll = append(g.ForAll, entry)
		return
	}
	for _, class := range a.classes {
		// An adopted class may be in a stack that the entry's depends on.
		if !class.Lifecycle.Adopt || stack == class.Stack || stack == n.Home {
			g.ForClass[class] = append(g.ForClass[class], entry)
		}
		n.usedBy[class] = append(n.usedBy[class], entry)
	}
}

// checkAdoptedRole is for a role whose users are all adopted. One that the app defines most likely has our entry.
func (n *Nodes) checkAdoptedRole(a *access) (problems field.Problems) {
	if !n.Cluster.HasAccessEntries() {
		return nil
	}
	report := problems.Notef
	if cdkx.ResourceOf(a.role) != nil {
		report = problems.Warnf
	}
	report(rule.RiskyEdit, a.path(), "with Adopt, this stack creates no access entry for this role. If an earlier deploy of this stack "+
		"created one, this deploy deletes it and cuts off the role's nodes; set GrantNodeAccess to true to keep it, and otherwise to false")
	return problems
}

// entryStack chooses among the stacks of a role's classes, whatever their order. An adopted class comes last, so that
// adopting one moves no entry. Every class can depend on the role's own stack, and on ours.
func (n *Nodes) entryStack(a *access) *stacks.Stack {
	if a.isDefault {
		return n.Home
	}
	roleStack := n.StackOf(a.role)
	rank := func(class *stacks.Object) (r int) {
		if class.Lifecycle.Adopt {
			r += 4
		}
		if class.Stack != n.Home {
			r += 2
		}
		if class.Stack != roleStack {
			r++
		}
		return r
	}
	return slices.MinFunc(a.classes, func(x, y *stacks.Object) int {
		return cmp.Or(rank(x)-rank(y), strings.Compare(x.Stack.Path, y.Stack.Path))
	}).Stack
}
