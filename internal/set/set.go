// Package set holds the Karpenter objects of one cluster, whichever way they came in. It fills in their defaults,
// merges fields into them, checks them and renders them.
package set

import (
	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// Set is the objects of one cluster. Its zero value is empty.
type Set struct {
	// Entries are in the order in which they were added. One that repeats a name is among them, for Check to report.
	Entries []*Entry
	// BuiltIn is what is known of the built-in pools of EKS Auto Mode.
	BuiltIn validate.BuiltIn
	// Defaults fill each entry as it is added.
	Defaults Defaults
	// Rules are the company's own. Each gets a copy of the rendered object.
	Rules []func(e *Entry, document map[string]any) field.Problems
	Surroundings

	byName  map[key]*Entry
	waiting []waitingVariant
}

type key struct {
	kind manifest.Kind
	name string
}

// Add takes an entry in, fills in the defaults, and translates the labels that it has from other providers.
func (s *Set) Add(e *Entry) {
	s.Defaults.fill(e)
	e.Report(migrate.Labels(e.Model))
	s.Entries = append(s.Entries, e)
	if s.byName == nil {
		s.byName = map[key]*Entry{}
	}
	if s.Find(e.Kind(), e.FullName()) == nil {
		s.byName[key{e.Kind(), e.FullName()}] = e
	}
}

// Find returns the first entry of that kind and name, or nil.
func (s *Set) Find(kind manifest.Kind, name string) *Entry { return s.byName[key{kind, name}] }

// ClassOf returns a pool's class. It is nil for any other entry, and for a class that is not in the set.
func (s *Set) ClassOf(e *Entry) *Entry {
	if pool, ok := e.Model.(*manifest.NodePool); ok {
		return s.Find(pool.ClassKind(), pool.Spec.Template.Spec.NodeClassRef.Name)
	}
	return nil
}

// Gates lists the controller's feature gates that the objects need. It may repeat one.
func (s *Set) Gates() (gates []string) {
	for _, e := range s.Entries {
		gates = append(gates, chart.Gates(e.Model)...)
	}
	return gates
}

// ClassRefPath is where a pool names its class.
const ClassRefPath field.Path = "spec.template.spec.nodeClassRef"
