package roles

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// AddKey finds out which of its three forms a deploy-time key has, where the template shows that.
func AddKey(grants *policy.Grants, stack *stacks.Stack, key string) {
	if !isOneValue(key) {
		return
	}
	// The name of an alias that the app defines is a deploy-time value too, alone or at the end of an ARN.
	if last := key[strings.LastIndex(key, ":")+1:]; token.InString(last) {
		if alias, ok := cdkx.Referenced(last).(awskms.CfnAlias); ok {
			key = strings.TrimSuffix(key, last) + opt.Value(alias.AliasName())
		} else if name, ok := stack.Resolve(last).(string); ok {
			key = strings.TrimSuffix(key, last) + name
		}
	}
	if !token.IsWhole(key) {
		grants.AddKey(Account(), key)
		return
	}
	resolved, _ := stack.Resolve(key).(map[string]any)
	if attribute, _ := resolved["Fn::GetAtt"].([]any); len(attribute) == 2 && attribute[1] == "Arn" {
		grants.AddKeyArn(key)
		return
	}
	if _, ok := cdkx.Referenced(key).(awskms.CfnKey); ok {
		grants.AddKeyArn(Account().ARN("kms", "key/"+key))
		return
	}
	// With the text doubled, the second part is the id in "id" and "arn:…:key/id", and the name in "alias/name".
	grants.AddKeyOrAlias(Account(), *awscdk.Fn_Select(new(1.0), awscdk.Fn_Split(new("/"), new(strings.Repeat(key+"/", 2)), nil)))
}

// AddParameter grants a parameter of Parameter Store. A deploy-time value may be its ARN, or its name with or without
// the first slash.
func AddParameter(grants *policy.Grants, name string) {
	switch {
	case !isOneValue(name):
	case !token.Starts(name):
		grants.AddParameter(Account(), name)
	default:
		for _, prefix := range []string{"parameter", "parameter/"} {
			// The text's first ARN is the value itself if that is one, and otherwise the ARN that is made of it.
			arns := awscdk.Fn_Split(new("arn:"), new(name+Account().ARN("ssm", prefix+name)), nil)
			grants.AddParameter(Account(), "arn:"+*awscdk.Fn_Select(new(1.0), arns))
		}
	}
}

// isOneValue is false for text on which the CDK would fail before the class's own checks can name the field.
func isOneValue(text string) bool { return !token.IsList(text) && !cdkx.IsForgedToken(text) }
