package offering

import (
	"cmp"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/bitset"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// Running is the types that a pool's nodes may have, whatever its limits. It errs towards too many: where the class or
// a value is not known, every type counts that meets the rest, and so do types that are known only by name.
type Running struct {
	pool *Pool
	// suitable are the types of the class, and described those among them that the pool allows.
	suitable, described bitset.Set
	named               []*instance.Undescribed
}

// Running takes requirements that may name further types, which the table has not heard of.
func (p *Pool) Running(others manifest.Requirements) *Running {
	m := p.catalog
	r := &Running{pool: p, suitable: m.offered, described: m.offered.Clone()}
	if p.hardware != nil && p.Unknown == "" {
		r.suitable, r.described = p.hardware.suitable, p.Candidates.And(p.hardware.withImage)
	} else {
		r.pool = new(*p)
		r.pool.class = cmp.Or(p.class, &class{})
		for _, v := range p.Selector.Values {
			if meeting := m.typesMeeting(v, p.dialect); meeting != nil {
				r.described.Keep(meeting)
			}
		}
	}
	r.named = slices.Concat(r.pool.undescribed(), r.unheardOf(slices.Concat(p.Object.Spec.Template.Spec.Requirements, others)))
	return r
}

// unheardOf makes up the types that requirements name, that the built-in table lacks, and that the pool may allow.
func (r *Running) unheardOf(requirements manifest.Requirements) (types []*instance.Undescribed) {
	p, table := r.pool, r.pool.catalog.Table
	var names []string
	for _, given := range requirements {
		for _, value := range given.Values {
			switch key := requirement.Canonical(given.Key); {
			case key == requirement.LabelInstanceType && !table.IsReal(value):
				names = append(names, value)
			case (key == requirement.LabelInstanceFamily || p.meaning(key) == requirement.LabelInstanceFamily) && !table.IsRealFamily(value):
				names = append(names, value+".large")
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		parsed, ok := instance.Parse(name)
		u := &instance.Undescribed{Spec: instance.Spec{Name: name, Arch: parsed.Arch()}}
		isRuledOut := func(v *Values) bool { meets, isKnown := r.meets(u, v); return isKnown && !meets }
		if ok && !p.catalog.isOwnList() && !slices.ContainsFunc(p.Selector.Values, isRuledOut) {
			types = append(types, u)
		}
	}
	return types
}

// meets reports whether a type that is known only by name meets a requirement, and whether that is known.
func (r *Running) meets(u *instance.Undescribed, v *Values) (meets, isKnown bool) {
	switch key := v.meanings[r.pool.dialect]; {
	case slices.Contains(nameLabels, key), key == requirement.LabelArch && u.Arch != "", key == requirement.LabelInstanceCPU && u.VCPUs > 0:
		return v.Takes(typeLabel(&u.Spec, key)), true
	case !v.isOfType[r.pool.dialect]:
		return true, false
	}
	// What holds for every type of the class, such as a hypervisor that it needs, holds for new ones too.
	return true, r.suitable.And(r.pool.catalog.typesMeeting(v, r.pool.dialect)).Len() == r.suitable.Len()
}

// Loss is what further requirements on one label do to the running types.
type Loss struct {
	// Lost are sure not to meet them, and InDoubt may not.
	Lost, InDoubt []string
}

// Under takes requirements on one label that follows from the type, as the AWS provider spells it.
func (r *Running) Under(requirements manifest.Requirements) (loss Loss) {
	m := r.pool.catalog
	requirements = slices.Clone(requirements)
	for i := range requirements {
		requirements[i].Key = r.pool.spelling(requirements[i].Key)
	}
	v := m.Select(requirements...).Values[0]
	lost := r.described.Clone()
	if meeting := m.typesMeeting(v, r.pool.dialect); meeting != nil {
		lost.Drop(meeting)
	}
	loss.Lost = m.names(lost)
	for _, u := range r.named {
		if meets, isKnown := r.meets(u, v); !isKnown {
			loss.InDoubt = append(loss.InDoubt, u.Name)
		} else if !meets {
			loss.Lost = append(loss.Lost, u.Name)
		}
	}
	return loss
}

// Len is the number of types.
func (r *Running) Len() int { return r.described.Len() + len(r.named) }

// TypesBeyond names, sorted, the types that the pool can launch and another cannot. Both must have the same table.
func (p *Pool) TypesBeyond(other *Pool) []string {
	own, _ := p.splitByLimits()
	others, _ := other.splitByLimits()
	own.Drop(others)
	return p.catalog.names(own)
}

// CanLaunch reports whether Types has any.
func (p *Pool) CanLaunch() bool {
	within, _ := p.splitByLimits()
	return !within.IsEmpty()
}

func (m *Catalog) names(types bitset.Set) (names []string) {
	for i := range types.All() {
		names = append(names, m.Table.Specs[i].Name)
	}
	slices.Sort(names)
	return names
}
