package values

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

type (
	object = map[string]any
	proxy  struct{ _ byte }
	enum   string
)

func TestPlain(t *testing.T) {
	numberToken := math.Float64frombits(0xFBFF_0000_0001_0007)
	for name, tc := range map[string]struct{ in, want any }{
		"nil":          {nil, nil},
		"nil pointers": {[]any{(*string)(nil), (*proxy)(nil), (*object)(nil)}, []any{nil, nil, nil}},
		"pointers":     {&object{"s": new("a"), "n": new(1.5), "b": new(new(true))}, object{"s": "a", "n": 1.5, "b": true}},
		"typed":        {map[enum]*[]enum{"k": {"a"}}, object{"k": []any{"a"}}},
		"numbers":      {[4]any{1, int64(-2), uint8(3), float32(0.075)}, []any{1.0, -2.0, 3.0, 0.075}},
		"number token": {&numberToken, numberToken},
		"nil map":      {object{"m": object(nil), "l": []string(nil)}, object{"m": object{}, "l": []any{}}},
		"YAML's keys":  {map[any]any{"a": 1}, object{"a": 1.0}},
	} {
		t.Run(name, func(t *testing.T) {
			got, problems := Plain("V", tc.in)
			assert.Empty(t, problems)
			assert.Equal(t, tc.want, got)
		})
	}
}

func TestPlainKeepsJsiiObjectsAndCopiesTheRest(t *testing.T) {
	lazy := &proxy{}
	inner := object{"lazy": lazy}
	got, problems := Plain("V", []any{inner})
	require.Empty(t, problems)
	clear(inner)
	assert.Same(t, lazy, got.([]any)[0].(object)["lazy"])
}

func TestPlainReportsEachMistake(t *testing.T) {
	_, problems := Plain("V", object{"d": func() {}, "a": proxy{}, "c": map[int]string{1: "x"}, "b": []any{1, math.NaN()}})
	var paths []field.Path
	for _, p := range problems.Only(field.Error) {
		paths = append(paths, p.Path)
	}
	require.Equal(t, []field.Path{`V["a"]`, `V["b"][1]`, `V["c"]`, `V["d"]`}, paths)
	assert.Contains(t, problems[0].Message, "values.proxy")
}

func TestPlainEnds(t *testing.T) {
	loop, list := object{"bad": proxy{}}, []any{nil}
	loop["left"], loop["right"], list[0] = loop, loop, list
	var pointer any
	pointer = &pointer
	nest := func(depth, width int) (v any) {
		for range depth {
			level := make([]any, width)
			for i := range level {
				level[i] = v
			}
			v = level
		}
		return v
	}
	for name, tc := range map[string]struct {
		in   any
		want string
	}{
		"map cycle":     {loop, "contains itself"},
		"list cycle":    {list, "contains itself"},
		"pointer cycle": {pointer, "contains itself"},
		"deep":          {nest(maxDepth+1, 1), "nested over 64"},
		"repeated":      {nest(40, 2), "over 200000 values"},
	} {
		t.Run(name, func(t *testing.T) {
			got, problems := Plain("V", tc.in)
			assert.Nil(t, got)
			require.Len(t, problems, 1)
			assert.Contains(t, problems[0].Message, tc.want)
		})
	}
	_, problems := Plain("V", nest(maxDepth, 1))
	assert.Empty(t, problems)
}

func TestMerge(t *testing.T) {
	inputs := func() (base, over object) {
		return object{"map": object{"kept": []any{object{"a": 1.0}}, "changed": 1.0}, "list": []any{1.0, 2.0}, "gone": object{"a": 1.0}, "grown": 1.0},
			object{"map": object{"changed": 2.0, "new": nil}, "list": []any{3.0}, "gone": nil, "grown": object{"a": 1.0}}
	}
	base, over := inputs()
	got := Merge(base, over)
	require.Equal(t, object{
		"map":  object{"kept": []any{object{"a": 1.0}}, "changed": 2.0, "new": nil},
		"list": []any{3.0}, "gone": nil, "grown": object{"a": 1.0},
	}, got)

	clear(got["map"].(object)["kept"].([]any)[0].(object))
	clear(got["list"].([]any))
	clear(got["grown"].(object))
	wantBase, wantOver := inputs()
	assert.Equal(t, wantBase, base)
	assert.Equal(t, wantOver, over)
	assert.Equal(t, object{}, Merge(nil, nil))
}
