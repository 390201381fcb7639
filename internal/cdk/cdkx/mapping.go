package cdkx

import (
	"encoding/json"
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
)

// MappingOf returns a mapping's entries, or nil if they cannot be read. The CDK has no getter for them, but it copies a
// mapping into each stack that uses it. So this synthesizes a stack that holds nothing else.
func MappingOf(mapping awscdk.CfnMapping) map[string]map[string]any {
	dir, err := os.MkdirTemp("", "cdkkarpenter")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(dir)
	var template struct {
		Mappings map[string]map[string]map[string]any
	}
	_ = Attempt(func() { // the CDK reports a broken mapping in its own stack
		app := awscdk.NewApp(&awscdk.AppProps{Outdir: &dir, AutoSynth: new(false), BuiltinCloudFormationValidation: new(false)})
		stack, anyKey := awscdk.NewStack(app, new("Copy"), nil), awscdk.Aws_REGION()
		stack.Resolve(mapping.FindInMap(anyKey, anyKey, nil))
		text, _ := json.Marshal(app.Synth(nil).GetStackByName(new("Copy")).Template())
		_ = json.Unmarshal(text, &template)
	})
	for _, entries := range template.Mappings {
		return entries
	}
	return nil
}
