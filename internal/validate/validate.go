// Package validate finds the mistakes in Karpenter objects. Package rule lists what counts as one.
//
// A check says nothing of a value that is only known at deploy time, or of what follows from a mistake that
// another check has reported.
package validate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Object applies every rule about one object, and leaves the object as it is.
func Object(o manifest.Object, t release.Target) field.Problems {
	c := checkerOf(o, t)
	if kind := o.Kind(); c.onAutoMode && kind != manifest.KindNodePool && kind != manifest.KindNodeClass {
		c.report(rule.AutoModeLacks, "", "EKS Auto Mode has no %s; it takes a NodePool and a NodeClass", kind)
		return c.problems
	}
	c.metadata(o)
	switch o := o.(type) {
	case *manifest.NodePool:
		c.pool(&o.Spec)
	case *manifest.EC2NodeClass:
		c.class(&o.Spec)
	case *manifest.NodeClass:
		c.autoModeClass(o)
	case *manifest.NodeOverlay:
		c.overlay(&o.Spec)
	case *manifest.CapacityBuffer:
		c.buffer(o)
	}
	c.laterFields(o)
	c.leftovers(o)
	return c.problems
}

const spec field.Path = "spec"

// checker collects the problems of one object. Its checks that return a bool say whether the value is
// known and right, so that further checks can build on it.
type checker struct {
	target release.Target
	// onAutoMode is true for an object of EKS Auto Mode, which has its own kind of class and its own domain for labels.
	onAutoMode bool
	problems   field.Problems
}

func checkerOf(o manifest.Object, t release.Target) checker {
	pool, isPool := o.(*manifest.NodePool)
	onAutoMode := t.Controller == release.AutoMode || o.Kind() == manifest.KindNodeClass ||
		t.Controller == release.Either && isPool && pool.IsAutoMode()
	if onAutoMode {
		t.Karpenter = release.Newest() // EKS does not publish the version that it runs
	}
	return checker{target: t, onAutoMode: onAutoMode}
}

// classRefTo is how a pool of this controller refers to a class.
func (c *checker) classRefTo(name string) manifest.NodeClassRef {
	if c.onAutoMode {
		return manifest.AutoModeClassRef(name)
	}
	return manifest.ClassRef(name)
}

// label spells the key of a label for a message, as this controller does.
func (c *checker) label(key string) string {
	if c.onAutoMode {
		key = requirement.InAutoModeDomain(key)
	}
	return quote(key)
}

// report adds a problem with the gravest severity that its rule has.
func (c *checker) report(id field.Rule, at field.Path, format string, args ...any) {
	info, _ := rule.Lookup(id)
	c.problems = append(c.problems, field.Problem{
		Severity: info.Severities[0], Rule: id, Path: at, Message: fmt.Sprintf(format, args...),
	})
}

// warn adds a warning, for a rule that can also be an error.
func (c *checker) warn(id field.Rule, at field.Path, format string, args ...any) {
	c.problems.Warnf(id, at, format, args...)
}

// reportAs adds an error if the mistake is sure to matter, and otherwise a warning.
func (c *checker) reportAs(isSure bool, id field.Rule, at field.Path, format string, args ...any) {
	if isSure {
		c.problems.Errorf(id, at, format, args...)
	} else {
		c.warn(id, at, format, args...)
	}
}

// errorCount counts the errors so far.
func (c *checker) errorCount() int { return len(c.problems.Only(field.Error)) }

// expect reports "got <value>, want <want>" unless ok holds or the value is not known yet.
func (c *checker) expect(ok bool, id field.Rule, at field.Path, value, want string) bool {
	if unresolved(value) {
		return false
	}
	if !ok {
		c.report(id, at, "got %s, want %s", quote(value), want)
	}
	return ok
}

func (c *checker) oneOf(id field.Rule, at field.Path, value string, choices ...string) bool {
	if slices.Contains(choices, value) {
		return true
	}
	want := or(choices)
	if len(choices) > 2 {
		want += didYouMean(value, choices)
	}
	return c.expect(false, id, at, value, want)
}

// enum checks an optional field.
func (c *checker) enum(at field.Path, value string, choices ...string) bool {
	return value != "" && c.oneOf(rule.Enum, at, value, choices...)
}

// whole checks an optional number.
func (c *checker) whole(at field.Path, n *float64, lowest, highest float64) bool {
	if n == nil || token.IsNumber(*n) {
		return false
	}
	ok := *n >= lowest && *n <= highest && *n == math.Trunc(*n)
	if !ok {
		id := rule.NumberRange
		if math.Abs(*n) > math.MaxInt32 {
			id = rule.Overflow // The API server does not hold a field to its format of int32.
		}
		c.report(id, at, "got %s, want a whole number from %s to %s", number(*n), number(lowest), number(highest))
	}
	return ok
}

func (c *checker) atMost(at field.Path, count, limit int) bool {
	if count > limit {
		c.report(rule.TooMany, at, "got %d entries, want at most %d", count, limit)
	}
	return count <= limit
}

// unresolved reports whether s is not the final value: it is known at deploy time, or it is what a CDK lookup
// returns in the first synthesis, which is never deployed.
func unresolved(s string) bool {
	return token.InString(s) || strings.Contains(s, "dummy-value-for-")
}

// quote spells a value for a message, and shortens one that would bury it.
func quote(s string) string {
	const longest = 160
	if len(s) > longest {
		return fmt.Sprintf("%.*q... (%d bytes)", longest/2, s, len(s))
	}
	return strconv.Quote(s)
}

func number(n float64) string {
	if math.Abs(n) < 1e16 {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return strconv.FormatFloat(n, 'g', -1, 64)
}

// or spells choices as `"a", "b" or "c"`, and only the first few of a long list.
func or(choices []string) string {
	const most = 8
	var quoted []string
	for _, choice := range choices[:min(len(choices), most)] {
		quoted = append(quoted, quote(choice))
	}
	if len(choices) > most {
		quoted = append(quoted, fmt.Sprintf("%d more", len(choices)-most))
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
	}
	return strings.Join(quoted, "")
}

func didYouMean(word string, choices []string) string { return suggest(field.Nearest(word, choices)) }

// suggest ends a message with what the user probably meant, if that is known.
func suggest(meant string) string {
	if meant == "" {
		return ""
	}
	return "; did you mean " + quote(meant) + "?"
}

func sortedKeys[V any](m map[string]V) []string {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}
