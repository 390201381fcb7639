package cdkkarpenter

import (
	"errors"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// The rules that this package reports.
var (
	ruleProps              = rule.Props
	ruleAdopt              = rule.Adopt
	ruleChartRepository    = rule.ChartRepository
	ruleControllerCapacity = rule.ControllerCapacity
	ruleDeleteOrder        = rule.DeleteOrder
	ruleImageFamily        = rule.ImageFamily
	ruleImportedCluster    = rule.ImportedCluster
	ruleManagedProfile     = rule.ManagedProfile
	ruleNodeAccess         = rule.NodeAccess
	ruleProfileRole        = rule.ProfileRole
	ruleStackSize          = rule.StackSize
)

// locator turns a path into the user's own spelling of it.
type locator func(field.Path) string

func asSpelled(at field.Path) string { return string(at) }

func describe(p field.Problem, locate locator) string {
	if p.Position != (field.Position{}) {
		return token.Hide(p.String())
	}
	if at := locate(p.Path); at != "" {
		return token.Hide(at + ": " + p.Message)
	}
	return token.Hide(p.Message)
}

// report keeps errors for the end of synthesis, and puts warnings and notes on the construct.
func (k *karpenter) report(on constructs.IConstruct, problems field.Problems, locate locator) {
	for _, p := range problems {
		id, text := "cdkkarpenter:"+string(p.Rule), describe(p, locate)
		switch p.Severity {
		case field.Error:
			k.errors = append(k.errors, token.Hide(*on.Node().Path())+": "+text)
		case field.Warning:
			awscdk.Annotations_Of(on).AddWarningV2(&id, &text, nil)
		case field.Note:
			awscdk.Annotations_Of(on).AddInfoV2(&id, &text)
		}
	}
}

func (k *karpenter) panicOnErrors() {
	var failed []error
	for _, p := range k.problems.Only(field.Error) {
		failed = append(failed, errors.New(k.path+": "+describe(p, asSpelled)))
	}
	if failed != nil {
		panic(errors.Join(failed...))
	}
}
