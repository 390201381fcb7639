package deploytime

import (
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// JSON returns the JSON text of values that Settle has returned. The text may hold tokens.
//
// The CDK's encoder does the work wherever it can. But it escapes all literal text inside a token, even the text that
// Fn::Base64 encodes, so that a script would decode to one line. The strings that have such a token go through ownJSON.
func (r *Resolver) JSON(v any) string {
	return *r.stack.ToJsonString(values.MapLeaves(v, func(leaf any) any {
		if r.IsSpoiledByEscaping(leaf) {
			return ownJSON(leaf)
		}
		return leaf
	}), nil)
}

// IsSpoiledByEscaping reports whether the CDK's encoder would change the meaning of a token that Settle has looked up.
func (r *Resolver) IsSpoiledByEscaping(v any) bool {
	switch v := v.(type) {
	case string:
		return slices.ContainsFunc(token.All(v), func(placeholder string) bool {
			m := r.known[placeholder]
			return m != nil && !cfn.SurvivesEscaping(m.value)
		})
	case []any:
		return slices.ContainsFunc(v, r.IsSpoiledByEscaping)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), r.IsSpoiledByEscaping)
	}
	return false
}

// ownJSON stands for a value that the CDK's encoder would spoil. It is a number, because the CDK writes what a
// deploy-time number resolves to as it is, without quotes.
func ownJSON(encoded any) float64 {
	return *awscdk.Token_AsNumber(awscdk.Lazy_UncachedAny(&encoder{encoded}, nil))
}

// encoder resolves its value each time that it is asked, because references between stacks change during synthesis.
type encoder struct{ encoded any }

// Produce implements awscdk.IAnyProducer.
func (e *encoder) Produce(context awscdk.IResolveContext) any {
	return cfn.JSONText(context.Resolve(e.encoded, nil))
}
