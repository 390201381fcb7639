package drift_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/drift"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hazard"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

func TestEditsOfAClass(t *testing.T) {
	const volume = `blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: %s}}]`
	for _, tc := range []struct {
		before, after string
		want          drift.Nodes
		cause         string
	}{
		{``, `tags: {team: a}`, drift.All, `EC2NodeClass default: spec.tags is set to {"team":"a"}`},
		{`tags: {team: a}`, `tags: {team: b}`, drift.All, `spec.tags["team"] changes from "a" to "b"`},
		{``, `tags: {}`, drift.All, `which Karpenter tells from none`},
		{``, `detailedMonitoring: false`, drift.All, `spec.detailedMonitoring`},
		{``, `metadataOptions: {httpTokens: required}`, drift.None, ``},
		{``, `amiFamily: AL2023, ipPrefixCount: 1`, drift.None, ``},
		{fmt.Sprintf(volume, "1Ti"), fmt.Sprintf(volume, "1024Gi"), drift.None, ``},
		{`kubelet: {kubeReserved: {memory: 1Gi}}`, `kubelet: {kubeReserved: {memory: 1024Mi}}`, drift.All, `kubeReserved.memory`},
		{``, `securityGroupSelectorTerms: [{id: sg-a}, {id: sg-b}]`, drift.All, `now selects "sg-b"`},
		{``, `securityGroupSelectorTerms: [{name: nodes}]`, drift.Unknown, `only the deploy can tell`},
		{``, `subnetSelectorTerms: [{id: subnet-b}, {id: subnet-a}, {tags: {a: b}}]`, drift.None, ``},
		{``, `subnetSelectorTerms: [{id: subnet-a}]`, drift.Some, `no longer selects "subnet-b"`},
		{``, `subnetSelectorTerms: [{id: subnet-c}]`, drift.All, `selects none`},
		{``, `amiSelectorTerms: [{alias: al2023@v20260202}]`, drift.All, `spec.amiSelectorTerms`},
		{``, `amiSelectorTerms: [{alias: al2023@latest}]`, drift.Unknown, `if that version is the latest`},
	} {
		t.Run(tc.after, func(t *testing.T) {
			got := onlyPool(t, compare(t, documents(pool(t), class(t, tc.before)), documents(pool(t), class(t, tc.after))))
			assert.Equal(t, tc.want, got.Nodes, got.Causes)
			assert.Contains(t, fmt.Sprint(got.Causes), tc.cause)
		})
	}
}

func TestKubeletEditsFollowTheVersion(t *testing.T) {
	for _, tc := range []struct {
		before, after string
		on14, on15    drift.Nodes
	}{
		{``, `kubelet: {}`, drift.All, drift.None},
		{`kubelet: {clusterDNS: [a, b]}`, `kubelet: {clusterDNS: [b, a]}`, drift.None, drift.All},
		{`kubelet: {evictionSoftGracePeriod: {x: 60s}}`, `kubelet: {evictionSoftGracePeriod: {x: 1m}}`, drift.None, drift.All},
	} {
		for minor, want := range map[int]drift.Nodes{14: tc.on14, 15: tc.on15} {
			after := documents(pool(t), class(t, tc.after))
			after.Target.Karpenter = release.Version{Minor: minor, Chart: fmt.Sprintf("1.%d.0", minor)}
			assert.Equal(t, want, onlyPool(t, compare(t, documents(pool(t), class(t, tc.before)), after)).Nodes, "%s on 1.%d", tc.after, minor)
		}
	}
}

// requiring takes requirements such as "instance-cpu Gt 4", separated by semicolons.
func requiring(text string) string {
	var all []string
	for r := range strings.SplitSeq(text, ";") {
		if words := strings.Fields(r); len(words) > 0 {
			if strings.HasPrefix(words[0], "instance-") {
				words[0] = "karpenter.k8s.aws/" + words[0]
			}
			all = append(all, fmt.Sprintf(`{key: %s, operator: %s, values: %s}`, words[0], words[1], strings.ReplaceAll(fmt.Sprintf("%q", words[2:]), " ", ",")))
		}
	}
	return "template: {spec: {requirements: [" + strings.Join(all, ",") + "]}}"
}

func TestAnOverlayThatIsUnknownHidesNoLostType(t *testing.T) {
	overlay := object{"apiVersion": "karpenter.sh/v1alpha1", "kind": "NodeOverlay", "metadata": object{"name": "discount"},
		"spec": parse(t, `requirements: [], priceAdjustment: "${DISCOUNT}"`)}
	with := func(families string) side {
		return documents(pool(t, requiring("instance-family In "+families)), class(t), overlay)
	}
	assert.Equal(t, drift.Some, onlyPool(t, compare(t, with("m5 c5"), with("m5"))).Nodes)
}

