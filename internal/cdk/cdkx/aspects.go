package cdkx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
)

// lastPriority is far above the CDK's own priorities, of which READONLY is the highest, at 1,000.
const lastPriority = 1e9

// AfterAspects calls run once at synthesis, when the aspects of a stage have visited all its constructs.
// The leaf is a construct of that stage that has no children.
//
// The CDK visits constructs in the order of the tree, whatever their aspects' priorities, and the tree is not complete
// until synthesis. So an aspect on the leaf finds the stage's last construct, and gives that one the aspect that runs.
func AfterAspects(leaf constructs.IConstruct, stage awscdk.Stage, run func()) {
	addAspect(leaf, func() {
		if last := lastBelow(stage); last != leaf {
			addAspect(last, run)
		} else {
			run()
		}
	})
}

// once is an aspect. It has a field that is not empty, since jsii tells callbacks apart by their address.
type once struct{ run func() }

func addAspect(on constructs.IConstruct, run func()) {
	awscdk.Aspects_Of(on).Add(&once{run}, &awscdk.AspectOptions{Priority: new(lastPriority)})
}

func (o *once) Visit(constructs.IConstruct) {
	if run := o.run; run != nil {
		o.run = nil
		run()
	}
}

// lastBelow leaves out inner stages, which have run their own aspects already.
func lastBelow(c constructs.IConstruct) constructs.IConstruct {
	for _, child := range slices.Backward(*Node(c).Children()) {
		if _, inner := child.(awscdk.Stage); !inner {
			return lastBelow(child)
		}
	}
	return c
}

// HasUsersAspect reports whether an aspect that the user wrote in Go visits a construct.
func HasUsersAspect(c constructs.IConstruct) bool {
	return slices.ContainsFunc(*Node(c).Scopes(), func(scope constructs.IConstruct) bool {
		return slices.ContainsFunc(*awscdk.Aspects_Of(scope).All(), func(aspect awscdk.IAspect) bool {
			_, isOurs := aspect.(*once)
			// jsii gives an aspect that runs in JavaScript a proxy with such a name.
			return !isOurs && !strings.Contains(fmt.Sprintf("%T", aspect), ".jsiiProxy_")
		})
	})
}
