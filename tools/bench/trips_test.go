package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryRequestIsCountedAndNoAnswer(t *testing.T) {
	assert.Equal(t, 2, requestsIn(`> {"api":"load"}
[@jsii/kernel] load {
< {"ok":{"text":"> {"}}
> {"api":"create"}
`))
}

func TestTripsAreReportedWithTheCostOfEachFurtherObject(t *testing.T) {
	var out strings.Builder
	reportTrips(&out, []string{baseline, "provisioners=2", "pools=10", "provisioners=6"},
		map[string]int{baseline: 20, "provisioners=2": 120, "pools=10": 220, "provisioners=6": 170})
	assert.Equal(t, `Round trips to Node, of which the app without Karpenter makes 20:
provisioners=2        120
pools=10              220
provisioners=6        170   12.50 for each further provisioner
`, out.String())
}
