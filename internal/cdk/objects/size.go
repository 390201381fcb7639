package objects

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// CloudFormation's quotas for one template.
const (
	maxResources     = 500
	maxTemplateBytes = 1_000_000
)

const (
	// fewObjects are too few for spreading them to help.
	fewObjects = 20
	// envelopeBytes is about what a manifest's resource adds to it.
	envelopeBytes = 1000

	howToSpread = "spread them over stacks with NewNodePool, NewEC2NodeClass or YamlOptions.Scope, " +
		"and let pools share classes; to move one that is deployed, retain it and then adopt it"
)

// CheckSize speaks up at four fifths of a quota, for a stack where spreading our objects would help.
// It takes the constructs of the whole stage, which spare it a closer look at most stacks.
func (all *Objects) CheckSize(stack *stacks.Stack, stage []constructs.IConstruct) (problems field.Problems) {
	size := 0
	for _, o := range all.List {
		if o.Stack == stack {
			size += all.sizes[o] + envelopeBytes
		}
	}
	if size > maxTemplateBytes*4/5 {
		problems.Warnf(rule.StackSize, "", "Karpenter objects take about %d of the template's %d bytes; %s", size, maxTemplateBytes, howToSpread)
	}
	if stack.Objects < fewObjects || resourcesAmong(stage) <= maxResources*4/5 {
		return problems
	}
	switch n := resourcesOf(stack.Stack); {
	case n > maxResources:
		problems.Errorf(rule.StackSize, "", "it has %d resources, over CloudFormation's %d, and %d are Karpenter objects; %s", n, maxResources, stack.Objects, howToSpread)
	case n > maxResources*4/5:
		problems.Warnf(rule.StackSize, "", "it has %d of CloudFormation's %d resources, and %d are Karpenter objects; %s", n, maxResources, stack.Objects, howToSpread)
	}
	return problems
}

func resourcesAmong(found []constructs.IConstruct) (n int) {
	for _, c := range found {
		if _, ok := c.(awscdk.CfnResource); ok {
			n++
		}
	}
	return n
}

func resourcesOf(stack awscdk.Stack) (n int) {
	below := *stack.Node().FindAll(constructs.ConstructOrder_PREORDER)
	for i := 1; i < len(below); i++ {
		switch c := below[i].(type) {
		case awscdk.Stack:
			i += len(*c.Node().FindAll(constructs.ConstructOrder_PREORDER)) - 1 // a template of its own
		case awscdk.CfnResource:
			n++
		}
	}
	return n
}
