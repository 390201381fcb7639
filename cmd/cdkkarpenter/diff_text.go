package main

import (
	"fmt"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/drift"
)

var verdicts = map[drift.Nodes]verdict{
	drift.None:    {good, "keeps its nodes"},
	drift.Some:    {risky, "replaces some nodes"},
	drift.Unknown: {risky, "unknown until deploy"},
	drift.All:     {bad, "replaces all nodes"},
	drift.Deleted: {bad, "deleted with its nodes"},
}

func (a diffAnswer) print(p page) {
	var claims []drift.Claim
	for _, pool := range a.report.Pools {
		a.printPool(p, pool)
		claims = append(claims, pool.Claims...)
	}
	printEvictions(p, a.report.Evictions)
	printMoves(p, a.Workloads)
	if c := a.Cost; c != nil {
		p.item("", neutral, "Cost", fmt.Sprintf("%s %s an hour, where it was %s, with each side's workloads packed anew",
			c.Currency, spellRange(c.After, money), spellRange(c.Before, money)))
		for _, basis := range c.Basis {
			p.detail(basis)
		}
	}
	for _, h := range a.report.Hazards {
		p.item(a.harmedBy(h), bad, "Hazard", h.Message())
		p.detail(h.Remedy())
	}
	printNotes(p, a.Notes, a.Missing)
	summary := fmt.Sprintf("Nodes are affected in %d of %s. %s.", a.Affected, count(len(a.Pools), "pool"), count(len(a.Hazards), "hazard"))
	if len(claims) > 0 {
		summary += fmt.Sprintf(" Of %s at %s: %s.", count(len(claims), "node"), drift.Stamp(a.At), tally(claims).words)
	}
	p.paragraph(summary)
}

func (a diffAnswer) printPool(p page, pool drift.Pool) {
	v := verdicts[pool.Nodes]
	switch own := tally(pool.Claims); {
	case own.tone != good:
		v = own
	case pool.IsNew:
		v.words = "new"
	case pool.Nodes == drift.None && len(pool.Gained)+len(pool.Lost) == 0:
		return
	}
	p.item(subject("NodePool "+pool.Name, a.ifSeveral(pool.Cluster)), v.tone, v.words, pool.Pace)
	printClaims(p, pool, drift.Stays)
	for _, cause := range pool.Causes {
		p.detail(cause.String())
	}
	printTypes(p, "Gains", pool.Gained)
	printTypes(p, "Loses", pool.Lost)
}

func printTypes(p page, verb string, names []string) {
	if len(names) > 0 {
		p.detail(verb + " " + count(len(names), "instance type") + ": " + someOf(names, 6))
	}
}

// printMoves leaves the workloads that lose their place to the hazards.
func printMoves(p page, moves []drift.Move) {
	where := func(pool, capacityType string) string {
		return withDetail(pool, strings.Replace(capacityType, "spot", "Spot", 1))
	}
	var all groups
	for _, m := range moves {
		name := m.String()
		switch {
		case m.IsUnknown:
			all.add("where new pods will run is not known", name, m.Reason)
		case m.Reason != "":
		case m.From == "":
			all.add("new pods get a place in "+where(m.To, m.ToCapacityType), name, "")
		default:
			all.add("new pods move from "+where(m.From, m.FromCapacityType)+" to "+where(m.To, m.ToCapacityType), name, "")
		}
	}
	all.printItems(p, "workload", risky)
}
