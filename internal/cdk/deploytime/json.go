package deploytime

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// JSON returns the JSON text of values that Settle has returned. The text may hold tokens.
//
// The CDK's encoder does the work wherever it can. But it escapes all literal text inside a token, even the text that
// Fn::Base64 encodes, so that a script would decode to one line. The strings that have such a token are written here.
func (r *Resolver) JSON(v any) string {
	if !r.IsSpoiledByEscaping(v) {
		return *r.stack.ToJsonString(v, nil)
	}
	var parts []string
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if v[key] != nil {
				parts = append(parts, r.JSON(key)+":"+r.JSON(v[key]))
			}
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, item := range v {
			parts = append(parts, r.JSON(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return `"` + token.Replace(cfn.EscapeText(v.(string)), escapedToken) + `"`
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

// escaper resolves its token each time that it is asked, because references between stacks change during synthesis.
type escaper struct{ placeholder string }

func escapedToken(placeholder string) string {
	return *awscdk.Token_AsString(awscdk.Lazy_UncachedAny(&escaper{placeholder}, nil), nil)
}

// Produce implements awscdk.IAnyProducer.
func (e *escaper) Produce(context awscdk.IResolveContext) any {
	return cfn.Escape(context.Resolve(e.placeholder, nil))
}

// ownJSON stands for a value that the CDK's encoder would spoil. It is a number, because the CDK writes what a
// deploy-time number resolves to as it is, without quotes.
func ownJSON(encoded any) float64 {
	return *awscdk.Token_AsNumber(awscdk.Lazy_UncachedAny(&encoder{encoded}, nil))
}

type encoder struct{ encoded any }

// Produce implements awscdk.IAnyProducer.
func (e *encoder) Produce(context awscdk.IResolveContext) any {
	return cfn.JSONText(context.Resolve(e.encoded, nil))
}