func TestEditsOfRequirements(t *testing.T) {
	const capacity, zone, arch = "karpenter.sh/capacity-type ", "topology.kubernetes.io/zone ", "kubernetes.io/arch "
	for _, tc := range []struct {
		before, after string
		want          drift.Nodes
	}{
		{"instance-category In c m", "instance-category In c m r", drift.None},
		{"instance-category In c m", "instance-category In c", drift.Some},
		{"instance-category In c m", "instance-category In r", drift.All},
		{"instance-cpu Gt 4", "instance-cpu Gte 5", drift.None},
		{"instance-cpu Gt 4", "instance-cpu Gt 8", drift.Some},
		{"instance-cpu Lt 5", "instance-cpu Gt 4", drift.All},
		{"instance-family In m5", "instance-family In m5;" + arch + "In amd64", drift.None},
		{"instance-family In m5", "instance-family In m5;" + arch + "In arm64", drift.All},
		{"instance-family In m5 c6g", "instance-category In m;" + arch + "In arm64", drift.All},
		{"instance-gpu-manufacturer In nvidia", "instance-gpu-manufacturer In nvidia; instance-category NotIn c m", drift.None},
		{"instance-generation Gt 4", "instance-generation Gt 4; instance-family NotIn m99g", drift.Some},
		{"instance-family In m99g", "instance-family In m99g; instance-cpu Gt 4", drift.Some},
		{"", arch + "In amd64 arm64; kubernetes.io/os In linux;" + capacity + "In spot on-demand", drift.None},
		{"", "kubernetes.io/os In windows", drift.All},
		{capacity + "In spot on-demand", capacity + "In spot", drift.Some},
		{capacity + "In on-demand", capacity + "In spot", drift.All},
		{"", zone + "In us-east-1a", drift.Some},
		{zone + "In us-east-1a", "failure-domain.beta.kubernetes.io/zone NotIn us-east-1b", drift.None},
		{"", "team In a", drift.All},
		{"", "team Exists", drift.All},
		{"", "team NotIn a; other DoesNotExist", drift.None},
		{"team Exists", "team In a", drift.Some},
		{"team In a", "team DoesNotExist", drift.All},
		{zone + "In ${Token[A]}", zone + "In ${Token[A]} ${Token[B]}", drift.None},
		{zone + "In ${Token[A]}", zone + "In ${Token[B]}", drift.Unknown},
		{zone + "In a", zone + "In a;" + zone + "NotIn ${Token[B]}", drift.Unknown},
	} {
		t.Run(tc.before+" to "+tc.after, func(t *testing.T) {
			got := onlyPool(t, compare(t, documents(pool(t, requiring(tc.before)), class(t)), documents(pool(t, requiring(tc.after)), class(t))))
			assert.Equal(t, tc.want, got.Nodes, got.Causes)
		})
	}
}

func TestTypesThatAPoolGainsAndLoses(t *testing.T) {
	const types = "node.kubernetes.io/instance-type In "
	got := onlyPool(t, compare(t,
		documents(pool(t, requiring(types+"m5.large m5.xlarge m5.8xlarge")), class(t)),
		documents(pool(t, requiring(types+"m5.xlarge c5.large m5.8xlarge"), `limits: {cpu: 16}`), class(t))))
	assert.Equal(t, []string{"c5.large"}, got.Gained)
	assert.Equal(t, []string{"m5.8xlarge", "m5.large"}, got.Lost)
	require.Len(t, got.Causes, 1)
	assert.Equal(t, "on node.kubernetes.io/instance-type no longer allows m5.large", got.Causes[0].Detail, "a limit replaces no node")
}

func TestPaceFollowsTheBudgetsThatCoverDrift(t *testing.T) {
	for budgets, want := range map[string]string{
		``: "at most 10% of the nodes at a time",
		`budgets: [{nodes: "20%"}, {nodes: "5"}]`:                                    "at most 20% of the nodes and at most 5 nodes at a time",
		`budgets: [{nodes: "0", reasons: [Drifted]}]`:                                "none until the budget of 0 nodes is lifted",
		`budgets: [{nodes: "0", reasons: [Empty]}]`:                                  "with no limit, since no budget covers drift",
		`budgets: [{nodes: "1"}, {nodes: "0", schedule: "0 9 * * *", duration: 8h}]`: `at most 1 node at a time; none for 8h from each "0 9 * * *" (UTC)`,
	} {
		p := pool(t, "disruption: {"+budgets+"}")
		assert.Equal(t, want, onlyPool(t, compare(t, documents(p, class(t)), documents(p, class(t, `tags: {a: b}`)))).Pace)
	}
}

