package offering

import (
	"maps"
	"math"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/bitset"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// Type is an instance type as one pool launches it.
type Type struct {
	*instance.Spec
	pool  *Pool
	index int
}

// Types returns what the pool can launch, by RankedPrice and then by name. Those without a price come last.
func (p *Pool) Types() []Type {
	within, _ := p.splitByLimits()
	return p.List(within)
}

// OverLimit returns the types that only the pool's limits rule out. A node of such a type does not drift.
func (p *Pool) OverLimit() []Type {
	_, over := p.splitByLimits()
	return p.List(over)
}

func (p *Pool) splitByLimits() (within, over bitset.Set) {
	if p.Candidates.IsEmpty() || p.UnmetMinValues(p.Candidates) != "" {
		return nil, nil
	}
	over = p.Candidates.And(p.hardware.withImage)
	within = over.Clone()
	p.KeepWithinLimits(within, nil)
	over.Drop(within)
	return within, over
}

// List returns some of the pool's candidates, in the order of Types.
func (p *Pool) List(types bitset.Set) []Type {
	if types.IsEmpty() {
		return nil
	}
	list := make([]Type, 0, types.Len())
	for _, i := range p.listing().order {
		if types.Has(i) {
			list = append(list, p.typeAt(i))
		}
	}
	return list
}

// listing ranks each type by one price: that of on-demand capacity, unless the pool allows none.
func (p *Pool) listing() *ranking {
	if p.ranked == nil {
		preferred := slices.Concat(capacityTypes(p.sold, -1), []string{""})[0]
		p.ranked = p.rank(ofCapacityType(p.sold, preferred))
	}
	return p.ranked
}

// Type returns a type of the table as the pool's class makes it, whether or not the pool allows it.
func (p *Pool) Type(name string) (Type, bool) {
	if p.hardware == nil || p.catalog.Table.Index(name) < 0 {
		return Type{}, false
	}
	return p.typeAt(p.catalog.Table.Index(name)), true
}

func (p *Pool) typeAt(index int) Type { return Type{p.catalog.Table.Specs[index], p, index} }

// Zones returns those of the class's subnets, or nil if they are not known.
func (p *Pool) Zones() []string {
	if p.class == nil {
		return nil
	}
	return p.class.zones
}

// Subnets returns those of the account's subnets that the class selects.
func (p *Pool) Subnets() []Subnet {
	if p.class == nil {
		return nil
	}
	return p.class.subnets
}

// HasFixedVolume reports whether every type gives pods the same storage, that of the class's volume.
func (p *Pool) HasFixedVolume() bool { return !p.class.usesInstanceDisks && p.dialect != autoMode }

// ExtendedResources names, in order, the resources that only some types may have.
func (p *Pool) ExtendedResources() []string {
	names := slices.Sorted(maps.Keys(p.hardware.allocatable))
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(basicResources, name) })
}

// Index is the type's number in a set of types.
func (t Type) Index() int { return t.index }

// Allocatable is what the node leaves of a resource for pods, DaemonSets included.
func (t Type) Allocatable(resource string) kube.Quantity {
	return t.pool.Allocatable(resource).of[t.index]
}

// Capacity is what the node counts against a limit.
func (t Type) Capacity(resource string) kube.Quantity { return t.pool.Capacity(resource).of[t.index] }

// Extended returns the resources that not every node has, such as "nvidia.com/gpu".
func (t Type) Extended() map[string]int64 {
	extended := map[string]int64{}
	for resource, amounts := range t.pool.hardware.allocatable {
		if amount := amounts.of[t.index]; amount > 0 && !slices.Contains(basicResources, resource) {
			extended[resource] = amount.Value()
		}
	}
	return extended
}

// CapacityTypes are those that both the type and the pool allow.
func (t Type) CapacityTypes() []string { return capacityTypes(t.pool.sold, t.index) }

// OnDemandPrice is the account's price for an hour, or else the list price in us-east-1. It is 0 if there is none.
func (t Type) OnDemandPrice() float64 { return t.pool.catalog.Account.onDemandPrice(t.Spec) }

// RankedPrice is the price after overlays, which is what Karpenter compares. It is that of on-demand capacity, unless
// the pool allows none.
func (t Type) RankedPrice() float64 {
	if rank := t.pool.listing().ranks[t.index]; !math.IsInf(rank, 1) {
		return rank
	}
	return t.OnDemandPrice()
}

// Labels returns those of a node, but for the ones that are chosen at launch, such as its zone.
func (t Type) Labels() map[string]string {
	p, labels := t.pool, map[string]string{}
	maps.Copy(labels, p.ownLabels())
	delete(labels, requirement.LabelNodeClass)
	for key, value := range p.Object.Spec.Template.Metadata.Labels {
		labels[key] = only(!Unresolved(value), value)
	}
	set := func(key, value string) {
		if p.dialect != autoMode || requirement.AutoModeLacks(key) == "" {
			labels[p.spelling(key)] = value
		}
	}
	for key, label := range typeLabels {
		set(key, label(t.Spec))
	}
	for _, key := range []string{requirement.LabelOS, requirement.LabelWindowsBuild, requirement.LabelRegion} {
		if values := p.classLabel(key); values != nil {
			set(key, values[0])
		}
	}
	maps.DeleteFunc(labels, func(_, value string) bool { return value == absent })
	return labels
}

// Offering is one way to buy a type.
type Offering struct {
	Type         Type
	CapacityType string
	// Reservation is set for reserved capacity.
	Reservation *Reservation
	// Price is what an hour costs, whatever overlays say. It is 0 if there is none, and on-demand's for a reservation.
	Price float64
	// IsEstimate is true for Spot at the on-demand price, for want of Spot prices. The price is then an upper bound.
	IsEstimate bool

	outlet *outlet
}

// Labels returns all that is known of the labels of a node that is bought in this way.
func (o Offering) Labels() map[string]string {
	labels := o.Type.Labels()
	for _, key := range outletLabels {
		if value := o.outlet.label(key); value != absent && value != anyValue {
			labels[o.Type.pool.spelling(key)] = value
		}
	}
	return labels
}

func (p *Pool) offering(o *outlet, index int) Offering {
	return Offering{p.typeAt(index), o.capacityType, o.reservation, o.prices[index], o.isEstimate, o}
}
