package drift

import (
	"cmp"
	"fmt"
	"math"

	"github.com/cdkkarpenter/cdkkarpenter/internal/edit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hazard"
	"github.com/cdkkarpenter/cdkkarpenter/internal/plan"
)

var losesPlace = hazard.Rule{
	Kind:    hazard.Capacity,
	Says:    "New pods of $1 have no place after this change: $2.",
	Advises: "Running pods go on until they are evicted or replaced. Before you deploy, $3.",
}

// Move is a workload whose new pods run elsewhere after the deploy, or nowhere. Its JSON is that of the command.
type Move struct {
	Cluster   string `json:"cluster,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// From and To name the pool that takes most of the replicas, or a place outside Karpenter. Each is "" if there is none.
	From             string `json:"from"`
	To               string `json:"to"`
	FromCapacityType string `json:"fromCapacityType,omitempty"`
	ToCapacityType   string `json:"toCapacityType,omitempty"`
	// Reason says why replicas lose their place, or why that is unknown. It is "" for a mere move.
	Reason    string `json:"reason,omitempty"`
	IsUnknown bool   `json:"unknown,omitempty"`
}

func (m Move) String() string { return m.Kind + " " + m.Namespace + "/" + m.Name }

// Cost is what the workloads' nodes cost an hour, if each side packed them anew.
type Cost struct {
	Before   plan.Cost `json:"before"`
	After    plan.Cost `json:"after"`
	Currency string    `json:"currency"`
	// Basis says in whole sentences what the costs rest on.
	Basis []string `json:"basis"`
}

// compareWorkloads plans each side from scratch, so that it shows where new pods go.
func (c *comparison) compareWorkloads() {
	before, after, areSame := c.workloadSides()
	if len(after.Documents)+len(after.Pods) == 0 || areSame && c.placesAlike() && !plan.ChangesHosts(before, after) {
		return
	}
	old := plan.Fit(before, plan.Options{FromScratch: true, Catalog: c.old})
	next := plan.Fit(after, plan.Options{FromScratch: true, Catalog: c.next})
	c.Problems = append(c.Problems, next.Problems.Only(field.Error)...)
	c.findMoves(old, next)
	if len(old.Problems.Only(field.Error)) == 0 {
		c.addCost(old, next)
	}
}

func (c *comparison) findMoves(old, next *plan.Report) {
	was := map[string]plan.Workload{}
	for _, w := range old.Workloads {
		was[w.String()] = w
	}
	var lost []plan.Workload
	var unjudged []string
	for _, is := range next.Workloads {
		from, existed := was[is.String()]
		move := Move{Cluster: c.Name, Kind: is.Kind, Namespace: is.Namespace, Name: is.Name}
		move.From, move.FromCapacityType = mainPlace(from)
		move.To, move.ToCapacityType = mainPlace(is)
		switch wasKnown := existed && from.Verdict != plan.Unknown; {
		case is.IsDaemon:
			continue
		case is.Verdict == plan.Unknown && !wasKnown:
			unjudged = append(unjudged, is.String())
			continue
		case is.Verdict == plan.Unknown:
			move.Reason, move.IsUnknown = is.Reason, true
		case is.Verdict == plan.Unfit && !existed:
			c.Notef("The new %s has no place for %d of its %d pods: %s.", is, is.Replicas-is.Placed, is.Replicas, is.Reason)
			continue
		case is.Verdict == plan.Unfit && (from.Verdict != plan.Unfit || is.Placed < min(from.Placed, is.Replicas)):
			move.Reason, lost = is.Reason, append(lost, is)
		case !wasKnown || is.Replicas == 0 || from.Replicas == 0 || move.From == move.To && move.FromCapacityType == move.ToCapacityType:
			continue
		}
		c.Moves = append(c.Moves, move)
	}
	c.reportLost(lost)
	if len(unjudged) > 0 {
		c.Notef(`Where the pods of %s run is not known; "cdkkarpenter fit" says why.`, edit.Listed(unjudged))
	}
}

// mainPlace is where most of a workload's replicas run.
func mainPlace(w plan.Workload) (name, capacityType string) {
	for _, place := range w.Places {
		if place.Pool == w.Pool {
			return cmp.Or(place.Pool, place.Outside), place.CapacityType
		}
	}
	return "", ""
}

// reportLost gives one hazard for each remedy, so that an edit which strands every workload still fits a page.
func (c *comparison) reportLost(lost []plan.Workload) {
	const most = 8
	var remedies []string
	byRemedy := map[string][]plan.Workload{}
	for _, w := range lost {
		remedy := cmp.Or(w.Remedy, "give them a pool")
		if byRemedy[remedy] == nil && len(remedies) == most {
			remedy = remedies[most-1]
		} else if byRemedy[remedy] == nil {
			remedies = append(remedies, remedy)
		}
		byRemedy[remedy] = append(byRemedy[remedy], w)
	}
	for _, remedy := range remedies {
		var names []string
		for _, w := range byRemedy[remedy] {
			names = append(names, fmt.Sprintf("%s (%d of %d)", w, w.Replicas-w.Placed, w.Replicas))
		}
		reason := byRemedy[remedy][0].Reason
		if len(names) > 1 {
			reason = "for the first, " + reason
		}
		c.Add(losesPlace, edit.Listed(names), reason, remedy)
	}
}

// addCost sums the clusters whose cost changes by a cent or more.
func (c *comparison) addCost(old, next *plan.Report) {
	from, to := old.HourlyCost, next.HourlyCost
	if math.Abs(from.Low-to.Low) < 0.005 && math.Abs(from.High-to.High) < 0.005 {
		return
	}
	if c.Cost == nil {
		c.Cost = &Cost{Currency: next.Currency, Basis: next.Prices}
	}
	c.Cost.Before, c.Cost.After = c.Cost.Before.Plus(from), c.Cost.After.Plus(to)
}
