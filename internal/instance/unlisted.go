package instance

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// lineup is what the table's names say about the types that it does not describe, or that are yet to come.
type lineup struct {
	names, families []string
	undescribed     []Undescribed
	categories      map[string]*category
	// newest is the latest generation of any category.
	newest int
}

type category struct {
	newest          int
	hasGPUs         bool
	hasAccelerators bool
	// leastMiB and mostMiB are the range of memory for each vCPU.
	leastMiB, mostMiB int
}

// Undescribed is a type that Karpenter's lists name and the table does not describe, with what its name suggests.
type Undescribed struct {
	// Spec has the name, and the architecture and vCPUs where the name tells.
	Spec
	// LeastMiB and MostMiB bound its memory, by that of its category's other types. Both are 0 if nothing does.
	LeastMiB, MostMiB              int
	MayHaveGPU, MayHaveAccelerator bool
}

// newLineup returns a function that works the lineup out once, since most syntheses never ask.
func newLineup(t *Table) func() *lineup {
	return sync.OnceValue(func() *lineup {
		l := &lineup{names: t.Names(), categories: map[string]*category{}}
		for _, name := range l.names {
			family, _, _ := strings.Cut(name, ".")
			l.families = append(l.families, family)
			l.add(&Spec{Name: name})
		}
		l.families = slices.Compact(slices.Sorted(slices.Values(l.families)))
		for _, spec := range t.Specs {
			l.add(spec)
		}
		for _, name := range l.names {
			if t.Find(name) == nil {
				l.undescribed = append(l.undescribed, l.guess(name))
			}
		}
		return l
	})
}

func (l *lineup) add(spec *Spec) {
	c := l.categories[spec.Category()]
	if c == nil {
		c = &category{}
		l.categories[spec.Category()] = c
	}
	c.newest, l.newest = max(c.newest, spec.Generation()), max(l.newest, spec.Generation())
	c.hasGPUs, c.hasAccelerators = c.hasGPUs || spec.GPU.Name != "", c.hasAccelerators || spec.Accelerator.Name != ""
	if spec.VCPUs > 0 {
		each := spec.MemoryMiB / spec.VCPUs
		if c.mostMiB = max(c.mostMiB, each); c.leastMiB == 0 || each < c.leastMiB {
			c.leastMiB = each
		}
	}
}

func (l *lineup) guess(name string) Undescribed {
	parsed, _ := Parse(name)
	u := Undescribed{Spec: Spec{Name: name, Arch: parsed.Arch(), VCPUs: vCPUsOfSize(parsed.Size)}}
	c := l.categories[u.Category()]
	// A new family may go a little beyond its category's range.
	u.LeastMiB, u.MostMiB = u.VCPUs*c.leastMiB*3/4, u.VCPUs*c.mostMiB*5/4
	u.MayHaveGPU, u.MayHaveAccelerator = c.hasGPUs, c.hasAccelerators
	return u
}

// vCPUsOfSize returns the vCPUs that a size has in every recent family, or 0.
func vCPUsOfSize(size string) int {
	multiple, _ := strconv.Atoi(strings.Trim(size, "abcdefghijklmnopqrstuvwxyz-"))
	return max(4*multiple, map[string]int{"medium": 1, "large": 2, "xlarge": 4}[size])
}

// Undescribed returns the real types that the table has no description of, in order. The caller must not change them.
func (t *Table) Undescribed() []Undescribed { return t.lineup().undescribed }

// IsRealFamily reports whether the family has a type that IsReal.
func (t *Table) IsRealFamily(family string) bool {
	_, found := slices.BinarySearch(t.lineup().families, family)
	return found
}

// OpenGenerations returns the generations in which a category may have gained types since the table was written.
func (t *Table) OpenGenerations(category string) (first, last int) {
	l := t.lineup()
	first, last = l.newest-1, l.newest+3
	switch c := l.categories[category]; {
	case c == nil:
	case c.hasGPUs || c.hasAccelerators || category == "u": // These count their generations apart from the rest.
		first = c.newest - 1
	default:
		first = min(first, c.newest+1)
	}
	return first, last
}
