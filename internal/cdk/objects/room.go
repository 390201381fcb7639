package objects

import (
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// lateForRole is the most resources that synthesis adds for one node role: its access entry and a policy.
const lateForRole = 2

// Room returns how many more resources, and about how many more bytes, a stack can take. It counts closely only
// where the whole stage leaves no room for the resources that are wanted.
func (all *Objects) Room(stack *stacks.Stack, stage []constructs.IConstruct, wanted int) (resources, bytes int) {
	bytes = maxTemplateBytes
	for _, o := range all.List {
		if o.Stack == stack {
			bytes -= all.sizes[o].likely - cdkx.HandlerResourceBytes
		}
	}
	// The stage was listed before synthesis added its own resources.
	count := resourcesAmong(stage) + lateForRole*all.countRoles() + fewObjects
	if count+wanted >= maxResources || (count+wanted)*cdkx.HandlerResourceBytes >= bytes*4/5 {
		count = len(resourcesOf(stack.Stack))
	}
	return maxResources - count - 1, bytes - count*cdkx.HandlerResourceBytes // the CDK adds a resource of its own
}

// countRoles may count a role twice, if classes name it in different ways.
func (all *Objects) countRoles() int {
	roles := map[string]bool{}
	for _, o := range all.List {
		switch o.Kind() {
		case manifest.KindEC2NodeClass:
			roles[o.ClassSpec().Role+o.ClassSpec().InstanceProfile] = true
		case manifest.KindNodeClass:
			roles[o.AutoModeSpec().Role+o.AutoModeSpec().InstanceProfile] = true
		}
	}
	return len(roles)
}
