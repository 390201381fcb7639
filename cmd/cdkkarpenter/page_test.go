package main

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func TestColourIsOnlyForATerminal(t *testing.T) {
	args := []string{"check", file(t, edited(t, poolsFile, "weight: 10", "weight: 0"))}
	assert.NotContains(t, invoke(args...).out, "\x1b")
	for format, isColoured := range map[string]bool{"text": true, "json": false, "markdown": false} {
		var out strings.Builder
		run(append(args, "-o", format), console{out: &out, hasColour: true})
		assert.Equal(t, isColoured, strings.Contains(out.String(), "\x1b[31;1merror"), format)
	}
}

func TestNoControlCharacterReachesTheScreen(t *testing.T) {
	const hostile = `"a\e[2J\r\u202E\u009B\0"`
	pools := file(t, edited(t, poolsFile, "name: web", "name: "+hostile, "team: café", hostile+": "+hostile, "weight:", hostile+":"))
	workloads := file(t, edited(t, workloadsFile, "name: shop", "name: "+hostile))
	for _, args := range [][]string{
		{"check", pools}, {"pools", pools}, {"fit", pools, workloads}, {"diff", poolsFile, pools},
	} {
		for _, format := range []string{"text", "markdown", "json"} {
			o := invoke(append(args, "-o", format)...)
			assert.Contains(t, o.out, "[2J", args)
			assert.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202E}]`, o.out+o.err, args)
		}
	}
	o := invoke("render", pools, "--fail-on", "never")
	assert.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202E}]`, o.out+o.err)
}

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	pieces := []string{
		" ", " ", "a", "1.", "`", "``", "|", "*", "**", "_", "~~", "#", "#12", "@team", ":+1:", "<b>", "</details>", "<!--", "&amp;", "[a](b)", "![", "- ",
		"https://example.com", "www.example.com", "a@example.com", "$x$", ">", `\`, "\n", "---", "(", ".", ",",
	}
	tag, code := regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`<code>.*?</code>`)
	parser, random := goldmark.New(goldmark.WithExtensions(extension.GFM)), rand.New(rand.NewPCG(2, 14))
	asHTML := func(text string) string {
		var markdown, out strings.Builder
		p := &markdownPage{out: &markdown}
		p.item(text, bad, "verdict", text)
		p.detail(text)
		p.table([]string{"A", "B"}, [][]string{{text, "b"}})
		p.paragraph(text)
		require.NoError(t, parser.Convert([]byte(markdown.String()), &out))
		return out.String()
	}
	structure := tag.FindAllString(asHTML("a"), -1)
	for range 1000 {
		text := ""
		for strings.TrimSpace(text) == "" || random.IntN(4) > 0 {
			text += pieces[random.IntN(len(pieces))]
		}
		page := asHTML(text)
		outsideCode := code.ReplaceAllString(page, "")
		require.Equal(t, structure, tag.FindAllString(outsideCode, -1), "%q", text)
		require.NotRegexp(t, `@|#|\$|:\+1:`, outsideCode, "GitHub would act on these in %q", text)
		shown := html.UnescapeString(tag.ReplaceAllString(page, ""))
		require.GreaterOrEqual(t, strings.Count(shown, strings.Join(strings.Fields(printable(text)), " ")), 4, "%q", text)
	}
}

func TestANameIsNoLinkToAnIssue(t *testing.T) {
	assert.Equal(t, "NodePool `gh-12` is high-1", asMarkdown("NodePool gh-12 is high-1"))
}
