package hosting

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFargateSelectors(t *testing.T) {
	pod := Controller{Namespace: "kube-system", Release: "main", Values: map[string]any{"podLabels": map[string]any{"tier": "core"}}}.Pod()
	for name, tc := range map[string]struct {
		selectors     string
		surely, maybe bool
	}{
		"no profile":                {`[]`, false, false},
		"the namespace":             {`[{"Namespace":"default"},{"namespace":"kube-system"}]`, true, true},
		"another namespace":         {`[{"Namespace":"kube"}]`, false, false},
		"wildcards":                 {`[{"Namespace":"k?be-*"}]`, true, true},
		"? is one character":        {`[{"Namespace":"kube-system?"}]`, false, false},
		"brackets are plain text":   {`[{"Namespace":"[k]ube-system"}]`, false, false},
		"* matches a slash":         {`[{"namespace":"*","labels":{"app*name":"karpenter"}}]`, true, true},
		"labels as pairs":           {`[{"Namespace":"*","Labels":[{"Key":"tier","Value":"core"}]}]`, true, true},
		"every label must match":    {`[{"namespace":"*","labels":{"tier":"core","app":"x"}}]`, false, false},
		"one label has key & value": {`[{"namespace":"*","labels":{"tier":"main"}}]`, false, false},
		"a deploy-time namespace":   {`[{"Namespace":"kube-${Token[TOKEN.1]}"}]`, false, true},
		"one that cannot match":     {`[{"Namespace":"team-${Token[TOKEN.1]}"}]`, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			var selectors Selectors
			require.NoError(t, json.Unmarshal([]byte(tc.selectors), &selectors))
			assert.Equal(t, tc.surely, selectors.Select(pod))
			assert.Equal(t, tc.maybe, selectors.MaySelect(pod))
		})
	}
}

func TestWhichNodegroupsAdmitTheController(t *testing.T) {
	critical, gpu := Taint{CriticalAddonsTaint, "NO_SCHEDULE"}, Taint{"gpu", "NO_EXECUTE"}
	tolerant := Controller{Values: map[string]any{"tolerations": []any{map[string]any{"operator": "Exists"}}}}
	for name, tc := range map[string]struct {
		group                    Nodegroup
		byDefault, withTolerance bool
	}{
		"no taint":          {Nodegroup{}, true, true},
		"for add-ons":       {Nodegroup{Taints: []Taint{critical}}, true, true},
		"only a preference": {Nodegroup{Taints: []Taint{{"gpu", "PREFER_NO_SCHEDULE"}}}, true, true},
		"a deploy-time key": {Nodegroup{Taints: []Taint{{"${Token[TOKEN.1]}", "NO_SCHEDULE"}}}, true, true},
		"another taint too": {Nodegroup{Taints: []Taint{gpu, critical}}, false, true},
		"Windows":           {Nodegroup{AmiType: "WINDOWS_CORE_2022_x86_64"}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, tc.byDefault, Controller{}.RunsOn(tc.group.Nodes()))
			assert.Equal(t, tc.withTolerance, tolerant.RunsOn(tc.group.Nodes()))
		})
	}
}

// Helm replaces a list, and the chart's own has the one toleration of CriticalAddonsOnly.
func TestTolerationsOfTheUserReplaceTheDefault(t *testing.T) {
	for given, want := range map[string][2]bool{
		`null`:                            {false, false},
		`[]`:                              {false, false},
		`[{"key": "dedicated"}]`:          {false, true},
		`[{"key": "CriticalAddonsOnly"}]`: {true, true},
		`"${Token[TOKEN.1]}"`:             {true, true},
	} {
		var c Controller
		require.NoError(t, json.Unmarshal([]byte(`{"tolerations": `+given+`}`), &c.Values))
		assert.Equal(t, want, [2]bool{c.RunsOn(Critical), c.RunsOn(Tainted)}, given)
		assert.Equal(t, want[1], c.RunsOn(MaybeCritical), given)
	}
}
