package set

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Defaults are a company's values for what pools and classes leave unset. Each may be nil.
type Defaults struct{ Pool, Class, AutoModeClass *Entry }

// fill gives an entry the defaults for its kind. What its way in only implied counts as unset.
func (d Defaults) fill(e *Entry) {
	switch model := e.Model.(type) {
	case *manifest.NodePool:
		if d.Pool != nil {
			fillPool(filling{e, d.Pool}, model, *d.Pool.Model.(*manifest.NodePool))
		}
	case *manifest.EC2NodeClass:
		if d.Class != nil {
			fillClass(filling{e, d.Class}, model, *d.Class.Model.(*manifest.EC2NodeClass))
		}
	case *manifest.NodeClass:
		if d.AutoModeClass != nil {
			fillAutoModeClass(filling{e, d.AutoModeClass}, model, *d.AutoModeClass.Model.(*manifest.NodeClass))
		}
		if d.Class != nil {
			f := filling{e, d.Class}
			f.fill("metadata", &model.Metadata, *d.Class.Model.Meta())
			f.fill(tagsPath, &model.Spec.Tags, d.Class.ClassSpec().Tags)
		}
	}
}

// filling fills one entry from the defaults.
type filling struct{ entry, defaults *Entry }

// fill takes a pointer to a part of the entry's model, and the same part of the defaults.
func (f filling) fill(at field.Path, own, fallback any) {
	f.fillValue(at, reflect.ValueOf(own).Elem(), reflect.ValueOf(fallback))
}

// fillValue merges structs field by field and maps key by key. A list is one value.
func (f filling) fillValue(at field.Path, own, fallback reflect.Value) {
	switch {
	case fallback.IsZero():
	case own.Kind() == reflect.Struct:
		for member, value := range own.Fields() {
			name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			f.fillValue(at.Child(name), value, fallback.FieldByIndex(member.Index))
		}
	case own.Kind() == reflect.Pointer && own.Type().Elem().Kind() == reflect.Struct:
		if own.IsNil() {
			own.Set(reflect.New(own.Type().Elem()))
		}
		f.fillValue(at, own.Elem(), fallback.Elem())
	case own.Kind() == reflect.Map:
		merged := map[string]string{}
		maps.Copy(merged, own.Interface().(map[string]string))
		for key, value := range fallback.Interface().(map[string]string) {
			if _, given := merged[key]; !given {
				merged[key] = value
				f.note(at.Key(key), at.Key(key))
			}
		}
		if len(merged) > 0 {
			own.Set(reflect.ValueOf(merged))
		}
	case own.IsZero() || (f.entry.implies(at) && !f.defaults.implies(at)):
		own.Set(deepCopy(fallback))
		f.note(at, at)
	}
}

// note records that a value came from the defaults, where it has the second path.
func (f filling) note(at, from field.Path) { f.entry.noteFilled(at, f.defaults.Locate(from)) }

func (e *Entry) noteFilled(at field.Path, origin field.Position) {
	if e.filled == nil {
		e.filled = field.Origins{}
	}
	e.filled[at] = origin
}

func (e *Entry) implies(at field.Path) bool { return slices.Contains(e.Implied, at) }

// locate names the default for a value that came from one.
func (e *Entry) locate(at field.Path) field.Position {
	if origin, _ := e.filled.Nearest(at); origin.Field != "" {
		return origin
	}
	return e.Locate(at)
}

// deepCopy keeps later changes to one entry from reaching the defaults, and so the other entries.
func deepCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	switch {
	case v.IsZero():
	case v.Kind() == reflect.Pointer:
		copied.Set(deepCopy(v.Elem()).Addr())
	case v.Kind() == reflect.Slice:
		copied.Set(reflect.MakeSlice(v.Type(), 0, v.Len()))
		for _, element := range v.Seq2() {
			copied.Set(reflect.Append(copied, deepCopy(element)))
		}
	case v.Kind() == reflect.Struct:
		for member, value := range v.Fields() {
			copied.FieldByIndex(member.Index).Set(deepCopy(value))
		}
	case v.Kind() == reflect.Map:
		copied.Set(reflect.ValueOf(maps.Clone(v.Interface().(map[string]string))))
	default:
		copied.Set(v)
	}
	return copied
}

// checkAdoptedDefaults warns, because an object that is already in the cluster may not have the defaults yet.
func (e *Entry) checkAdoptedDefaults() (problems field.Problems) {
	if !e.Adopted || len(e.filled) == 0 {
		return nil
	}
	var paths []string
	for _, at := range slices.Sorted(maps.Keys(e.filled)) {
		paths = append(paths, string(at))
	}
	problems.Warnf(rule.Adopt, "", "this adopted object gets %s from the Standards; if the running object lacks them, "+
		"its nodes may be replaced, so compare the two with \"cdkkarpenter diff\"", strings.Join(paths, ", "))
	return problems
}
