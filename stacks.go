package cdkkarpenter

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// stackState is what one installation has put in one stack.
type stackState struct {
	awscdk.Stack
	path string
	// top is the path of the stack that is deployed: this one, or the one that it is nested in.
	top string
	// lastingPath has the name of that stack in place of its path, so that it outlasts a new id or a stage around it.
	lastingPath string
	stage       awscdk.Stage
	shared      constructs.Construct

	objects      int
	blanks       map[bool]awscdk.CfnResourceProps     // by whether they adopt
	profiles     map[string]awsiam.CfnInstanceProfile // by role
	grants       policy.Grants
	grantsPolicy awsiam.CfnPolicy
}

func (k *karpenter) stackOf(c constructs.IConstruct) *stackState {
	if c == constructs.IConstruct(k) && k.home != nil {
		return k.home
	}
	stack := awscdk.Stack_Of(c)
	if k.home != nil && stack == k.home.Stack {
		return k.home
	}
	path := *stack.Node().Path()
	if k.stacks[path] == nil {
		k.stacks[path] = k.newStackState(stack, path)
	}
	return k.stacks[path]
}

func (k *karpenter) newStackState(stack awscdk.Stack, path string) *stackState {
	state := &stackState{
		Stack: stack, path: path, stage: awscdk.Stage_Of(stack),
		blanks: map[bool]awscdk.CfnResourceProps{}, profiles: map[string]awsiam.CfnInstanceProfile{},
	}
	if nestedIn := stack.NestedStackParent(); nestedIn != nil {
		parent := k.stackOf(nestedIn)
		state.top, state.lastingPath = parent.top, parent.lastingPath+strings.TrimPrefix(path, parent.path)
	} else {
		state.top, state.lastingPath = path, token.Hide(*stack.StackName())
	}
	return state
}

// sharedScope holds what a stack's classes share. Below one of them, it would take on that one's dependencies.
func (k *karpenter) sharedScope(s *stackState) constructs.Construct {
	if s == k.home {
		return k
	}
	if s.shared == nil {
		s.shared = constructs.NewConstruct(s.Stack, new(k.logicalID("Shared")))
	}
	return s.shared
}

func (s *stackState) encloses(other *stackState) bool {
	return s == other || (s.top == other.top && strings.HasPrefix(other.path, s.path+"/"))
}

// CloudFormation's quotas for one template.
const (
	maxResources     = 500
	maxTemplateBytes = 1_000_000
)

// checkSize speaks up at four fifths of a quota, for a stack where spreading our objects would help.
func (s *stackState) checkSize(objects []*object, resourcesInStage int) (problems field.Problems) {
	const advice = "spread them over stacks with NewNodePool, NewEC2NodeClass or YamlOptions.Scope, " +
		"and let pools share classes; to move one that is deployed, retain it and then adopt it"
	const fewObjects, envelopeBytes = 20, 1000 // the second is about what a manifest's resource adds to it
	size := 0
	for _, o := range objects {
		if o.stack == s {
			size += o.size + envelopeBytes
		}
	}
	if size > maxTemplateBytes*4/5 {
		problems.Warnf(ruleStackSize, "", "Karpenter objects take about %d of the template's %d bytes; %s", size, maxTemplateBytes, advice)
	}
	if s.objects < fewObjects || resourcesInStage <= maxResources*4/5 {
		return problems
	}
	switch n := countResources(s.Stack); {
	case n > maxResources:
		problems.Errorf(ruleStackSize, "", "it has %d resources, over CloudFormation's %d, and %d are Karpenter objects; %s", n, maxResources, s.objects, advice)
	case n > maxResources*4/5:
		problems.Warnf(ruleStackSize, "", "it has %d of CloudFormation's %d resources, and %d are Karpenter objects; %s", n, maxResources, s.objects, advice)
	}
	return problems
}

func countResources(stack awscdk.Stack) (n int) {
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
