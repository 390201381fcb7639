package cdkkarpenter

import (
	"encoding/json"
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// attempt returns as an error what the CDK throws, as it does for an attribute that an import was not given.
func attempt(call func()) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	call()
	return nil
}

// resourceOf follows default children down to a CloudFormation resource. It returns nil for an imported construct.
func resourceOf(c constructs.IConstruct) awscdk.CfnResource {
	for c != nil {
		if resource, ok := c.(awscdk.CfnResource); ok {
			return resource
		}
		c = c.Node().DefaultChild()
	}
	return nil
}

// referenced returns the resource or parameter whose attribute a deploy-time value is, or else nil.
func referenced(value string) constructs.IConstruct {
	if !token.IsWhole(value) {
		return nil
	}
	if reference, ok := awscdk.Tokenization_ReverseCompleteString(&value).(awscdk.Reference); ok {
		return reference.Target()
	}
	return nil
}

// properties reads a resource's properties into a struct. A deploy-time value of another shape leaves its field zero.
func properties[T any](resource awscdk.CfnResource) (read T) {
	if resource != nil {
		text, _ := json.Marshal(resource.CfnProperties())
		_ = json.Unmarshal(text, &read)
	}
	return read
}

// account stands for whichever partition, region and account a stack is deployed to.
func account() policy.Account {
	return policy.Account{Partition: *awscdk.Aws_PARTITION(), Region: *awscdk.Aws_REGION(), ID: *awscdk.Aws_ACCOUNT_ID()}
}

// anyList suits the L1 properties that take either ids or constructs.
func anyList(ids []string) *[]any {
	list := make([]any, len(ids))
	for i, id := range ids {
		list[i] = id
	}
	return &list
}
