package validate

import (
	"regexp"
	"strings"
)

// maxTOMLDepth is far beyond any setting of Bottlerocket. The parser's memory grows with the square of the depth.
const maxTOMLDepth = 32

// tomlOutline holds the facts about a document that the TOML parser does not report.
type tomlOutline struct {
	// depth is that of the deepest table name or value, each counted from its own line.
	depth int
	// newSyntax names a thing that TOML 1.0 lacks, if there is one.
	newSyntax string
}

var (
	tomlStringOrComment = regexp.MustCompile(`(?s)"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*`)
	tomlNewEscape       = regexp.MustCompile(`(?s)^"(?:\\.|[^\\])*\\x`)
	tomlLastComma       = regexp.MustCompile(`,\s*}`)
	tomlShortTime       = regexp.MustCompile(`[=\[,\sTt]\d\d:\d\d(?:[^:]|$)`)
)

func outlineTOML(text string) tomlOutline {
	var o tomlOutline
	bare := tomlStringOrComment.ReplaceAllStringFunc(text, func(match string) string {
		if tomlNewEscape.MatchString(match) {
			o.newSyntax = `the escape \x` // \e is new too, but every Karpenter takes it
		}
		return strings.Trim(match[:1], "#") // a string leaves a mark, and a comment none
	})
	if tomlLastComma.MatchString(bare) {
		o.newSyntax = "a comma at the end of an inline table"
	}
	if tomlShortTime.MatchString(bare) {
		o.newSyntax = "a time without seconds"
	}

	type level struct {
		bracket rune
		depth   int
	}
	open, depth := []level{{}}, 0
	for _, char := range bare {
		inner := open[len(open)-1]
		switch char {
		case '.':
			depth++
		case '[', '{':
			depth++
			open = append(open, level{char, depth})
		case ']', '}':
			open = open[:max(1, len(open)-1)]
		case ',', '\n':
			depth = inner.depth
		}
		if char == '\n' && inner.bracket == '{' {
			o.newSyntax = "a line break inside an inline table"
		}
		o.depth = max(o.depth, depth)
	}
	return o
}
