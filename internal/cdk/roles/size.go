package roles

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

const (
	roleARNStart = "arn:aws:iam::111122223333:role"
	maxRoleName  = 64
	maxRolePath  = 512
	// A name that CloudFormation makes is the stack's name, the logical id, two dashes and 12 random characters.
	generatedNameExtra = 14
	// typicalARN stands for a value of which the app says nothing. A key's ARN has 75 characters.
	typicalARN = 75
)

// ExceedsInlineLimit reports whether documents are too large for one role once they are deployed, and how large they are.
func ExceedsInlineLimit(documents []policy.Document) (size int, exceeds bool) {
	// Reading a role costs round trips, so a first count takes each value to be as long as it can be.
	if size = sizeOf(documents, func(string) int { return len(roleARNStart) + maxRolePath + maxRoleName }); size > policy.MaxInlineSize {
		size = sizeOf(documents, deployedLength)
	}
	return size, size > policy.MaxInlineSize
}

func sizeOf(documents []policy.Document, lengthOf func(placeholder string) int) (size int) {
	for _, document := range documents {
		account := Account()
		text := strings.NewReplacer(account.Partition, "aws", account.Region, "us-east-1", account.ID, "111122223333").Replace(document.JSON())
		literal := token.Replace(text, func(placeholder string) string {
			size += lengthOf(placeholder)
			return ""
		})
		size += len(literal)
	}
	return size
}

func deployedLength(placeholder string) int {
	role, defined := cdkx.Referenced(placeholder).(awsiam.CfnRole)
	if !defined {
		return typicalARN
	}
	name := len(opt.Value(role.RoleName()))
	if name == 0 || token.InString(*role.RoleName()) {
		stack := role.Stack()
		id, _ := stack.Resolve(role.LogicalId()).(string)
		name = min(len(*stack.StackName())+len(id)+generatedNameExtra, maxRoleName)
	}
	return len(roleARNStart) + len(opt.Or(role.Path(), "/")) + name
}
