package drift

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/edit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// budgets are those of a pool that cover one reason for disruption.
type budgets []manifest.Budget

const unlimited = math.MaxInt32

// budgetsOf takes a reason such as "Drifted", and applies the CRD's defaults.
func budgetsOf(pool map[string]any, reason string) (all budgets) {
	if values.Get(pool, "spec", "disruption", "budgets") == nil {
		return budgets{{Nodes: manifest.DefaultBudgetNodes}}
	}
	for _, b := range values.MapsAt(pool, "spec", "disruption", "budgets") {
		if b["reasons"] == nil || slices.Contains(cfn.Texts(b["reasons"]), reason) {
			all = append(all, manifest.Budget{
				Nodes:    fmt.Sprint(cmp.Or[any](b["nodes"], manifest.DefaultBudgetNodes)),
				Schedule: values.TextAt(b, "schedule"),
				Duration: values.TextAt(b, "duration"),
			})
		}
	}
	return all
}

// areDeferred reports whether only the deploy can tell what the budgets allow.
func areDeferred(pool map[string]any) bool {
	return edit.IsDeferred(edit.JSONText(values.Get(pool, "spec", "disruption")))
}

// allowed returns how many of a pool's nodes may be disrupted at a time. As in Karpenter, a broken budget allows none.
func (bs budgets) allowed(total int, at time.Time) int {
	most := unlimited
	for _, b := range bs {
		if _, isActive := activeUntil(b, at); isActive {
			n, _ := scaled(b.Nodes, total)
			most = min(most, n)
		}
	}
	return most
}

// opening returns the first time from which the budgets allow more than a number of nodes. It looks a year ahead.
func (bs budgets) opening(total, taken int, from time.Time) (time.Time, bool) {
	// A schedule that fires every minute moves the search on by only that much.
	const mostSteps = 20_000
	at := from
	for range mostSteps {
		next := at
		for _, b := range bs {
			end, isActive := activeUntil(b, at)
			if n, _ := scaled(b.Nodes, total); !isActive || n > taken {
				continue
			}
			if end.IsZero() || end.After(from.AddDate(1, 0, 0)) {
				return time.Time{}, false
			}
			if end.After(next) {
				next = end
			}
		}
		if next.Equal(at) {
			return at, true
		}
		at = next
	}
	return time.Time{}, false
}

// activeUntil returns a time until which the budget applies at least. That is zero if it always does.
func activeUntil(b manifest.Budget, at time.Time) (end time.Time, isActive bool) {
	schedule, scheduleErr := cron.ParseStandard("TZ=UTC " + b.Schedule)
	length, lengthErr := time.ParseDuration(b.Duration)
	if scheduleErr != nil || lengthErr != nil {
		return time.Time{}, true
	}
	start := schedule.Next(at.UTC().Add(-length))
	if start.IsZero() { // Karpenter treats a schedule that never fires as always active.
		return time.Time{}, true
	}
	return start.Add(length), !start.After(at)
}
