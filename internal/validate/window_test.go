package validate

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/stretchr/testify/require"
)

// Karpenter takes a budget as active if its schedule fires between one duration ago and now.
func TestWindowsAgreeWithTheCronLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 24))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	sunday := time.Date(2026, 1, 4, 0, 0, 0, 0, time.UTC)
	for range 100 {
		line := fmt.Sprintf("%s %s * * %s", pick("0", "59", "*/20", "*"), pick("0", "23", "9-17", "*"), pick("*", "sat", "sun", "mon-fri"))
		duration := time.Duration(1+r.IntN(1<<r.IntN(15))) * time.Minute
		schedule, err := cron.ParseStandard("TZ=UTC " + line)
		require.NoError(t, err)
		window := weeklyWindow(schedule.(*cron.SpecSchedule), duration)
		for range 200 {
			minute := r.IntN(minutesPerWeek)
			now := sunday.Add(time.Duration(minute) * time.Minute)
			require.Equal(t, !schedule.Next(now.Add(-duration)).After(now), window.always.Bit(minute) == 1, "%q for %s at %s", line, duration, now)
		}
	}
}
