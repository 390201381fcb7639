package cdkx

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
)

// AnyHasDeletionPolicy takes four round trips for any number of resources, where to read each would take two.
// The CDK's matcher is the one part of its API that looks into many objects in one call.
func AnyHasDeletionPolicy(resources []awscdk.CfnResource) bool {
	if len(resources) == 0 {
		return false
	}
	without := map[string]any{"cfnOptions": map[string]any{"deletionPolicy": assertions.Match_Absent()}}
	matcher := assertions.Match_ObjectLike(&map[string]any{"all": slices.Repeat([]any{without}, len(resources))})
	return !*matcher.Test(map[string]any{"all": resources}).IsSuccess()
}
