package karpentertest

import (
	"errors"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
)

// FromApp synthesizes an app, and reads all its stacks at once, as [FromStage] does.
func FromApp(t TB, app awscdk.App) *Template {
	t.Helper()
	return FromStage(t, app)
}

// FromStage synthesizes a stage, and reads all its stacks at once, with nested stacks and inner stages.
//
// References between the stacks are followed, and parameters are at their defaults. A deploy-time value reads as the
// stack and resource that it comes from, such as "${Platform:NodeRole1A2B3C4D.Arn}", wherever it is used.
func FromStage(t TB, stage awscdk.Stage) *Template {
	t.Helper()
	app, err := readStage(stage)
	if err != nil {
		t.Fatalf("karpentertest: %v", err)
	}
	clusters, err := installations(app)
	if err != nil {
		t.Fatalf("karpentertest: %v", err)
	}
	return &Template{t: t, clusters: clusters, load: func() (*assembly.App, error) { return readStage(stage) }}
}

func readStage(stage awscdk.Stage) (*assembly.App, error) {
	if stage == nil {
		return nil, errors.New("the app or stage is nil")
	}
	dir, err := synthesizing(func() string { return *stage.Synth(nil).Directory() })
	if err != nil {
		return nil, err
	}
	stacks, err := assembly.ReadAssembly(dir)
	return assembly.New(stacks...), err
}
