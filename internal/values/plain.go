// Package values handles free-form data that users write: Helm values, and fields newer than this library.
package values

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

const (
	maxDepth = 64
	// maxValues bounds the copy of data that repeats one map or list at every level.
	maxValues = 200_000
)

// Plain returns a deep copy of v that is made of map[string]any, []any, string, float64, bool and nil.
//
// It follows pointers, and a nil pointer becomes nil. A pointer to a struct is a jsii object, such as an IResolvable,
// and is kept as it is. A nil map or slice becomes an empty one, as it does in jsii. What cannot be copied is
// reported, and becomes nil.
func Plain(at field.Path, v any) (any, field.Problems) {
	c := copier{}
	plain := c.copy(at, reflect.ValueOf(v), 0)
	switch {
	case c.tooDeep:
		c.problems.Errorf(rule.PlainValue, at, "got a value that contains itself or is nested over %d levels deep, want plain data", maxDepth)
	case c.count > maxValues:
		c.problems.Errorf(rule.PlainValue, at, "got over %d values, want no more than fit in a template", maxValues)
	default:
		return plain, c.problems
	}
	// What was found on the way round a cycle would repeat for each turn.
	return nil, c.problems[len(c.problems)-1:]
}

type copier struct {
	problems field.Problems
	count    int
	tooDeep  bool
}

func (c *copier) copy(at field.Path, v reflect.Value, depth int) any {
	for hops := 0; v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface; hops++ {
		if v.Kind() == reflect.Pointer && v.Elem().Kind() == reflect.Struct {
			if measure, ok := v.Interface().(interface{ ToHumanString() *string }); ok {
				c.problems.Invalid(rule.PlainValue, at, "the Duration or Size "+*measure.ToHumanString(), `text with a unit, such as "30s" or "1Gi"`)
				return nil
			}
			return v.Interface()
		}
		if hops > maxDepth {
			c.tooDeep = true
			break
		}
		v = v.Elem()
	}
	c.count++
	c.tooDeep = c.tooDeep || depth > maxDepth
	if c.tooDeep || c.count > maxValues {
		return nil
	}

	switch {
	case !v.IsValid():
		return nil
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	case v.CanFloat():
		return c.copyFloat(at, v)
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = c.copy(at.Index(i), v.Index(i), depth+1)
		}
		return list
	case v.Kind() == reflect.Map:
		return c.copyMap(at, v, depth)
	}
	c.problems.Invalid(rule.PlainValue, at, "a value of type "+v.Type().String(), "a string, number, boolean, slice or map")
	return nil
}

func (c *copier) copyFloat(at field.Path, v reflect.Value) any {
	// By way of text, so that float32(0.075) stays 0.075.
	text := strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	f, _ := strconv.ParseFloat(text, 64)
	if math.IsNaN(f) || math.IsInf(f, 0) {
		c.problems.Invalid(rule.PlainValue, at, text, "a finite number")
		return nil
	}
	return f
}

func (c *copier) copyMap(at field.Path, v reflect.Value, depth int) any {
	type entry struct {
		key   string
		value reflect.Value
	}
	entries := make([]entry, 0, v.Len())
	for key, value := range v.Seq2() {
		if key.Kind() == reflect.Interface {
			key = key.Elem()
		}
		if key.Kind() != reflect.String {
			c.problems.Invalid(rule.PlainValue, at, "a "+v.Type().String(), "a map whose keys are all strings")
			return nil
		}
		entries = append(entries, entry{key.String(), value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })

	plain := make(map[string]any, len(entries))
	for _, e := range entries {
		plain[e.key] = c.copy(at.Key(e.key), e.value, depth+1)
	}
	return plain
}
