package change

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// likeness is whether two values are equal once deployed. The greater of two is that of both together.
type likeness int

const (
	same likeness = iota
	maybeSame
	different
)

// A mark at the start of a deploy-time value's name says what is known of the resource that it refers to.
const (
	// markUnique is for an id that AWS made up, and that no other resource has.
	markUnique = "unique "
	// markNew is for such an id that this deploy makes, so that it equals nothing from before.
	markNew = "new "
	// markUpdated is for a value that this deploy may change.
	markUpdated = "updated "
)

const tokenStart = "${Token["

var (
	tokenPattern = regexp.MustCompile(`([$#]\{Token\[)([^\]]*)\]\}`)
	markPattern  = regexp.MustCompile(`(\{Token\[)(?:` + markUnique + `|` + markNew + `|` + markUpdated + `)`)
)

func unmarked(text string) string { return markPattern.ReplaceAllString(text, "$1") }

// readable spells the deploy-time values in text for people, and keeps the marks that tell of a change.
func readable(text string) string {
	return assembly.Readable(strings.ReplaceAll(text, tokenStart+markUnique, tokenStart))
}

// isDeferred reports whether a value is text that is only known at deploy time, wholly or in part.
func isDeferred(value any) bool {
	text, _ := value.(string)
	return token.InString(text)
}

func compareValues(before, after any) likeness {
	if p, ok := before.(parsed); ok && isDeferred(after) {
		before = p.text
	}
	if p, ok := after.(parsed); ok && isDeferred(before) {
		after = p.text
	}
	oldText, oldIsText := before.(string)
	newText, newIsText := after.(string)
	oldMap, oldIsMap := before.(map[string]any)
	newMap, newIsMap := after.(map[string]any)
	oldList, oldIsList := asList(before)
	newList, newIsList := asList(after)
	l := same
	switch {
	case oldIsText && newIsText:
		return compareText(oldText, newText)
	case oldIsMap && newIsMap:
		for _, key := range keysOf(oldMap, newMap) {
			l = max(l, compareValues(oldMap[key], newMap[key]))
		}
		return l
	case oldIsList && newIsList && len(oldList) == len(newList):
		for i := range oldList {
			l = max(l, compareValues(oldList[i], newList[i]))
		}
		return l
	case fingerprint(before) == fingerprint(after):
		return same
	case before != nil && after != nil && (token.IsWhole(oldText) || token.IsWhole(newText) || hasDeferredItems(oldList) || hasDeferredItems(newList)):
		return maybeSame // a deploy-time number or list
	}
	return different
}

func asList(value any) ([]any, bool) {
	if list, ok := value.(ordered); ok {
		return list, true
	}
	list, ok := value.([]any)
	return list, ok
}

// hasDeferredItems reports whether a list stands for one whose very length is only known at deploy time.
func hasDeferredItems(list []any) bool {
	return slices.ContainsFunc(list, func(item any) bool { text, _ := item.(string); return token.IsList(text) })
}

func compareText(before, after string) likeness {
	if before == after {
		return same
	}
	if !token.InString(before) && !token.InString(after) || strings.Contains(before+after, tokenStart+markNew) {
		return different
	}
	oldTokens, newTokens := tokenPattern.FindAllString(before, -1), tokenPattern.FindAllString(after, -1)
	oldParts, newParts := tokenPattern.Split(before, -1), tokenPattern.Split(after, -1)
	isUnique := func(text string) bool { return strings.HasPrefix(text, tokenStart+markUnique) }
	switch {
	case slices.Equal(oldTokens, newTokens):
		return different
	case slices.Equal(oldParts, newParts):
		for i := range oldTokens {
			if oldTokens[i] != newTokens[i] && isUnique(oldTokens[i]) && isUnique(newTokens[i]) {
				return different
			}
		}
	case len(oldTokens) == 0 && !canSpell(newParts, before), len(newTokens) == 0 && !canSpell(oldParts, after):
		return different
	case !eitherHas(strings.HasPrefix, oldParts[0], newParts[0]), !eitherHas(strings.HasSuffix, oldParts[len(oldParts)-1], newParts[len(newParts)-1]):
		return different
	}
	return maybeSame
}

// mayChange is for a name or an ARN. It takes one to stay the same when its resource is merely updated.
func mayChange(before, after string) bool {
	l := compareText(before, after)
	return l == different || l == maybeSame && unmarked(before) != unmarked(after)
}

// canSpell reports whether text is the parts in order, with anything between them.
func canSpell(parts []string, text string) bool {
	rest, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

func eitherHas(has func(text, part string) bool, a, b string) bool { return has(a, b) || has(b, a) }

// find returns how like a value the nearest of the candidates is.
func find[T any](value T, candidates []T) likeness {
	nearest := different
	for _, candidate := range candidates {
		nearest = min(nearest, compareValues(value, candidate))
	}
	return nearest
}
