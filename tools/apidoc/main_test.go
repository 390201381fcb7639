package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReferenceHasEveryExportedNameAndNoOther(t *testing.T) {
	text, err := reference("testdata/sample")
	require.NoError(t, err)
	for _, want := range []string{
		"Package sample has one of everything. See NewShop.",
		"Types: [Shop](#shop), [ShopProps](#shopprops), [Size](#size).",
		"Limit is a lone constant.\n\n| Constant | Value | Description |\n|---|---|---|\n| `Limit` | `3` |",
		"### Size\n\nSize is an enum.\n\n`type Size string`",
		"| `Size_SMALL` | `\"small\"` | Size\\_SMALL fits a pocket. |",
		"| `Size_LARGE` | `\"very-large\"` |",
		"| `Name` | `*string` | Name is \"a\\|b\" or \\<other>.<br>Default: none. |",
		"| `Width`, `Height` | `*float64` | In metres. |",
		"| all of `io.Closer` |",
		"| `Sell(item *string) *bool` | Sell takes an item. |",
		"#### NewShop\n\n```text\nfunc NewShop(props *ShopProps) Shop\n```\n\nNewShop opens a shop.",
		"#### ShopProps.Area\n\n```text\nfunc (*ShopProps) Area() float64\n```",
		"func Count(shops ...Shop) int",
	} {
		assert.Contains(t, text, want)
	}
	assert.NotRegexp(t, "(?i)private|```go", text)
}

func TestReferenceRefusesAConstantThatItCannotResolve(t *testing.T) {
	_, err := reference("testdata/foreign")
	assert.ErrorContains(t, err, "Most = math.MaxInt8")
}

func TestReferenceNeedsSource(t *testing.T) {
	_, err := reference("testdata")
	assert.ErrorContains(t, err, "testdata")
}
