package change

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// The accessors return the zero value where a document lacks the field, or has something else there.

func mapAt(document map[string]any, keys ...string) map[string]any {
	entries, _ := values.Get(document, keys...).(map[string]any)
	return entries
}

func listAt(document map[string]any, keys ...string) []any {
	items, _ := values.Get(document, keys...).([]any)
	return items
}

func mapsAt(document map[string]any, keys ...string) (all []map[string]any) {
	for _, item := range listAt(document, keys...) {
		if entries, ok := item.(map[string]any); ok {
			all = append(all, entries)
		}
	}
	return all
}

func textAt(document map[string]any, keys ...string) string {
	text, _ := values.Get(document, keys...).(string)
	return text
}

// keysOf returns the keys of both maps, sorted.
func keysOf[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// MarshalJSON shows the value as the user spelled it.
func (p parsed) MarshalJSON() ([]byte, error) { return json.Marshal(p.text) }

func jsonText(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(out.String())
}

// listed joins words for a sentence, and counts those past the first few.
func listed(words []string) string {
	const most = 4
	if len(words) > most+1 {
		words = append(slices.Clone(words[:most]), fmt.Sprintf("%d more", len(words)-most))
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}
