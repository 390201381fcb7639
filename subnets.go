package cdkkarpenter

import (
	_ "embed"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"

	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

const discoveryTagPrefix = "karpenter.sh/discovery/"

//go:embed subnet_tags.py
var subnetTagsHandler string

// tagSubnets tags natively where it can. The CDK drops a tag on an imported subnet without a word, and a deploy-time
// tag on the cluster's own subnets would be a cycle.
func (k *karpenter) tagSubnets() {
	if !valueOr(k.props.TagSubnets, !k.lifecycle.adopt) {
		return
	}
	literal := strings.NewReplacer(k.cluster.ref, k.cluster.name())
	key := literal.Replace(valueOr(k.props.SubnetTagKey, discoveryTagPrefix+k.cluster.ref))
	value := literal.Replace(valueOr(k.props.SubnetTagValue, "1"))

	var others []string
	for i, subnet := range k.subnets {
		if own, ok := resourceOf(subnet).(awsec2.CfnSubnet); ok && !token.InString(key+value) {
			k.tagOwnSubnet(own, key, value)
		} else {
			others = append(others, k.subnetIDs[i])
		}
	}
	if len(others) > 0 {
		k.addSubnetTagger(others, key, value)
	}
}

func (k *karpenter) tagOwnSubnet(subnet awsec2.CfnSubnet, key, value string) {
	tags := subnet.Tags()
	if other := (*tags.TagValues())[key]; other != nil && *other != value {
		k.problems.Errorf(ruleProps, "SubnetTagKey", "%s has the tag %q already, as %q, and a key holds one value; "+
			"choose another key, or leave the default, which has the cluster's name", *subnet.Node().Path(), key, *other)
	}
	tags.SetTag(&key, &value, new(100.0), nil)
}

func (k *karpenter) addSubnetTagger(subnetIDs []string, key, value string) {
	// The role may touch only its own key. So a new key gets a new role, and the old role stays to remove the old tag.
	keyed, allowedKey := "", discoveryTagPrefix+"*"
	if !strings.HasPrefix(key, discoveryTagPrefix) {
		keyed, allowedKey = "/"+token.Hide(key), key
	}
	role, resource := k.newRole(k, "SubnetTagsRole"+keyed, &awsiam.RoleProps{AssumedBy: awsiam.NewServicePrincipal(new("lambda.amazonaws.com"), nil)})
	setInlinePolicy(resource, policy.SubnetTagging(account(), allowedKey))
	explain(resource, findingSubnetWildcard)

	// It has no right to log, so it leaves no log group behind. CloudFormation shows its errors.
	function := awslambda.NewCfnFunction(k, new("SubnetTagsFunction"), &awslambda.CfnFunctionProps{
		Description: new("Tags subnets for Karpenter's discovery"),
		Runtime:     new("python3.14"),
		Handler:     new("index.handler"),
		Code:        &awslambda.CfnFunction_CodeProperty{ZipFile: &subnetTagsHandler},
		Role:        role.RoleArn(),
		Timeout:     new(120.0),
	})
	k.pin(function, "SubnetTagsFunction"+keyed)
	explain(function, findingPinnedRuntime)

	tags := awscdk.NewCustomResource(k, new("SubnetTags"), &awscdk.CustomResourceProps{
		ResourceType:   new("Custom::KarpenterSubnetTags"),
		ServiceToken:   function.AttrArn(),
		ServiceTimeout: awscdk.Duration_Minutes(new(10.0)),
		Properties:     &map[string]any{"SubnetIds": subnetIDs, "Key": key, "Value": value},
	})
	k.pin(tags, "SubnetTags"+keyed)
	k.require(tags)
}
