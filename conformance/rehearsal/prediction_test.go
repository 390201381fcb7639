//go:build e2e

package rehearsal

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/conformance/rehearsal/sample"
	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/change"
)

// verdicts say, by pool, which of its nodes an update replaces.
type verdicts = map[string]change.Nodes

func stateOf(template *cfn.Template) change.State {
	return change.State{App: assembly.New(&assembly.Stack{Name: sample.StackName, Template: template})}
}

// predict is what `cdkkarpenter diff` says of an update that has no hazard.
func predict(t *testing.T, before, after change.State) verdicts {
	report := must(change.Compare(before, after, change.Options{Region: region}))(t)
	require.Empty(t, report.Hazards)
	predicted := verdicts{}
	for _, pool := range report.Pools {
		predicted[pool.Name] = pool.Nodes
		if pool.Nodes != change.None {
			t.Logf("Predicted for %s: %s, since %s", pool.Name, pool.Nodes, pool.Causes)
		}
	}
	return predicted
}

// bearsOut returns an error unless the fates of a pool's nodes are those predicted. A scenario that is to show Some
// needs a node that stays beside one that goes.
func bearsOut(pool string, predicted change.Nodes, fates map[string]string) error {
	var replaced, deleted int
	for _, fate := range fates {
		if fate != stays {
			replaced++
		}
		if fate == gone {
			deleted++
		}
	}
	if map[change.Nodes]bool{
		change.None:    replaced == 0,
		change.Some:    replaced > 0 && replaced < len(fates),
		change.All:     replaced == len(fates),
		change.Deleted: deleted == len(fates),
	}[predicted] {
		return nil
	}
	return fmt.Errorf("the prediction for pool %s was %q, and the fates of its nodes are %q", pool, predicted, fates)
}
