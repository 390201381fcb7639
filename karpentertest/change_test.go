package karpentertest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter"
	"github.com/cdkkarpenter/cdkkarpenter/karpentertest"
)

// twoStacks has a pool in another stack than the cluster.
func twoStacks(cpu, team, namespace string) (awscdk.App, awscdk.Stack) {
	app := newApp("strong")
	platform, pools := awscdk.NewStack(app, new("Platform"), nil), awscdk.NewStack(app, new("Pools"), nil)
	karpenter := cdkkarpenter.NewKarpenter(platform, new("Karpenter"), &cdkkarpenter.KarpenterProps{
		Cluster: newClusterV2(platform, "Cluster", new("main")), Namespace: &namespace,
	})
	class := cdkkarpenter.NewEC2NodeClass(pools, new("web"), &cdkkarpenter.EC2NodeClassProps{Karpenter: karpenter, Tags: &map[string]*string{"team": &team}})
	cdkkarpenter.NewNodePool(pools, new("pool"), &cdkkarpenter.NodePoolProps{Karpenter: karpenter, NodeClass: class}).
		MergeSpec(&object{"limits": object{"cpu": cpu}})
	return app, pools
}

func TestAssertKeepsNodes(t *testing.T) {
	deployed, _ := twoStacks("100", "shop", "kube-system")
	assembly := *deployed.Synth(nil).Directory()
	template := filepath.Join(assembly, "Pools.template.json")
	harmless, harmlessStack := twoStacks("200", "shop", "kube-system")
	harmful, harmfulStack := twoStacks("100", "search", "karpenter")

	for _, saved := range []string{assembly, template} {
		for _, k := range []*karpentertest.Template{karpentertest.FromApp(t, harmless), karpentertest.FromStack(t, harmlessStack)} {
			k.AssertKeepsNodes(saved)
		}
		for _, k := range []*karpentertest.Template{karpentertest.FromApp(panicking{}, harmful).ForCluster("main"), karpentertest.FromStack(panicking{}, harmfulStack)} {
			assert.Regexp(t, `NodePool "pool" .*nodes: all \(at most 10%.*\n  EC2NodeClass web: spec.tags.* "shop" to "search"`, failure(func() { k.AssertKeepsNodes(saved) }))
		}
	}
	k := karpentertest.FromApp(panicking{}, harmful)
	assert.Regexp(t, `\nHazard: .*kube-system`, failure(func() { k.AssertKeepsNodes(assembly) }))
	assert.Contains(t, failure(func() { k.AssertKeepsNodes("absent.json") }), "absent.json: no such file")
	assert.Contains(t, failure(func() { k.AssertKeepsNodes(filepath.Join(assembly, "Platform.template.json")) }), "has no NodePool")
}

func TestPlatformKeepsItsNodes(t *testing.T) {
	deployed, err := os.ReadFile(filepath.Join(*awscdk.Stage_Of(platformStack()).Synth(nil).Directory(), "Stack.template.json"))
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("testdata", 0o755))
	require.NoError(t, os.WriteFile("testdata/deployed.template.json", deployed, 0o644))

	karpentertest.FromStack(t, platformStack()).AssertKeepsNodes("testdata/deployed.template.json")
}

func TestAssertKeepsNodesDoesNotVouchForANestedStackThatItCannotRead(t *testing.T) {
	nesting := func(team string) awscdk.Stack {
		stack := awscdk.NewStack(newApp("strong"), new("Platform"), nil)
		karpenter := cdkkarpenter.NewKarpenter(stack, new("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: newClusterV2(stack, "Cluster", new("main"))})
		cdkkarpenter.NewNodePool(awscdk.NewNestedStack(stack, new("Pools"), nil), new("pool"), &cdkkarpenter.NodePoolProps{
			Karpenter: karpenter, ExternalNodeClass: new("web"), Labels: &map[string]*string{"team": &team},
		})
		return stack
	}
	saved := *awscdk.Stage_Of(nesting("shop")).Synth(nil).Directory()
	karpentertest.FromStack(t, nesting("shop")).AssertKeepsNodes(saved)
	assert.Regexp(t, `nodes: unknown(?s:.*)is in the nested stack Platform/Pools`, failure(func() { karpentertest.FromStack(panicking{}, nesting("search")).AssertKeepsNodes(saved) }))
}
