package set

import (
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// Entry is one object, with all that its way in knows about it.
type Entry struct {
	Model manifest.Object
	// Locate finds where the user wrote a part of the model.
	Locate func(field.Path) field.Position
	// Problems are those found so far. Check reports them with its own.
	Problems field.Problems
	// Implied are the values that the way in wrote out although the user left them unset.
	Implied migrate.Implied
	// Adopted is true if the object is already in the cluster, where any difference could replace its nodes.
	Adopted bool
	// ClassIsElsewhere is true for a pool whose class is managed outside the set.
	ClassIsElsewhere bool
	// Base is the class that this one is a variant of, or nil.
	Base *Entry

	// ignored and imported know the values that the way in could not read, and has reported already.
	ignored  []field.Path
	imported migrate.Imported
	// filled has the origin of each value that came from the defaults.
	filled field.Origins
	// isMadeSafe is true for an entry that gets the safe defaults, and added has the notes about them.
	isMadeSafe bool
	added      field.Problems
	// merged is all that MergeSpec was given.
	merged map[string]any
	// replaced are the fields of the spec that MergeSpec has replaced whole.
	replaced []field.Path
	settled  *settled
	variants []*Entry
}

// FromImport makes an entry of an object that was read from YAML.
func FromImport(imported migrate.Imported) *Entry {
	return &Entry{Model: imported.Object, Locate: imported.Origins.Locate, Problems: imported.Problems, Implied: imported.Implied, imported: imported}
}

// Kind is the object's kind in Kubernetes.
func (e *Entry) Kind() manifest.Kind { return e.Model.Kind() }

// Name is the object's name in Kubernetes.
func (e *Entry) Name() string { return e.Model.Meta().Name }

// FullName tells the object from the others of its kind.
func (e *Entry) FullName() string { return manifest.FullName(e.Model) }

// ClassSpec is the spec of an entry that is an EC2NodeClass.
func (e *Entry) ClassSpec() *manifest.EC2NodeClassSpec { return &e.Model.(*manifest.EC2NodeClass).Spec }

// Ignore keeps the checks silent about a value whose mistake is reported already.
func (e *Entry) Ignore(at field.Path) { e.ignored = append(e.ignored, at) }

// Report adds those problems that are not the result of a mistake that is reported already.
func (e *Entry) Report(found field.Problems) { e.Problems = append(e.Problems, e.news(found)...) }

func (e *Entry) news(found field.Problems) field.Problems {
	return e.imported.Unexplained(found.Outside(e.ignored...))
}

// MergeSpec lays plain values over the rendered spec. It returns the entries that change: this one and its variants.
func (e *Entry) MergeSpec(fields map[string]any) []*Entry {
	changed := append([]*Entry{e}, e.variants...)
	for _, each := range changed {
		each.merged, each.settled = values.Merge(each.merged, fields), nil
		for name, value := range fields {
			if _, merges := value.(map[string]any); !merges {
				each.replaced = append(each.replaced, field.Path("spec").Child(name))
			}
		}
	}
	return changed
}

// IsMerged reports whether MergeSpec was called.
func (e *Entry) IsMerged() bool { return e.merged != nil }

// Document is the object as kubectl gets it. It fails only on a number that is not finite, which Check reports.
func (e *Entry) Document() (map[string]any, error) {
	if e.settled != nil {
		return values.Merge(e.settled.document, nil), nil
	}
	document, err := e.unmergedDocument()
	if err != nil || e.merged == nil {
		return document, err
	}
	return values.Merge(document, map[string]any{"spec": e.merged}), nil
}

func (e *Entry) unmergedDocument() (map[string]any, error) {
	document, err := manifest.Render(e.Model)
	if further := e.imported.FurtherKubelet; err == nil && further != nil {
		document = values.Merge(document, map[string]any{"spec": map[string]any{"kubelet": further}})
	}
	return document, err
}

// checkAdoptedEmpties warns of empty lists and maps. Rendering leaves them out, although Karpenter's hash tells them
// from none, because to add them would replace the nodes of the stacks that are deployed already.
func (e *Entry) checkAdoptedEmpties() (problems field.Problems) {
	if !e.Adopted {
		return nil
	}
	for _, path := range manifest.UnrenderedEmpties(e.Model) {
		if values.Get(e.merged, strings.Split(path, ".")...) == nil {
			problems.Warnf(rule.Adopt, field.Path("spec."+path), "this is empty, so it is left out; if the running object has it, "+
				"Karpenter takes that for a change and replaces the nodes. To keep it, give it to MergeSpec")
		}
	}
	return problems
}
