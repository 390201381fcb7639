package document

import (
	"bytes"
	"regexp"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// templateHint is for a Helm template, which is no YAML until Helm has rendered it.
const templateHint = "{{ }} looks like a Helm template, which must be rendered first"

var (
	syntaxError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	// controlCharacter matches what YAML allows only as an escape.
	controlCharacter = regexp.MustCompile(`[\x00-\x08\x0B\x0C\x0E-\x1F\x7F-\x84\x86-\x9F\x{FFFE}\x{FFFF}]`)
)

// refuseSyntax reports the parser's error, with the line and the text that it is about.
func (f *File) refuseSyntax(text []byte, err error) {
	parts := syntaxError.FindStringSubmatch(shorten(err.Error()))
	line, _ := strconv.Atoi(parts[1])
	cause := parts[2]
	// The parser reads ahead for these, and so gives no line.
	if at := controlCharacter.FindIndex(text); at != nil && cause == "control characters are not allowed" {
		line = lineAt(text, at[0])
		cause = "got the control character " + strconv.Quote(string(text[at[0]:at[1]])) + `, which is allowed only as an escape in double quotes`
	}
	near, where := linesAround(text, line), "the text there is"
	if line == 0 {
		where = "the text starts with"
	}
	hint := ""
	if bytes.Contains(near, []byte("{{")) {
		hint = "; " + templateHint
	}
	// The quoting shows tabs, and other characters that an editor hides.
	f.abandon(rule.YAMLSyntax, line, "not valid YAML: %s; %s %s%s", cause, where, quote(string(near)), hint)
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// linesAround returns a line and its neighbours, since the parser's line may be one off. Line 0 stands for the first.
func linesAround(text []byte, line int) (near []byte) {
	n := 0
	for content := range bytes.Lines(text) {
		if n++; n > line+1 {
			break
		}
		if n >= line-1 {
			near = append(near, content...)
		}
	}
	return near
}
