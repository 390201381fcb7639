package validate

import (
	"math/big"
	"time"

	"github.com/robfig/cron/v3"
)

const minutesPerWeek = 7 * 24 * 60

// A set of minutes is a number with one bit for each minute of the week, counted from Sunday 00:00 UTC.
var (
	noMinutes = new(big.Int)
	wholeWeek = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), minutesPerWeek), big.NewInt(1))
)

// window says when a budget applies. The two sets differ only for a schedule that does not repeat each week.
type window struct {
	// always has the minutes at which it applies in every week, and sometimes those at which it applies in any week.
	always, sometimes *big.Int
}

var (
	standing      = window{wholeWeek, wholeWeek}
	unknownWindow = window{noMinutes, wholeWeek}
)

// weeklyWindow returns the window that opens on a schedule and stays open for a duration.
func weeklyWindow(schedule *cron.SpecSchedule, duration time.Duration) window {
	const everyMonth, everyMinute, star = 0x1FFE, 1<<60 - 1, 1 << 63 // The cron package sets the top bit for "*".
	if schedule.Month&everyMonth != everyMonth || schedule.Dom&star == 0 {
		return unknownWindow
	}
	open, minutes, shifted := new(big.Int), new(big.Int).SetUint64(schedule.Minute&everyMinute), new(big.Int)
	for hour := range uint(7 * 24) {
		if schedule.Dow>>(hour/24)&1 == 1 && schedule.Hour>>(hour%24)&1 == 1 {
			open.Or(open, shifted.Lsh(minutes, hour*60))
		}
	}
	// Each start is now open for one minute. Each step doubles that, until it is as long as the duration.
	length := uint(min(duration/time.Minute, minutesPerWeek))
	for width := uint(1); width < length; width *= 2 {
		open.Or(open, shifted.Lsh(open, min(width, length-width)))
	}
	// What runs past Saturday night belongs to the start of the week.
	open.Or(open, shifted.Rsh(open, minutesPerWeek)).And(open, wholeWeek)
	return window{open, open}
}

// covers reports whether at least one of the budgets applies at each of the minutes.
func covers(budgets []timedBudget, minutes *big.Int) bool {
	left := new(big.Int).Set(minutes)
	for _, b := range budgets {
		left.AndNot(left, b.always)
	}
	return left.Sign() == 0
}
