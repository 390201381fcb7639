package cdkkarpenter

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// grant lets the controller use what a class refers to. The policy is in the class's own stack: in the controller's
// it would refer back to that stack, which is a cycle.
func (k *karpenter) grant(class *object, spec *manifest.EC2NodeClassSpec, roleArn string) {
	var needs policy.Grants
	if roleArn != "" {
		needs.AddRole(roleArn)
	}
	for _, device := range spec.BlockDeviceMappings {
		if device.EBS != nil && device.EBS.KMSKeyID != "" {
			addKey(&needs, class.stack, device.EBS.KMSKeyID)
		}
	}
	for _, term := range spec.AMISelectorTerms {
		if term.SSMParameter != "" {
			needs.AddParameter(account(), term.SSMParameter)
		}
	}
	if needs.IsEmpty() {
		return
	}

	stack := class.stack
	grew := stack.grants.Add(needs)
	if stack.grantsPolicy == nil {
		stack.grantsPolicy = awsiam.NewCfnPolicy(k.sharedScope(stack), new("Grants"), &awsiam.CfnPolicyProps{
			PolicyName:     new(k.logicalID("Grants/" + stack.lastingPath)), // unique among the role's policies
			PolicyDocument: policyObject(stack.grants.Document(account())),
			Roles:          &[]*string{k.controllerRole.RoleName()},
		})
		k.pin(stack.grantsPolicy, "Grants")
		explain(stack.grantsPolicy, findingKeyWildcard)
	} else if grew {
		stack.grantsPolicy.SetPolicyDocument(policyObject(stack.grants.Document(account())))
	}
	class.prerequisites = append(class.prerequisites, stack.grantsPolicy)
}

// addKey finds out which of its three forms a deploy-time key has, where the template shows that.
func addKey(grants *policy.Grants, stack *stackState, key string) {
	// The name of an alias that the app defines is a deploy-time value too, alone or at the end of an ARN.
	if last := key[strings.LastIndex(key, ":")+1:]; token.InString(last) {
		if alias, ok := referenced(last).(awskms.CfnAlias); ok {
			key = strings.TrimSuffix(key, last) + valueOf(alias.AliasName())
		} else if name, ok := stack.Resolve(last).(string); ok {
			key = strings.TrimSuffix(key, last) + name
		}
	}
	if !token.IsWhole(key) {
		grants.AddKey(account(), key)
		return
	}
	resolved, _ := stack.Resolve(key).(map[string]any)
	if attribute, _ := resolved["Fn::GetAtt"].([]any); len(attribute) == 2 && attribute[1] == "Arn" {
		grants.AddKeyArn(key)
		return
	}
	if _, ok := referenced(key).(awskms.CfnKey); ok {
		grants.AddKeyArn(account().ARN("kms", "key/"+key))
		return
	}
	// With the text doubled, the second part is the id in "id" and "arn:…:key/id", and the name in "alias/name".
	grants.AddKeyOrAlias(account(), *awscdk.Fn_Select(new(1.0), awscdk.Fn_Split(new("/"), new(strings.Repeat(key+"/", 2)), nil)))
}

func (k *karpenter) checkGrantsSize() {
	size := 0
	for _, stack := range k.stacks {
		if stack.grantsPolicy != nil {
			size += policy.EstimatedSize(stack.grants.Document(account()))
		}
	}
	if size > policy.MaxInlineSize {
		k.problems.Errorf(ruleProps, "", "the grants for the classes' roles, keys and parameters take about %d characters, over the "+
			"%d that IAM allows for a role's inline policies; let classes share them, and keep those classes in one stack", size, policy.MaxInlineSize)
	}
}
