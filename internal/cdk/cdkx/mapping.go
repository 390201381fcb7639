package cdkx

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
)

// MappingOf returns a mapping's entries, or none if they cannot be read. The CDK has no getter for them, so its matcher
// captures the private field.
func MappingOf(mapping awscdk.CfnMapping) map[string]map[string]any {
	var captured map[string]any
	_ = Attempt(func() {
		capture := assertions.NewCapture(nil)
		assertions.Match_ObjectLike(&map[string]any{"mapping": capture}).Test(mapping).Finished()
		captured = *capture.AsObject()
	})
	entries := map[string]map[string]any{}
	for key, entry := range captured {
		entries[key], _ = entry.(map[string]any)
	}
	return entries
}
