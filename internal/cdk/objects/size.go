package objects

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/deploytime"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// CloudFormation's quotas for one template.
const (
	maxResources     = 500
	maxTemplateBytes = 1_000_000
)

const (
	// fewObjects are too few for spreading them to help.
	fewObjects = 20
	// referenceBytes is about what a deploy-time value adds to a manifest.
	referenceBytes = 80

	howToSpread = "spread them over stacks with NewNodePool, NewEC2NodeClass or YamlOptions.Scope, " +
		"and let pools share classes; to move one that is deployed, retain it and then adopt it"
)

// size is how many bytes a resource takes in the template.
type size struct {
	least, likely int
	// manifest is the text that was counted.
	manifest string
}

// sizeInTemplate counts a manifest as the JSON string that it is there. The resolver is nil where all tokens are ids.
func sizeInTemplate(manifest string, resolver *deploytime.Resolver) (s size) {
	s.manifest = manifest
	literal := token.Replace(manifest, func(placeholder string) string {
		s.likely += referenceBytes
		if resolver != nil {
			s.likely += resolver.LeastLength(placeholder)
		}
		return ""
	})
	s.least = len(cfn.EscapeText(literal))
	s.likely += s.least + cdkx.HandlerResourceBytes
	return s
}

// CheckSize speaks up at four fifths of a quota, for a stack where spreading our objects would help.
// It takes the constructs of the whole stage, which spare it a closer look at most stacks.
func (all *Objects) CheckSize(stack *stacks.Stack, stage []constructs.IConstruct) (problems field.Problems) {
	var total size
	for _, o := range all.List {
		if o.Stack == stack {
			total.least, total.likely = total.least+all.sizes[o].least, total.likely+all.sizes[o].likely
		}
	}
	if total.least <= maxTemplateBytes && total.likely > maxTemplateBytes/2 {
		cdkx.Node(stack.Stack).AddValidation(&sizeCheck{all, stack})
	}
	switch {
	case total.least > maxTemplateBytes:
		problems.Errorf(rule.StackSize, "", "Karpenter objects take about %d bytes, over CloudFormation's %d for a template; %s", total.likely, maxTemplateBytes, howToSpread)
	case total.likely > maxTemplateBytes*4/5:
		problems.Warnf(rule.StackSize, "", "Karpenter objects take about %d of the template's %d bytes; %s", total.likely, maxTemplateBytes, howToSpread)
	}
	if stack.Objects < fewObjects || resourcesAmong(stage) <= maxResources*4/5 {
		return problems
	}
	switch n := len(resourcesOf(stack.Stack)); {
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

func resourcesOf(stack awscdk.Stack) (resources []awscdk.CfnResource) {
	below := cdkx.Below(stack)
	for i := 1; i < len(below); i++ {
		switch c := below[i].(type) {
		case awscdk.Stack:
			i += len(cdkx.Below(c)) - 1 // a template of its own
		case awscdk.CfnResource:
			resources = append(resources, c)
		}
	}
	return resources
}
