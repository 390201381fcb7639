package main

import (
	"slices"
	"time"

	"github.com/cdkkarpenter/cdkkarpenter/internal/drift"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hazard"
)

type diffAnswer struct {
	Pools     []poolChangeJSON `json:"pools"`
	Pods      []evictionJSON   `json:"pods"`
	Workloads []drift.Move     `json:"workloads"`
	Cost      *drift.Cost      `json:"hourlyCost,omitempty"`
	Hazards   []hazardJSON     `json:"hazards"`
	Notes     []string         `json:"notes"`
	Missing   []string         `json:"missing"`
	Affected  int              `json:"affectedPools"`
	At        time.Time        `json:"at,omitzero"`

	report drift.Report
	failOn []string
}

type poolChangeJSON struct {
	Cluster string      `json:"cluster,omitempty"`
	Name    string      `json:"name"`
	IsNew   bool        `json:"new,omitempty"`
	Nodes   drift.Nodes `json:"nodes"`
	Causes  []string    `json:"causes"`
	Pace    string      `json:"pace,omitempty"`
	Claims  []claimJSON `json:"claims"`
	wavesJSON
	Gained []string `json:"gains,omitempty"`
	Lost   []string `json:"loses,omitempty"`
}

type hazardJSON struct {
	Cluster string      `json:"cluster,omitempty"`
	Kind    hazard.Kind `json:"kind"`
	Message string      `json:"message"`
	Pools   []string    `json:"pools,omitempty"`
}

func newDiffAnswer(report drift.Report, failOn []string) diffAnswer {
	a := diffAnswer{
		Pods: evictionsAsJSON(report.Evictions), Workloads: report.Moves, Cost: report.Cost, Notes: report.Notes, Missing: report.Missing,
		Affected: report.Affected(), At: report.At, report: report, failOn: failOn,
	}
	for _, pool := range report.Pools {
		change := poolChangeJSON{
			Cluster: a.ifSeveral(pool.Cluster), Name: pool.Name, IsNew: pool.IsNew, Nodes: pool.Nodes, Pace: pool.Pace,
			Claims: claimsAsJSON(pool.Claims), wavesJSON: wavesOf(pool), Gained: pool.Gained, Lost: pool.Lost,
		}
		for _, cause := range pool.Causes {
			change.Causes = append(change.Causes, cause.String())
		}
		a.Pools = append(a.Pools, change)
	}
	for _, h := range report.Hazards {
		a.Hazards = append(a.Hazards, hazardJSON{a.harmedBy(h), h.Kind, h.String(), h.Pools})
	}
	return a
}

// ifSeveral returns a cluster's name where the report has pools of several, and otherwise "".
func (a diffAnswer) ifSeveral(cluster string) string {
	if pools := a.report.Pools; len(pools) == 0 || pools[0].Cluster == pools[len(pools)-1].Cluster {
		return ""
	}
	return cluster
}

// harmedBy tells apart the hazards that read alike and harm the pools of different clusters.
func (a diffAnswer) harmedBy(h hazard.Hazard) (cluster string) {
	if len(h.Pools) == 0 {
		return ""
	}
	return a.ifSeveral(h.Cluster)
}

func (a diffAnswer) fails(isIncomplete bool) bool {
	counts := func(what string) bool { return slices.Contains(a.failOn, what) }
	return len(a.Hazards) > 0 && counts("hazard") || (isIncomplete || a.report.HasDoubtfulMove()) && counts("unknown") ||
		slices.ContainsFunc(a.Pools, func(p poolChangeJSON) bool { return counts(string(p.Nodes)) })
}
