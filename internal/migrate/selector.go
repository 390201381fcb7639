package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// The CRD's limits for the terms of a selector, and for the tags of a term.
const (
	maxTerms = 30
	maxTags  = 20
)

// The keys of an old selector that are not tags.
const (
	keyIDs    = "aws::ids"
	keyOldIDs = "aws-ids"
	keyName   = "aws::name"
	keyOwners = "aws::owners"
)

// expand turns an old selector, whose values are comma-separated choices, into v1's form: one map for each
// combination of choices. Ids come back under keyIDs, whichever way the selector spelt that key.
func expand(selector map[string]string, at field.Path) ([]map[string]string, field.Problems) {
	if len(selector) == 0 {
		return nil, nil
	}
	var problems field.Problems
	keys := slices.Sorted(maps.Keys(selector))
	if i := slices.IndexFunc(keys, func(key string) bool { return key == keyIDs || key == keyOldIDs }); i >= 0 {
		if len(keys) > 1 {
			problems.Errorf(rule.SelectorIDsBesideOthers, at, "got %s beside %q, want ids alone, because a v1 term with an id can have no other condition",
				keys[i], slices.Delete(slices.Clone(keys), i, i+1))
		}
		selector, keys = map[string]string{keyIDs: selector[keys[i]]}, []string{keyIDs}
	}
	if len(keys) > maxTags+2 { // an image's name and owners are no tags
		problems.Errorf(rule.SelectorTooWide, at, "got %d keys, want at most %d tags", len(keys), maxTags)
		keys = keys[:maxTags]
	}
	terms := []map[string]string{{}}
	for _, key := range keys {
		choices := strings.SplitN(selector[key], ",", maxTerms+1)
		if len(terms)*len(choices) > maxTerms {
			problems.Errorf(rule.SelectorTooWide, at,
				"the comma-separated values need more than %d terms, one for each combination; use a wildcard or a common tag", maxTerms)
			choices = choices[:1]
		}
		for i := range choices {
			choices[i] = strings.TrimSpace(choices[i])
		}
		if slices.Contains(choices, "") {
			problems.Errorf(rule.SelectorEmptyValue, at, `got %q for %q, want values that are not empty; "*" matches any`, selector[key], key)
			choices = []string{"*"}
		}
		terms = combine(terms, key, choices)
	}
	return terms, problems
}

// combine returns each term once for each choice of key.
func combine(terms []map[string]string, key string, choices []string) []map[string]string {
	var combined []map[string]string
	for _, term := range terms {
		for i, choice := range choices {
			if i > 0 {
				term = maps.Clone(term)
			}
			term[key] = choice
			combined = append(combined, term)
		}
	}
	return combined
}

// take removes a key that is not a tag from a term, and returns its value.
func take(term map[string]string, key string) string {
	value := term[key]
	delete(term, key)
	return value
}

func nilIfEmpty(entries map[string]string) map[string]string {
	if len(entries) == 0 {
		return nil
	}
	return entries
}
