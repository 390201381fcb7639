package validate

import (
	"math"
	"slices"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// choices holds, for each label that is constrained, what is left to choose from.
type choices map[string]*choice

// choice is the intersection of the constraints on one label. A nil choice allows anything.
type choice struct {
	// at is the last of those constraints.
	at                field.Path
	needed, forbidden bool
	// isListed says that listed has every value that is left, in order.
	isListed        bool
	listed          []string
	excluded        map[string]bool
	lowest, highest *int
}

// choose intersects the constraints. Where they leave nothing, it says so and returns nil.
func (c *checker) choose(constraints []constraint) choices {
	cs, possible := make(choices, len(constraints)), true
	for _, k := range constraints {
		ch, isFurther := cs[k.Key]
		if !isFurther {
			known := wellKnown[k.Key]
			ch = &choice{needed: known.always, isListed: known.values != nil, listed: slices.Sorted(slices.Values(known.values))}
			cs[k.Key] = ch
		}
		if ch.isEmpty() {
			continue
		}
		if ch.narrow(k); ch.isEmpty() {
			possible = false
			c.emptyChoice(k, isFurther)
		}
	}
	if !possible || !c.instancesExist(cs) {
		return nil
	}
	for _, k := range constraints {
		if ch := cs[k.Key]; k.MinValues != nil && ch.isListed && len(ch.listed) < int(*k.MinValues) {
			c.report(rule.MinValues, k.at.Child("minValues"), "got %s, want at most %d, the number of values that are left for %s",
				number(*k.MinValues), len(ch.listed), quote(k.Key))
		}
	}
	return cs
}

func (c *checker) emptyChoice(k constraint, isFurther bool) {
	condition := quote(k.Key) + " " + k.Operator
	if len(k.Values) > 0 {
		condition += " " + or(k.Values)
	}
	if isFurther {
		c.report(rule.NoChoice, k.at, "%s contradicts the other requirements and labels on that key; all must hold at once, so list alternatives in one In", condition)
	} else {
		c.report(rule.NoChoice, k.at, "no node meets %s; widen it or leave it out", condition)
	}
}

func (ch *choice) narrow(k constraint) {
	ch.at = k.at
	ch.needed = ch.needed || k.Operator != manifest.NotIn && k.Operator != manifest.DoesNotExist
	switch k.Operator {
	case manifest.In:
		values := slices.Compact(slices.Sorted(slices.Values(k.Values)))
		ch.listed, ch.isListed = slices.DeleteFunc(values, func(v string) bool { return !ch.allows(v) }), true
	case manifest.NotIn:
		if ch.excluded == nil {
			ch.excluded = map[string]bool{}
		}
		for _, value := range k.Values {
			ch.excluded[value] = true
		}
	case manifest.DoesNotExist:
		ch.forbidden = true
	case manifest.Gt, manifest.Gte, manifest.Lt, manifest.Lte:
		ch.bound(k.Operator, k.Values[0])
	}
	ch.listed = slices.DeleteFunc(ch.listed, ch.rulesOut)
}

func (ch *choice) bound(operator, value string) {
	n, _ := strconv.Atoi(value)
	n = min(n, math.MaxInt-1)
	switch operator {
	case manifest.Gt:
		n++
	case manifest.Lt:
		n--
	}
	if isLower := operator == manifest.Gt || operator == manifest.Gte; isLower && (ch.lowest == nil || n > *ch.lowest) {
		ch.lowest = &n
	} else if !isLower && (ch.highest == nil || n < *ch.highest) {
		ch.highest = &n
	}
}

func (ch *choice) allows(value string) bool {
	if ch == nil {
		return true
	}
	if ch.isListed {
		_, found := slices.BinarySearch(ch.listed, value)
		return found
	}
	return !ch.rulesOut(value)
}

func (ch *choice) rulesOut(value string) bool {
	if ch.forbidden || ch.excluded[value] {
		return true
	}
	if ch.lowest == nil && ch.highest == nil {
		return false
	}
	n, err := strconv.Atoi(value)
	return err != nil || ch.lowest != nil && n < *ch.lowest || ch.highest != nil && n > *ch.highest
}

func (ch *choice) isNeeded() bool { return ch != nil && ch.needed }

// only returns every value that is left, or nil where the constraints do not list them.
func (ch *choice) only() []string {
	if ch == nil {
		return nil
	}
	return ch.listed
}

func (ch *choice) isEmpty() bool {
	switch {
	case !ch.needed:
		return false
	case ch.forbidden || ch.isListed:
		return len(ch.listed) == 0
	case ch.highest == nil:
		return false
	}
	n := 0
	if ch.lowest != nil {
		n = *ch.lowest
	}
	for ch.excluded[strconv.Itoa(n)] {
		n++
	}
	return n > *ch.highest
}
