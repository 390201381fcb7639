package cdkkarpenter_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// filesOf reads the project's files that have an extension, by path.
func filesOf(t *testing.T, extension string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "cdk.out"):
			return filepath.SkipDir
		case filepath.Ext(path) == extension:
			text, err := os.ReadFile(path)
			files[path] = string(text)
			return err
		}
		return nil
	}))
	require.NotEmpty(t, files)
	return files
}

// Go code in the docs is compiled because it must stand, but for its white space, in a Go file.
func TestCodeInDocsIsCompiled(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var sources strings.Builder
	for _, text := range filesOf(t, ".go") {
		sources.WriteString(squeeze(text) + "\n")
	}
	blocks := 0
	for path, text := range filesOf(t, ".md") {
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			blocks++
			assert.True(t, strings.Contains(sources.String(), squeeze(block[1])), "%s has code that no Go file has:\n%s", path, block[1])
		}
	}
	assert.NotZero(t, blocks)
}

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestLinksInDocsLeadSomewhere(t *testing.T) {
	pages := filesOf(t, ".md")
	for path, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, path)
			if link[2] != "" {
				assert.Contains(t, anchorsOf(pages[target]), link[2], "%s links to a heading that %s lacks", path, target)
			}
		}
	}
}
