package instance

import (
	"cmp"
	"slices"
	"strings"
)

// retiredFamilies are the families that EC2's API still names, and that neither of the table's sources has.
var retiredFamilies = []string{"cc1", "cg1", "hi1"}

// MeantAs returns the real types, or families, that a name is one slip from, the likeliest first. It returns none for
// a name that is real, or that AWS may well have given to a new type: r9g is one letter from m9g.
func (t *Table) MeantAs(name string) []string {
	family, size, isType := strings.Cut(name, ".")
	known := t.lineup().families
	if isType {
		known = t.lineup().names
	}
	if _, isReal := slices.BinarySearch(known, name); isReal || slices.Contains(retiredFamilies, family) {
		return nil
	}
	// No new family is an old one with a letter doubled or two swapped, and none has gained a large beside its xlarge.
	mayBeNew := t.mayBeNew(family) && (size != "large" || !t.IsRealFamily(family))
	var near []string
	for _, other := range known {
		if slip := slipBetween(name, other); slip != noSlip && (!mayBeNew || slip == stumble && !t.IsRealFamily(family)) {
			near = append(near, other)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(slipBetween(name, b), slipBetween(name, a)), cmp.Compare(len(b), len(a)), cmp.Compare(sharedStart(name, b), sharedStart(name, a)))
	})
	return near
}

func (t *Table) mayBeNew(family string) bool {
	parsed, ok := Parse(family)
	first, last := t.OpenGenerations(parsed.Category)
	startsCategory := parsed.Generation == 1 && t.lineup().categories[parsed.Category] == nil
	return !ok || startsCategory || parsed.Generation >= first && parsed.Generation <= last
}

// slip is a kind of typing mistake. The later ones are the surer signs of a mistake.
type slip int

const (
	noSlip slip = iota
	// oneCharacter is a character added, dropped or replaced.
	oneCharacter
	// stumble is a character doubled, or two neighbours swapped.
	stumble
)

func slipBetween(typed, meant string) slip {
	at := sharedStart(typed, meant)
	a, b := typed[at:], meant[at:]
	switch {
	case a == b:
		return noSlip
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:], a != "" && a[1:] == b && at > 0 && a[0] == typed[at-1]:
		return stumble
	case a != "" && a[1:] == b, b != "" && a == b[1:], a != "" && b != "" && a[1:] == b[1:]:
		return oneCharacter
	}
	return noSlip
}

func sharedStart(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
