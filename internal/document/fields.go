package document

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

type fieldsByName = map[string]reflect.StructField

// knownFields holds the fieldsByName of each struct type, which a long list would otherwise work out for each item.
var knownFields sync.Map

// fieldsOf returns a struct's fields, and those that it embeds, by their json names.
func fieldsOf(t reflect.Type) fieldsByName {
	if fields, ok := knownFields.Load(t); ok {
		return fields.(fieldsByName)
	}
	fields := fieldsByName{}
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			fields[name] = f
		}
	}
	knownFields.Store(t, fields)
	return fields
}

// Places returns the paths at which a T, found at the given path, has a field of that name.
func Places[T any](at field.Path, name string) []string {
	return places(reflect.TypeFor[T](), at, name)
}

func places(t reflect.Type, at field.Path, name string) []string {
	switch t.Kind() {
	case reflect.Pointer:
		return places(t.Elem(), at, name)
	case reflect.Slice:
		return places(t.Elem(), at+"[]", name)
	case reflect.Struct:
		var found []string
		fields := fieldsOf(t)
		for _, child := range slices.Sorted(maps.Keys(fields)) {
			if child == name {
				found = append(found, string(at.Child(child)))
			}
			found = append(found, places(fields[child].Type, at.Child(child), name)...)
		}
		return found
	default:
		return nil
	}
}
