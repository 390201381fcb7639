package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheIntervalLeavesOutWhatSlowsAWholeRound(t *testing.T) {
	low, high := timeInterval([]cost{{wall: 2}, {wall: 6}, {wall: 18}}, []cost{{wall: 1}, {wall: 3}, {wall: 9}})
	assert.Equal(t, []float64{2, 2}, []float64{low, high})
}

// By the binomial distribution, the median of 100 values lies between the 40th and the 61st, 95 times in 100.
func TestTheIntervalOfAHundredRounds(t *testing.T) {
	var costs, base []cost
	for i := range 100 {
		costs, base = append(costs, cost{wall: float64(i + 1)}), append(base, cost{wall: 1})
	}
	low, high := timeInterval(costs, base)
	assert.InDelta(t, 40, low, 1.5)
	assert.InDelta(t, 61, high, 1.5)
}
