package chart

import (
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// CheckText refuses the characters that cannot reach Helm. The CDK's handler writes the values as ASCII JSON, in which
// a character beyond U+FFFF becomes a pair of surrogates. Helm reads that file as YAML, which has no such pairs.
func CheckText(at field.Path, v any) (problems field.Problems) {
	switch v := v.(type) {
	case string:
		if i := strings.IndexFunc(v, func(r rune) bool { return r > 0xFFFF }); i >= 0 {
			problems.Errorf(rule.HelmValue, at, "got the character %#U, but the CDK cannot pass an emoji or any other character beyond U+FFFF to Helm; leave it out",
				[]rune(v[i:])[0])
		}
	case []any:
		for i, item := range v {
			problems = append(problems, CheckText(at.Index(i), item)...)
		}
	case map[string]any:
		for _, key := range sortedKeys(v) {
			problems = append(problems, CheckText(at.Key(key), key)...)
			problems = append(problems, CheckText(at.Key(key), v[key])...)
		}
	}
	return problems
}
