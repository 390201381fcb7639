package requirement

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// Choices holds what is left to choose from for each label that has a requirement, by its canonical key.
// Any other key gives a nil Choice, which allows everything.
type Choices map[string]*Choice

// Intersect returns what the requirements leave when all of them hold. It takes every value literally, so leave out
// a requirement that has a deploy-time value.
func Intersect(requirements ...manifest.Requirement) Choices {
	choices := Choices{}
	for _, r := range requirements {
		key := Canonical(r.Key)
		if choices[key] == nil {
			choices[key] = NewChoice(key)
		}
		choices[key].Narrow(r)
	}
	return choices
}

// Choice is the intersection of the requirements on one label. All methods but Narrow take a nil Choice as one
// without requirements.
type Choice struct {
	needed, forbidden bool
	// listed has every value that is left, in order. It is nil if nothing lists the values.
	listed          []string
	excluded        map[string]bool
	lowest, highest *int
}

// NewChoice returns the choice before any requirement. For a well-known label, it starts from the values that the label
// can have, and from whether every node has it.
func NewChoice(key string) *Choice {
	known := wellKnown[key]
	return &Choice{needed: known.Always, listed: slices.Sorted(slices.Values(known.Values)), excluded: map[string]bool{}}
}

// Narrow adds a requirement on the choice's label. It reads neither the key nor MinValues. A comparison with anything
// but one whole number sets no bound.
func (c *Choice) Narrow(r manifest.Requirement) {
	c.needed = c.needed || r.Operator != manifest.NotIn && r.Operator != manifest.DoesNotExist
	switch r.Operator {
	case manifest.In:
		values := append([]string{}, r.Values...)
		slices.Sort(values)
		c.listed = slices.DeleteFunc(slices.Compact(values), func(v string) bool { return !c.Allows(v) })
	case manifest.NotIn:
		for _, value := range r.Values {
			c.excluded[value] = true
		}
	case manifest.DoesNotExist:
		c.forbidden = true
	case manifest.Gt, manifest.Gte, manifest.Lt, manifest.Lte:
		if len(r.Values) == 1 {
			c.bound(r.Operator, r.Values[0])
		}
	}
	c.listed = slices.DeleteFunc(c.listed, c.rulesOut)
}

func (c *Choice) bound(operator, value string) {
	n, err := strconv.Atoi(value)
	if err != nil {
		return
	}
	n = max(min(n, math.MaxInt-1), math.MinInt+1)
	switch operator {
	case manifest.Gt:
		n++
	case manifest.Lt:
		n--
	}
	if isLower := operator == manifest.Gt || operator == manifest.Gte; isLower && (c.lowest == nil || n > *c.lowest) {
		c.lowest = &n
	} else if !isLower && (c.highest == nil || n < *c.highest) {
		c.highest = &n
	}
}

// Allows reports whether a node may have the label with this value.
func (c *Choice) Allows(value string) bool {
	if c == nil {
		return true
	}
	if c.listed != nil {
		_, found := slices.BinarySearch(c.listed, value)
		return found
	}
	return !c.rulesOut(value)
}

func (c *Choice) rulesOut(value string) bool {
	return c.forbidden || c.excluded[value] || !c.isWithinBounds(value)
}

func (c *Choice) isWithinBounds(value string) bool {
	if c.lowest == nil && c.highest == nil {
		return true
	}
	n, err := strconv.Atoi(value)
	return err == nil && (c.lowest == nil || n >= *c.lowest) && (c.highest == nil || n <= *c.highest)
}

// IsNeeded reports whether a node must have the label.
func (c *Choice) IsNeeded() bool { return c != nil && c.needed }

// AllowsAbsence reports whether Karpenter takes a node without the label to meet the choice. It is laxer than
// IsNeeded, since Karpenter reads NotIn beside Exists or a comparison as a plain NotIn.
func (c *Choice) AllowsAbsence() bool {
	if !c.IsNeeded() {
		return true
	}
	if c.listed == nil {
		for value := range c.excluded {
			if c.isWithinBounds(value) {
				return true
			}
		}
	}
	return false
}

// AllowsAnyOf reports whether the choice allows a whole number from lowest to highest.
func (c *Choice) AllowsAnyOf(lowest, highest int) bool {
	if listed := c.Listed(); listed != nil {
		return slices.ContainsFunc(listed, func(value string) bool {
			n, err := strconv.Atoi(value)
			return err == nil && n >= lowest && n <= highest
		})
	}
	if bound, _ := c.Bounds(); bound != nil {
		lowest = max(lowest, *bound)
	}
	for c != nil && c.excluded[strconv.Itoa(lowest)] {
		lowest++
	}
	return lowest <= highest && c.Allows(strconv.Itoa(lowest))
}

// Listed returns every value that is left, in order, or nil if nothing lists the values. The caller must not change it.
func (c *Choice) Listed() []string {
	if c == nil {
		return nil
	}
	return c.listed
}

// Excluded returns the values that NotIn names, in order.
func (c *Choice) Excluded() []string {
	if c == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(c.excluded))
}

// Bounds returns the lowest and the highest number that the comparisons allow. Each is nil if no comparison sets it.
func (c *Choice) Bounds() (lowest, highest *int) {
	if c == nil {
		return nil, nil
	}
	return c.lowest, c.highest
}

// IsEmpty reports whether no node can meet the requirements: the label is needed, and no value is left.
// It counts numbers from zero, since no label has a negative value.
func (c *Choice) IsEmpty() bool {
	switch {
	case !c.IsNeeded():
		return false
	case c.forbidden || c.listed != nil:
		return len(c.listed) == 0
	case c.highest == nil:
		return false
	}
	n := 0
	if c.lowest != nil {
		n = max(*c.lowest, 0)
	}
	for c.excluded[strconv.Itoa(n)] {
		n++
	}
	return n > *c.highest
}