func TestPoolsThatComeAndGo(t *testing.T) {
	added := compare(t, documents(class(t)), documents(pool(t), class(t)))
	assert.True(t, added.IsSafe())
	assert.True(t, onlyPool(t, added).IsNew)

	removed := onlyPool(t, compare(t, documents(pool(t), class(t)), documents(class(t))))
	assert.Equal(t, drift.Deleted, removed.Nodes)
	assert.Contains(t, removed.Pace, "whatever the budgets")

	assert.Equal(t, []hazard.Kind{hazard.InUse}, kinds(compare(t, documents(pool(t), class(t)), documents(pool(t)))))
	assert.Equal(t, []hazard.Kind{hazard.Immutable}, kinds(compare(t, documents(pool(t), class(t)), documents(pool(t, `replicas: 2`), class(t)))))
}

func TestTheStatusOfALiveClassSettlesWhatItsSelectorsLeaveOpen(t *testing.T) {
	live := class(t, `subnetSelectorTerms: [{tags: {a: b}}], securityGroupSelectorTerms: [{name: nodes}], amiSelectorTerms: [{alias: al2023@latest}]`)
	assert.Equal(t, drift.Unknown, onlyPool(t, compare(t, documents(pool(t), live), documents(pool(t), class(t)))).Nodes)

	live["status"] = parse(t, `subnets: [{id: subnet-a, zone: a}], securityGroups: [{id: sg-a}],
		amis: [{id: ami-1, name: amazon-eks-node-al2023-x86_64-standard-1.34-v20260101}]`)
	zoned := pool(t, requiring("topology.kubernetes.io/zone In a"))
	assert.Empty(t, onlyPool(t, compare(t, documents(pool(t), live), documents(zoned, class(t)))).Causes)
	assert.Equal(t, drift.All, onlyPool(t, compare(t, documents(pool(t), live), documents(zoned, class(t, `securityGroupSelectorTerms: [{id: sg-b}]`)))).Nodes)
}

func kinds(report drift.Report) (all []hazard.Kind) {
	for _, hazard := range report.Hazards {
		all = append(all, hazard.Kind)
	}
	return all
}

func TestAnEditOfAClassWithoutPools(t *testing.T) {
	alone := compare(t, documents(class(t)), documents(class(t, `tags: {team: a}`)))
	if assert.Len(t, alone.Hazards, 1) {
		assert.Contains(t, alone.Hazards[0].Message(), "EC2NodeClass default. If a pool elsewhere does, this may replace its nodes: spec.tags is set to")
	}
	assert.Equal(t, drift.Report{}, compare(t, documents(class(t)), documents(class(t, `ipPrefixCount: 1`))))

	other := pool(t, `template: {spec: {nodeClassRef: {name: other}}}`)
	next := documents(other, class(t, `tags: {team: a}`))
	next.ExternalClasses = []string{"other"}
	beside := compare(t, documents(other, class(t)), next)
	assert.True(t, beside.IsSafe())
	assert.Len(t, beside.Notes, 1)
}

func TestAHazardToNodesCountsAsAffectingThem(t *testing.T) {
	report := compare(t, documents(pool(t), class(t)), documents(pool(t)))
	assert.Equal(t, drift.None, onlyPool(t, report).Nodes)
	assert.Equal(t, 1, report.Affected(), "its class is deleted")
	assert.Zero(t, compare(t, documents(pool(t), class(t)), documents(pool(t, `replicas: 2`), class(t))).Affected(), "only the deploy fails")
}

func TestNoCauseHasAWordOfUserData(t *testing.T) {
	for after, says := range map[string]string{
		`userData: "a\nMARKER 2"`:    "spec.userData changes, first at line 2]",
		`userData: "a\nMARKER  1\n"`: "first at line 2, and only in white space",
		``:                           "spec.userData is removed]",
	} {
		causes := onlyPool(t, compare(t, documents(pool(t), class(t, `userData: "a\nMARKER 1"`)), documents(pool(t), class(t, after)))).Causes
		assert.Contains(t, fmt.Sprint(causes), says)
		assert.NotContains(t, fmt.Sprint(causes), "MARKER")
	}
}

func TestTheSameHazardCountsOnEachCluster(t *testing.T) {
	report := drift.Report{Pools: []drift.Pool{{Cluster: "a", Name: "web", Nodes: drift.None}, {Cluster: "b", Name: "web", Nodes: drift.None}}}
	for _, cluster := range []string{"a", "b", "b"} {
		report.AddHarm(cluster, []string{"web"}, hazard.Rule{Kind: hazard.Capacity, Says: "It harms."})
	}
	assert.Len(t, report.Hazards, 2)
	assert.Equal(t, 2, report.Affected())
}
