package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTripsAreReportedAsDifferences(t *testing.T) {
	var out strings.Builder
	reportTrips(&out, []string{baseline, "provisioners=2", "pools=10", "provisioners=6"},
		map[string]int{baseline: 20, "provisioners=2": 120, "pools=10": 220, "provisioners=6": 170})
	assert.Equal(t, `Round trips to Node, beyond the 20 of the app without Karpenter:
provisioners=2        100
pools=10              200
provisioners=6        150   12.50 for each further provisioner
`, out.String())
}
