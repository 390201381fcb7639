package launch

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"github.com/cdkkarpenter/cdkkarpenter/internal/fit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

const scenariosInWorld = 100

var worlds = flag.Int("worlds", 20, "how many seeded worlds to compare with the scheduler, each with 100 scenarios")

// To run one world again, name it: go test -run 'TestSchedulerAgrees/^7$'.
func TestSchedulerAgrees(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // The scheduler makes much garbage.
	var placed, refused int
	for n := range *worlds {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			s, w := seededWorld(t, n)
			for range scenariosInWorld {
				if compareVerdict(t, w, s.scenario(w)) {
					placed++
				} else {
					refused++
				}
			}
		})
	}
	t.Logf("%d pods were placed, and %d refused", placed, refused)
	assert.Greater(t, min(placed, refused), (placed+refused)/5, "the seeds must give many of both verdicts")
}

// Karpenter reads such a pod as needing a node without the label, and launches one on which the pod can never run.
// This is the one case in which a fit differs on purpose.
func TestAPodThatContradictsItselfFitsNoPool(t *testing.T) {
	w := newWorld(t, "af-south-1", defaultSettings, plainClass("class", manifest.AL2023))
	otherTeam := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "team", Operator: "In", Values: []string{"data"}}}}
	c := scenario{Objects: []manifest.Object{plainPool("pool", "class")}, Pod: corev1.PodSpec{
		Containers: []corev1.Container{{Name: "c"}}, NodeSelector: map[string]string{"team": "web"},
		Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{otherTeam}},
		}},
	}}
	assert.True(t, contradictsItself(c.Pod))
	assert.NotNil(t, w.newCluster(t, c.Objects, nil).schedule(t, c.Pod))
	ours := fit.New(w.installation(t, c.Objects)).Fit(c.workloads(t))[0]
	assert.Equal(t, []string{"pool: needs team=web and team=data, which no node can have"}, ours.Reasons)
}

// compareVerdict compares the pool and the cheapest type of the scenario's pod, and reports whether Karpenter places it.
func compareVerdict(t *testing.T, w *world, c scenario) bool {
	ours, cluster := fit.New(w.installation(t, c.Objects)).Fit(c.workloads(t))[0], w.newCluster(t, c.Objects, c.DaemonSets)
	var pool string
	var types []*cloudprovider.InstanceType
	if claim := cluster.schedule(t, c.Pod); claim != nil {
		if types = cluster.launchable(claim); len(types) > 0 {
			pool = claim.NodePoolName
		}
	}
	context := func() string {
		return fmt.Sprintf("we say %q in %s of %s", ours.Reasons, cluster.region, asJSON(t, []any{cluster.settings, c, cluster.classes}))
	}
	i := slices.IndexFunc(types, func(it *cloudprovider.InstanceType) bool { return it.Name == ours.Cheapest.Name })
	isCheaper := func(it *cloudprovider.InstanceType) bool { return it.Offerings[0].Price < types[i].Offerings[0].Price }
	switch {
	case ours.Pool != pool || ours.Unknown:
		t.Errorf("got the pool %q, want %q: %s", ours.Pool, pool, context())
	case pool == "":
		assert.NotEmpty(t, ours.Reasons)
	case i < 0:
		t.Errorf("%s would not do: %s", ours.Cheapest.Name, context())
	case len(cluster.api.overlays) == 0 && slices.ContainsFunc(types, isCheaper): // The provider's test has the prices of overlays.
		t.Errorf("%s is not the cheapest: %s", ours.Cheapest.Name, context())
	}
	return pool != ""
}
