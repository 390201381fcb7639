// Package deploytime carries the CDK's tokens into the JSON text of a manifest or of Helm values, so that the result is
// what the same literal values would give.
package deploytime

import (
	"fmt"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Resolver asks the CDK what each token of one stack stands for, once. Use it only during synthesis, because a Lazy
// value keeps its first answer.
type Resolver struct {
	stack awscdk.Stack
	known map[any]*meaning
	// defaults are those of the stack's parameters, by logical id. They are read on first use.
	defaults map[string]string
}

// NewResolver costs no round trip.
func NewResolver(stack awscdk.Stack) *Resolver {
	return &Resolver{stack: stack, known: map[any]*meaning{}}
}

// meaning is what one token stands for.
type meaning struct {
	// value is a literal, or a call of a CloudFormation function.
	value any
	err   error
	// parameterDefault is nil unless the token is a parameter that has a default.
	parameterDefault *string
}

// dynamicReference starts the text that CloudFormation replaces with a value from Parameter Store or Secrets Manager.
const dynamicReference = "{{resolve:"

// isLiteral is true for a value that is known at synthesis, as that of a Lazy usually is.
func (m *meaning) isLiteral() bool {
	switch value := m.value.(type) {
	case string:
		return !strings.Contains(value, dynamicReference)
	case float64, bool:
		return true
	}
	return false
}

// lookUp takes one placeholder, a deploy-time number, or an IResolvable.
func (r *Resolver) lookUp(encoded any) *meaning {
	if m := r.known[encoded]; m != nil {
		return m
	}
	m := &meaning{}
	m.err = cdkx.Attempt(func() { m.value = r.stack.Resolve(encoded) })
	if call, _ := m.value.(map[string]any); call["Ref"] != nil && !strings.HasPrefix(fmt.Sprint(call["Ref"]), "AWS::") {
		switch encoded := encoded.(type) {
		case string:
			m.parameterDefault = defaultOf(cdkx.Referenced(encoded))
		case awscdk.IResolvable:
			m.parameterDefault = defaultOf(cdkx.Referenced(*awscdk.Token_AsString(encoded, nil)))
		}
	}
	r.known[encoded] = m
	return m
}

// defaultsIn returns the defaults of the parameters whose text becomes part of a value.
func (r *Resolver) defaultsIn(m *meaning) (defaults []string) {
	if m.parameterDefault != nil {
		return []string{*m.parameterDefault}
	}
	for _, name := range cfn.SplicedRefs(m.value) {
		if !strings.HasPrefix(name, "AWS::") {
			defaults = append(defaults, r.stacksDefaults()[name])
		}
	}
	return defaults
}

func (r *Resolver) stacksDefaults() map[string]string {
	if r.defaults == nil {
		r.defaults = map[string]string{}
		for _, c := range cdkx.Below(r.stack) {
			if given := defaultOf(c); given != nil {
				r.defaults[fmt.Sprint(r.stack.Resolve(c.(awscdk.CfnParameter).LogicalId()))] = *given
			}
		}
	}
	return r.defaults
}

// defaultOf is nil for all but a parameter that has a default.
func defaultOf(c constructs.IConstruct) *string {
	parameter, ok := c.(awscdk.CfnParameter)
	// The default of a parameter from Parameter Store is its name there, and not its value.
	if !ok || strings.HasPrefix(*parameter.Type(), "AWS::SSM::Parameter::Value") {
		return nil
	}
	if given := parameter.Default(); given != nil {
		return new(fmt.Sprint(given))
	}
	return nil
}

// LeastLength is how long a text is at least, once it is deployed.
func (r *Resolver) LeastLength(text string) int {
	length := 0
	literal := token.Replace(text, func(placeholder string) string {
		length += len(cfn.Outline(r.lookUp(placeholder).value, ""))
		return ""
	})
	return length + len(literal)
}
