package objects

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
)

// tagReceiver takes the CDK's tags as an instance would.
type tagReceiver struct {
	constructs.Construct
	tags awscdk.TagManager
}

// Tags implements awscdk.ITaggable.
func (r *tagReceiver) Tags() awscdk.TagManager { return r.tags }

func (all *Objects) receiveTags(class *stacks.Object) {
	receiver := &tagReceiver{tags: awscdk.NewTagManager(awscdk.TagType_MAP, new("AWS::EC2::Instance"), nil, nil)}
	constructs.NewConstruct_Override(receiver, class.Construct, new("InstanceTags"))
	all.tags[class] = receiver.tags
}

// inheritTags starts with the tags of the class's stacks, which CloudFormation would spread to a resource of its own.
func (all *Objects) inheritTags(class *stacks.Object) {
	sources := []awscdk.TagManager{all.tags[class]}
	if base := all.BaseOf(class); base != nil {
		sources = slices.Insert(sources, 0, all.tags[base])
	}
	for stack := class.Stack.Stack; stack != nil; stack = stack.NestedStackParent() {
		sources = append(sources, stack.Tags())
	}
	tags := map[string]string{}
	for _, source := range slices.Backward(sources) {
		for key, value := range *source.TagValues() {
			tags[key] = opt.Value(value)
		}
	}
	class.InheritTags(tags)
}
