package cdkkarpenter

import (
	"slices"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// meetNeighbours deals with the other installations, references and Auto Modes of the stage. They are tied together
// only by names, which the CDK does not follow. Of two that collide, the later one in the tree gets the problem.
func (in *installation) meetNeighbours(stage []constructs.IConstruct) (problems field.Problems) {
	var publishers []*installation
	isEarlier := true
	for _, c := range stage {
		found, ok := c.(interface{ core() *installation })
		if !ok || found.core().layout == nil {
			continue
		}
		other := found.core()
		if other == in {
			isEarlier = false
		} else if other.layout.Home.Stage == in.layout.Home.Stage && other.layout.Environment() == in.layout.Environment() {
			if slices.Contains(other.published, in.layout.Cluster.PublishedAs) {
				publishers = append(publishers, other)
			}
			if isEarlier {
				problems = slices.Concat(problems, in.checkPublishedOnce(other), in.checkCollisions(other))
			}
		}
	}
	// Several publishers have no fixed environment, and are meant for different ones.
	if len(publishers) == 1 {
		problems = append(problems, in.followPublisher(publishers[0])...)
	}
	return problems
}

// followPublisher has the exports created before this stack imports them, and this stack deleted first.
func (in *installation) followPublisher(publisher *installation) (problems field.Problems) {
	ours, theirs := in.layout.Home, publisher.layout.Home
	if ours.Top == theirs.Top {
		problems.Errorf(rule.Props, "Name", "%s publishes this name, and a stack cannot import its own exports; add the objects to that construct", publisher.layout.Path)
	} else if cdkx.Attempt(func() { ours.AddStackDependency(theirs.Stack, new("it publishes Karpenter")) }) != nil {
		problems.Errorf(rule.DeleteOrder, "Name", "the stack %s publishes this name, but depends on this stack; put the reference in a later stack", theirs.Path)
	}
	return problems
}

func (in *installation) checkPublishedOnce(other *installation) (problems field.Problems) {
	for _, name := range in.published {
		// Two stacks of no fixed environment may be meant for different ones.
		if slices.Contains(other.published, name) && (other.layout.Home.Top == in.layout.Home.Top || !strings.Contains(in.layout.Environment(), "unknown-")) {
			problems.Errorf(rule.Props, "Publish", "%s publishes %q too, and an export's name is unique in an account and region; choose another name", other.layout.Path, name)
		}
	}
	return problems
}

// checkCollisions only warns, since stacks of no fixed environment may have different clusters of one name.
func (in *installation) checkCollisions(other *installation) (problems field.Problems) {
	if !in.sharesClusterWith(other) || other.layout.Home.Path == in.layout.Home.Path { // the second is an error already
		return nil
	}
	for _, o := range in.objects.List {
		if other.objects.Set.Find(o.Kind(), o.FullName()) != nil {
			problems.Warnf(rule.Reference, "", "%s has the %s %q too, and the second one to reach the cluster fails its deploy; give each its own name",
				other.layout.Path, o.Kind(), o.FullName())
		}
	}
	for _, role := range in.nodes.EntriesSharedWith(other.nodes) {
		problems.Warnf(rule.Reference, field.Path(*cdkx.Node(role).Path()), "%s gives this role an access entry too, and the second one fails its deploy; "+
			"set GrantNodeAccess to false here, and deploy this stack after that one", other.layout.Path)
	}
	return problems
}

func (in *installation) sharesClusterWith(other *installation) bool {
	ours, theirs := in.layout.Cluster, other.layout.Cluster
	switch {
	case in.ownController() != nil && other.ownController() != nil:
		return false // a cluster has one Karpenter
	case ours.PublishedAs != "":
		return ours.PublishedAs == theirs.PublishedAs || slices.Contains(other.published, ours.PublishedAs)
	}
	return slices.Contains(in.published, theirs.PublishedAs) || ours.IsNamed(theirs.Name())
}
