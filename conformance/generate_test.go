package conformance

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// change does one thing to a slot's value.
type change func(reflect.Value)

// mutator knows, for each slot, the changes that lie on both sides of upstream's bounds.
type mutator struct {
	fields map[string]*schema.Structural
	known  map[string][]change
}

func newMutator() mutator { return mutator{defaultServer().fields(), map[string][]change{}} }

// everySingleChange yields each full object with each change to each slot, one at a time.
func (m mutator) everySingleChange(yield func(manifest.Object) bool) {
	done := map[string]bool{}
	for i, example := range fullObjects() {
		for j, s := range slotsOf(example) {
			id := fmt.Sprint(i, s.path, s.value.IsZero())
			if strings.HasPrefix(s.path, string(example.Kind())+".metadata.") {
				id = s.path // Metadata means the same in every example.
			}
			if done[id] {
				continue
			}
			done[id] = true
			for _, apply := range m.changes(s) {
				o := fullObjects()[i]
				apply(slotsOf(o)[j].value)
				if !yield(o) {
					return
				}
			}
		}
	}
}

// mutate makes a few random changes, among them typing errors.
func (m mutator) mutate(r *rand.Rand, o manifest.Object) {
	for range r.IntN(4) {
		s := pick(r, slotsOf(o))
		if text := s.value; text.Kind() == reflect.String && text.Len() > 0 && r.IntN(4) == 0 {
			i := r.IntN(text.Len())
			runes := []rune(text.String())
			i = min(i, len(runes)-1)
			text.SetString(string(runes[:i]) + pick(r, []string{"", "", "a", "Z", "0", "9", "-", ".", "/", " ", "%", "@", "\n"}) + string(runes[i+r.IntN(2):]))
			continue
		}
		pick(r, m.changes(s))(s.value)
	}
}

func (m mutator) changes(s slot) []change {
	if _, ok := m.known[s.path]; !ok {
		m.known[s.path] = append(m.newChanges(s), reflect.Value.SetZero)
	}
	return m.known[s.path]
}

func (m mutator) newChanges(s slot) (changes []change) {
	bounds := &schema.ValueValidation{}
	if f := m.fields[s.path]; f != nil && f.ValueValidation != nil {
		bounds = f.ValueValidation
	}
	set := func(value func() any) {
		changes = append(changes, func(v reflect.Value) { v.Set(reflect.ValueOf(value())) })
	}
	switch s.value.Interface().(type) {
	case string:
		for _, text := range slices.Concat(textsFor(s.path), enumOf(m.fields[s.path])) {
			set(func() any { return text })
		}
	case *string:
		for _, text := range textsFor(s.path) {
			set(func() any { return new(text) })
		}
	case *bool:
		set(func() any { return new(true) })
		set(func() any { return new(false) })
	case *float64:
		numbers := []float64{-1, 0, 1, 1.5, 2, 3, 4, 80, 85, 3000, math.MaxInt32, math.MaxInt32 + 1, math.MinInt32 - 1, 1e30}
		for _, bound := range []*float64{bounds.Minimum, bounds.Maximum} {
			if bound != nil {
				numbers = append(numbers, *bound-1, *bound, *bound+1)
			}
		}
		for _, n := range numbers {
			set(func() any { return new(n) })
		}
	case map[string]string:
		return mapChanges(s.path, bounds.MaxProperties)
	default:
		if s.value.Kind() == reflect.Slice {
			return listChanges(bounds.MaxItems)
		}
		set(func() any { return reflect.New(s.value.Type().Elem()).Interface() })
	}
	return changes
}

// sizesAround goes well below a limit too, since Karpenter adds entries of its own.
func sizesAround(limit *int64) []int {
	if limit == nil {
		return nil
	}
	n := int(*limit)
	return []int{n - 10, n - 9, n - 8, n - 7, n - 6, n - 5, n - 4, n - 3, n, n + 1}
}

func mapChanges(path string, limit *int64) (changes []change) {
	keys, values := textsFor(path), textsFor(path+"{}")
	put := func(v reflect.Value, key, value string) {
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		v.Interface().(map[string]string)[key] = value
	}
	// first returns an entry that works, if the map has one.
	first := func(v reflect.Value) (key, value string) {
		m := v.Interface().(map[string]string)
		if len(m) == 0 {
			return keys[1], "1"
		}
		key = slices.Min(slices.Collect(maps.Keys(m)))
		return key, m[key]
	}
	for _, key := range keys {
		changes = append(changes, func(v reflect.Value) { _, value := first(v); put(v, key, value) })
	}
	for _, value := range values {
		changes = append(changes, func(v reflect.Value) { key, _ := first(v); put(v, key, value) })
	}
	for _, size := range sizesAround(limit) {
		changes = append(changes, func(v reflect.Value) {
			for i := 0; v.Len() < size; i++ {
				put(v, fmt.Sprint("key", i), "a")
			}
		})
	}
	return changes
}

func listChanges(limit *int64) []change {
	changes := []change{
		func(v reflect.Value) { v.Set(reflect.MakeSlice(v.Type(), 0, 0)) },
		func(v reflect.Value) { v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem()))) },
		func(v reflect.Value) { v.SetLen(min(v.Len(), 1)) },
		func(v reflect.Value) { v.Set(v.Slice(min(v.Len(), 1), v.Len())) },
		func(v reflect.Value) { v.Set(reflect.AppendSlice(v, v.Slice(0, min(v.Len(), 1)))) },
	}
	for _, size := range sizesAround(limit) {
		changes = append(changes, func(v reflect.Value) {
			for v.Len() > 0 && v.Len() < size {
				v.Set(reflect.Append(v, another(v.Index(0), v.Len())))
			}
		})
	}
	return changes
}

// another returns a list's nth element: a copy of the first, made distinct where it must be.
func another(first reflect.Value, n int) reflect.Value {
	switch element := first.Interface().(type) {
	case manifest.Requirement:
		return reflect.ValueOf(manifest.Requirement{Key: fmt.Sprint("example.org/key", n), Operator: manifest.In, Values: []string{"a"}})
	case manifest.BlockDeviceMapping:
		element.DeviceName = fmt.Sprint("/dev/sd", n)
		return reflect.ValueOf(element)
	case manifest.NetworkInterface:
		element.DeviceIndex = new(float64(n))
		return reflect.ValueOf(element)
	default:
		return first
	}
}
