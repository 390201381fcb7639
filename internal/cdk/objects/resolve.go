package objects

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/set"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// Resolved replaces each jsii object that MergeSpec was given, such as a JsonNull or a Lazy, by what it stands for.
// One that only a deploy can tell becomes a string token.
func (all *Objects) Resolved(e *set.Entry, document map[string]any) map[string]any {
	return values.MapLeaves(document, func(object any) any {
		switch object.(type) {
		case nil, string, float64, bool:
			return object
		}
		var resolved any
		if cdkx.Attempt(func() { resolved = all.Of(e).Stack.Resolve(object) }) != nil || hasIntrinsic(resolved) {
			return *awscdk.Token_AsString(object, nil)
		}
		return resolved
	}).(map[string]any)
}

func hasIntrinsic(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if key == "Ref" || strings.HasPrefix(key, "Fn::") || hasIntrinsic(inner) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, hasIntrinsic)
	}
	return false
}
