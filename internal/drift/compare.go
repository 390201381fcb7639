package drift

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cdkkarpenter/cdkkarpenter/internal/edit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hazard"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/offering"
	"github.com/cdkkarpenter/cdkkarpenter/internal/snapshot"
)

// Options holds what the two sides do not say.
type Options struct {
	// At is the time at which live nodes are judged.
	// Default: the newest time in the dump.
	At time.Time
	// With has workloads for both sides, and may be a dump with live nodes. It may be nil.
	With *snapshot.Sources
}

// Compare says what deploying after does to a cluster, or to several, on which before runs.
func Compare(before, after *snapshot.Sources, options Options) (Report, error) {
	installed := installationsOf(before, after, cmp.Or(options.With, &snapshot.Sources{}))
	e, err := edit.Between(before, after)
	if err != nil {
		return Report{}, err
	}
	dumps, err := dumpsOf(e, options.With)
	if err != nil {
		return Report{}, err
	}
	report := Report{Report: hazard.Find(e, func(pair *edit.Pair) []*kube.NodeClaim { return dumps[pair].NodeClaims })}
	for _, pair := range e.Pairs {
		c := newComparison(pair, dumps[pair], installed, options, &report)
		if e.IsOneOfSeveral {
			c.Notef("The manifests were compared with the cluster %q alone, which has most of their objects.", c.Name)
		}
		c.compareObjects()
		if len(c.live.NodeClaims) > 0 {
			c.judgeNodes(c.newSimulator())
		} else if len(c.live.Nodes)+len(c.live.Pods) > 0 && lacksClaims(c.live.Snapshot) {
			c.Missing = append(c.Missing, "nodeclaims")
		}
		c.compareWorkloads()
		for _, pool := range c.pools {
			if after.IsIncomplete() || before.IsIncomplete() {
				pool.doubt()
			}
			report.Pools = append(report.Pools, *pool)
		}
	}
	for _, plane := range e.ControlPlanes() {
		report.compareBuiltInPools(plane.Name, plane.Was, plane.Is)
	}
	if !before.HasPools() && len(report.Pools) > 0 && len(report.Missing) == 0 {
		report.Notef("The old side has no NodePool, so every pool counts as new.")
	}
	slices.SortStableFunc(report.Pools, func(a, b Pool) int {
		return cmp.Or(strings.Compare(a.Cluster, b.Cluster), strings.Compare(a.Name, b.Name))
	})
	return report, nil
}

// comparison is the change to one cluster.
type comparison struct {
	*Report
	*edit.Pair
	live    dump
	options Options
	// old and next say what the pools launch before and after the deploy.
	old, next *offering.Catalog
	pools     []*Pool
	// classChanges has what compareClass has worked out.
	classChanges map[edit.Key][]Cause
}

func newComparison(pair *edit.Pair, live dump, installed installations, options Options, report *Report) *comparison {
	c := &comparison{Report: report, Pair: pair, live: live, options: options, classChanges: map[edit.Key][]Cause{}}
	c.old, c.next = c.catalogs(installed)
	return c
}

func (c *comparison) compareObjects() {
	for _, key := range c.Keys {
		if c.HasTemplates() && c.After.Documents[key] == nil && c.Deleted[key] == "" && len(c.Before.Holders[key]) > 0 {
			c.Notef("The %s leaves the templates, but stays on the cluster.", key)
		}
		if kept := c.Kept[key]; len(kept) > 0 {
			c.Notef("The %s keeps %s, although the app leaves that out: kubectl removes only what it has applied itself.", key, edit.Listed(kept))
		}
		if key.IsPool() {
			c.pools = append(c.pools, new(c.comparePool(key)))
		}
	}
	c.checkClassesWithoutPools()
	if c.Before.Templates == nil && c.After.Templates != nil && len(c.Deleted) > 0 {
		c.Notef("Each object that the templates lack counts as deleted, since the old side does not say which stack has it. " +
			"A deploy deletes only its own.")
	}
}

// doubt is for sources of which a part was not read. That part may edit the pool, or still have it.
func (p *Pool) doubt() {
	if p.Nodes == All {
		return
	}
	p.Nodes = Unknown
	p.Causes = append(p.Causes, Cause{Object: "NodePool " + p.Name, Nodes: Unknown, Detail: "may be reached by what was not read"})
	for i, claim := range p.Claims {
		if claim.Outcome == Stays || claim.Outcome == Drained {
			p.Claims[i] = claim.with(Unsure, "what was not read may change its fate")
		}
	}
}
