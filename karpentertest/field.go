package karpentertest

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// Field is like [Object.Get], but ends the test if the path is wrong. It returns nil only for a field that such an
// object can have and this one leaves unset, so assert.Nil on its result cannot pass because of a misspelling.
//
// A list index must exist. In a manifest's map whose keys you choose, such as labels or tags, any key counts as a
// field. For such a map in the Helm values, such as nodeSelector, read the map itself.
func (o Object) Field(t TB, path ...any) any {
	t.Helper()
	if value := o.Get(path...); value != nil {
		return value
	}
	known, at := shapeOf(o), field.Path("")
	for i, step := range path {
		parent := o.Get(path[:i]...)
		switch step := step.(type) {
		case int:
			if items, _ := parent.([]any); step < 0 || step >= len(items) {
				t.Fatalf("karpentertest: there is no %s; %s", at.Index(step), describe(at, parent))
			}
			known, at = known[""], at.Index(step)
		case string:
			entries, isMap := parent.(map[string]any)
			if parent != nil && !isMap {
				t.Fatalf("karpentertest: there is no %s; %s", at.Child(step), describe(at, parent))
			}
			_, isThere := entries[step]
			next, isKnown := known[step]
			if !isKnown {
				next, isKnown = known[anyKey]
			}
			if !isThere && !isKnown {
				t.Fatalf("karpentertest: there is no field %s; %s", at.Child(step), advise(step, known, entries))
			}
			known, at = next, at.Child(step)
		}
	}
	return nil
}

func describe(at field.Path, value any) string {
	if items, isList := value.([]any); isList {
		return fmt.Sprintf("%s is a list of %d", at, len(items))
	} else if value == nil {
		return fmt.Sprintf("%s is not set", at)
	}
	return fmt.Sprintf("%s is %v", at, value)
}

func advise(name string, known shape, present map[string]any) string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(known)), maps.Keys(present))
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
	if near := field.Nearest(name, names); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	} else if len(names) == 0 {
		return "what comes before it has no known fields"
	}
	return "the fields there are " + strings.Join(names, ", ")
}

// shape has the fields that a value can have. The key "" stands for a list's items.
type shape map[string]shape

// anyKey stands for the keys of a map in which users choose them.
const anyKey = "*"

func shapeOf(o Object) shape {
	switch manifest.Kind(fmt.Sprint(o["kind"])) {
	case manifest.KindNodePool:
		return shapeOfType(reflect.TypeFor[manifest.NodePool]())
	case manifest.KindEC2NodeClass:
		return shapeOfType(reflect.TypeFor[manifest.EC2NodeClass]())
	case manifest.KindNodeClass:
		return shapeOfType(reflect.TypeFor[manifest.NodeClass]())
	case manifest.KindNodeOverlay:
		return shapeOfType(reflect.TypeFor[manifest.NodeOverlay]())
	}
	values := shape{}
	if o["kind"] != nil {
		return values
	}
	for _, key := range chart.Keys(release.Version{Minor: math.MaxInt}) {
		group := values
		for name := range strings.SplitSeq(key, ".") {
			if group[name] == nil {
				group[name] = shape{}
			}
			group = group[name]
		}
	}
	return values
}

func shapeOfType(t reflect.Type) shape {
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOfType(t.Elem())
	case reflect.Slice:
		return shape{"": shapeOfType(t.Elem())}
	case reflect.Map:
		return shape{anyKey: shapeOfType(t.Elem())}
	case reflect.Struct:
		fields := shape{}
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
				fields[name] = shapeOfType(f.Type)
			}
		}
		return fields
	}
	return nil
}
