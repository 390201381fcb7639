package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/cdkkarpenter/cdkkarpenter" // so that a change to the library voids this test's cached result
)

func TestEveryRequestIsCountedAndNoAnswer(t *testing.T) {
	assert.Equal(t, 2, requestsIn(`> {"api":"load"}
[@jsii/kernel] load {
< {"ok":{"text":"> {"}}
> {"api":"create"}
> {"exit":0}
`))
}

func TestTripsAreReportedWithTheCostOfEachFurtherObject(t *testing.T) {
	var out strings.Builder
	reportTrips(&out, []string{baseline, "provisioners=2", "pools=10", "provisioners=6"},
		map[string]int{baseline: 20, "provisioners=2": 120, "pools=10": 220, "provisioners=6": 170})
	assert.Equal(t, `Round trips to Node, of which the app without Karpenter makes 20:
provisioners=2        120
pools=10              220
provisioners=6        170   12.50 for each further pool
`, out.String())
}

func TestTheApp(t *testing.T) {
	app := filepath.Join(t.TempDir(), "app")
	out, err := exec.Command("go", "build", "-o", app, "./app").CombinedOutput()
	require.NoError(t, err, string(out))
	count := func(t *testing.T, name string) int {
		trips, err := countTrips(app, name)
		require.NoError(t, err)
		return trips
	}

	t.Run("round trips stay within their budget", func(t *testing.T) {
		three := count(t, "provisioners=3")
		assert.LessOrEqual(t, three, 315)
		assert.LessOrEqual(t, count(t, "provisioners=13")-three, 10*11, "a provisioner and its gate may add 11")
	})
	t.Run("every way in synthesizes", func(t *testing.T) {
		for _, name := range everyWay() {
			if strings.HasSuffix(name, "=1") {
				assert.Positive(t, count(t, name), name)
			}
		}
	})
}
