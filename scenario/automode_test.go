package scenario_test

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter"
	"github.com/cdkkarpenter/cdkkarpenter/karpentertest"
)

// autoModeCluster is named "demo", and has the defaults of awseksv2 unless change says otherwise.
func autoModeCluster(stack awscdk.Stack, change ...func(*awseksv2.ClusterProps)) awseksv2.Cluster {
	props := &awseksv2.ClusterProps{
		ClusterName: new("demo"), Version: awseksv2.KubernetesVersion_V1_34(),
		KubectlProviderOptions: &awseksv2.KubectlProviderOptions{KubectlLayer: kubectlLayer(stack)},
	}
	for _, apply := range change {
		apply(props)
	}
	return awseksv2.NewCluster(stack, new("Cluster"), props)
}

func autoModeOn(stack awscdk.Stack, cluster cdkkarpenter.Cluster) cdkkarpenter.AutoMode {
	return cdkkarpenter.NewAutoMode(stack, new("Auto"), &cdkkarpenter.AutoModeProps{Cluster: cluster})
}

// importedAutoMode is on an imported cluster that has the system pool, in a new stack, without a warning.
func importedAutoMode(change ...func(*cdkkarpenter.AutoModeProps)) (awscdk.Stack, cdkkarpenter.AutoMode) {
	stack := newStack()
	props := &cdkkarpenter.AutoModeProps{Cluster: importedCluster(stack), BuiltInPools: jsii.Strings("system"), ClusterRole: namedRole(stack, "cluster")}
	for _, apply := range change {
		apply(props)
	}
	return stack, cdkkarpenter.NewAutoMode(stack, new("Auto"), props)
}

func autoModeClassYaml(name, spec string) *string {
	return new("{apiVersion: eks.amazonaws.com/v1, kind: NodeClass, metadata: {name: " + name + "}, spec: {" + spec + "}}")
}

func autoModePoolYaml(name, class, node string) *string {
	return new("{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: " + name + "}, spec: {template: {spec: {" +
		"nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: " + class + "}, " + node + "}}}}")
}

func classRefOf(t *testing.T, pool karpentertest.Object) string {
	return jsonOf(t, pool.Field(t, "spec", "template", "spec", "nodeClassRef"))
}

func TestAutoModeInstallsNothingAndAPoolNeedsNoClass(t *testing.T) {
	stack := newStack()
	auto := autoModeOn(stack, autoModeCluster(stack))
	pool := auto.AddNodePool(new("web"), &cdkkarpenter.NodePoolProps{
		Requirements: &[]*cdkkarpenter.Requirement{cdkkarpenter.NodeLabel_INSTANCE_CATEGORY.In("m"), cdkkarpenter.NodeLabel_ARCH.In("arm64")},
		Labels:       &map[string]*string{string(cdkkarpenter.NodeLabel_INSTANCE_HYPERVISOR): new("nitro")},
	})
	assert.Nil(t, pool.NodeClass())

	in, web := template(t, stack), synth(t, stack).NodePool("web")
	assert.JSONEq(t, `{"group": "eks.amazonaws.com", "kind": "NodeClass", "name": "default"}`, classRefOf(t, web))
	assert.Len(t, web.Requirements("eks.amazonaws.com/instance-category"), 1)
	assert.Len(t, web.Requirements("kubernetes.io/arch"), 1)
	assert.Equal(t, map[string]string{"eks.amazonaws.com/instance-hypervisor": "nitro"}, web.Labels())
	// The pool is the only resource, and kubectl cannot run before its handler has access.
	assert.Contains(t, in.AllDependencies(only(t, unprotected(t, stack), "Karpenter")), in.OfType("AWS::EKS::AccessEntry")[0].ID)
	assert.Empty(t, warnings(stack))
}

func TestAnAutoModePoolListsOnlyTheSizesThatAutoModeLaunches(t *testing.T) {
	_, auto := importedAutoMode()
	var names []string
	for _, it := range auto.AddNodePool(new("web"), &cdkkarpenter.NodePoolProps{
		Requirements: &[]*cdkkarpenter.Requirement{cdkkarpenter.NodeLabel_INSTANCE_FAMILY.In("t3")},
	}).InstanceTypes() {
		names = append(names, it.Name)
	}
	assert.Equal(t, []string{"t3.medium", "t3.large", "t3.xlarge", "t3.2xlarge"}, names)
}

func TestTheSamePoolPropsWorkOnBothControllers(t *testing.T) {
	props := cdkkarpenter.NodePoolProps{Requirements: &[]*cdkkarpenter.Requirement{cdkkarpenter.NodeLabel_INSTANCE_FAMILY.In("m7i")}, ExternalNodeClass: new("default")}
	stack, auto := importedAutoMode()
	auto.AddNodePool(new("web"), &props)
	assert.Len(t, synth(t, stack).NodePool("web").Requirements("eks.amazonaws.com/instance-family"), 1)

	stack, k := install()
	k.AddNodePool(new("web"), &props)
	assert.Len(t, synth(t, stack).NodePool("web").Requirements("karpenter.k8s.aws/instance-family"), 1)
}

func TestAPoolGetsAClassOfItsOwnWhereTheBuiltInOneMayBeMissing(t *testing.T) {
	for name, builtIn := range map[string]*[]*string{"off": {}, "unknown": nil} {
		stack, auto := importedAutoMode(func(p *cdkkarpenter.AutoModeProps) { p.BuiltInPools = builtIn })
		auto.AddNodePool(new("web"), nil)
		k := synth(t, stack)
		assert.Contains(t, classRefOf(t, k.NodePool("web")), `"web-class"`, name)
		assert.JSONEq(t, `[{"id":"`+subnetA+`"},{"id":"`+subnetB+`"}]`, jsonOf(t, k.AutoModeNodeClass("web-class").Field(t, "spec", "subnetSelectorTerms")))
		assert.Equal(t, builtIn == nil, warnings(stack) != "", name)
	}
}

func TestEveryFieldOfATypedAutoModeClassIsRendered(t *testing.T) {
	stack, auto := importedAutoMode()
	subnet := func(id string) *[]awsec2.ISubnet {
		return &[]awsec2.ISubnet{awsec2.Subnet_FromSubnetId(stack, &id, &id)}
	}
	group := func(id string) *[]awsec2.ISecurityGroup {
		return &[]awsec2.ISecurityGroup{awsec2.SecurityGroup_FromSecurityGroupId(stack, &id, &id, nil)}
	}
	class := auto.AddNodeClass(new("id"), &cdkkarpenter.AutoModeNodeClassProps{
		Name: new("full"), Role: namedRole(stack, "edge"), GrantNodeAccess: new(true),
		Subnets: subnet("subnet-1"), SubnetSelectorTerms: &[]*cdkkarpenter.SubnetSelectorTerm{{Id: new("subnet-2")}},
		SecurityGroups: group("sg-1"), SecurityGroupSelectorTerms: &[]*cdkkarpenter.SecurityGroupSelectorTerm{{Name: new("nodes")}},
		PodSubnets: subnet("subnet-3"), PodSecurityGroups: group("sg-3"),
		AssociatePublicIpAddress: new(false), PrefixDelegation: new(false), Ipv4Egress: new(true), Snat: new(false),
		NetworkPolicyDefaultDeny: new(true), NetworkPolicyEventLogs: new(true), HttpsProxy: new("http://10.0.0.9:3128"), NoProxy: jsii.Strings("localhost"),
		StorageSize: awscdk.Size_Gibibytes(new(200.0)), StorageIops: new(4000.0), StorageThroughput: new(250.0),
		KmsKey:                           awskms.Key_FromKeyArn(stack, new("Key"), new("arn:aws:kms:us-east-1:111122223333:key/1")),
		CapacityReservationSelectorTerms: &[]*cdkkarpenter.CapacityReservationSelectorTerm{{Id: new("cr-1")}},
		PlacementGroup:                   awsec2.PlacementGroup_FromPlacementGroupName(stack, new("Group"), new("close")),
		CertificateBundles:               &map[string]*string{"root": new("pem")}, Fips: new(true), Tags: &map[string]*string{"team": new("web")},
	})
	class.MergeSpec(&map[string]any{"advancedCompute": map[string]any{"kubelet": map[string]any{"maxPods": 60}}})
	assert.JSONEq(t, `{
		"role": "edge", "subnetSelectorTerms": [{"id": "subnet-2"}, {"id": "subnet-1"}], "securityGroupSelectorTerms": [{"name": "nodes"}, {"id": "sg-1"}],
		"podSubnetSelectorTerms": [{"id": "subnet-3"}], "podSecurityGroupSelectorTerms": [{"id": "sg-3"}],
		"snatPolicy": "Disabled", "networkPolicy": "DefaultDeny", "networkPolicyEventLogs": "Enabled",
		"advancedNetworking": {"associatePublicIPAddress": false, "ipv4PrefixSize": "32", "enableV4Egress": true, "httpsProxy": "http://10.0.0.9:3128", "noProxy": ["localhost"]},
		"ephemeralStorage": {"size": "200Gi", "iops": 4000, "throughput": 250, "kmsKeyID": "arn:aws:kms:us-east-1:111122223333:key/1"},
		"capacityReservationSelectorTerms": [{"id": "cr-1"}], "placementGroupSelector": {"name": "close"},
		"certificateBundles": [{"name": "root", "data": "cGVt"}], "advancedSecurity": {"fips": true}, "tags": {"team": "web"},
		"advancedCompute": {"kubelet": {"maxPods": 60}}
	}`, jsonOf(t, synth(t, stack).AutoModeNodeClass("full")["spec"]))
	assert.Empty(t, warnings(stack))
	assert.Equal(t, &[]cdkkarpenter.AutoModeNodeClass{class}, auto.NodeClasses())
}

func TestAutoModeYamlKeepsItsValuesAndWarnsOfAnUnknownField(t *testing.T) {
	stack, auto := importedAutoMode()
	auto.AddYaml(autoModePoolYaml("web", "edge", "expireAfter: 480h"), nil)
	made := auto.AddYaml(autoModeClassYaml("edge", "newer: {of: '${CLUSTER_NAME}', count: 2}"), nil)
	assert.Equal(t, auto.NodeRole(), made.AutoModeNodeClasses["edge"].NodeRole())

	class := synth(t, stack).AutoModeNodeClass("edge")
	assert.JSONEq(t, `{"of": "demo", "count": 2}`, jsonOf(t, class.Field(t, "spec", "newer")))
	assert.Nil(t, class.Field(t, "spec", "ephemeralStorage", "size"))
	assert.Regexp(t, `^line 1: spec.newer: .*cdkkarpenter:auto-mode-field\]$`, warnings(stack))
}

func TestAutoModeReportsAllMistakesInTheUsersWords(t *testing.T) {
	stack, auto := importedAutoMode()
	_, k := install()
	pool := func(id string, props cdkkarpenter.NodePoolProps) { auto.AddNodePool(&id, &props) }
	pool("month", cdkkarpenter.NodePoolProps{ExpireAfter: awscdk.Duration_Days(new(30.0))})
	pool("domain", cdkkarpenter.NodePoolProps{Labels: &map[string]*string{"ai.eks.amazonaws.com/image": new("a")}})
	pool("chips", cdkkarpenter.NodePoolProps{Requirements: &[]*cdkkarpenter.Requirement{cdkkarpenter.NodeLabel_INSTANCE_ACCELERATOR_NAME.In("trainium")}})
	pool("ec2", cdkkarpenter.NodePoolProps{NodeClass: k.AddEC2NodeClass(new("own"), nil)})
	pool("adopted", cdkkarpenter.NodePoolProps{Adopt: new(true)})
	pool("system", cdkkarpenter.NodePoolProps{})
	auto.AddNodeClass(new("slow"), &cdkkarpenter.AutoModeNodeClassProps{StorageIops: new(100.0)})
	auto.AddYaml(new("{apiVersion: karpenter.sh/v1alpha1, kind: NodeOverlay, metadata: {name: cheap}}"), nil)
	auto.AddYaml(autoModePoolYaml("lost", "gone", ""), &cdkkarpenter.YamlOptions{AmiVersions: &map[cdkkarpenter.AMIFamily]*string{"AL2023": new("v1")}})
	assertErrors(t, stack,
		`month: ExpireAfter: got "720h", want at most "480h"`,
		`domain: Labels\["ai.eks.amazonaws.com/image"\]: .*subdomains`,
		`chips: Requirements\[0\].Key: .*no label.*the instance family`,
		`ec2: NodeClass: .*set AutoModeNodeClass`,
		`adopted: AutoModeNodeClass: .*give its class`,
		`system: id .*built-in NodePool`,
		`slow: StorageIops: got 100`,
		`NodeOverlay.*which EKS Auto Mode lacks`,
		`lost: .*no NodeClass is named "gone"`,
		`AmiVersions: EKS chooses`,
	)
}

func TestKarpenterRefusesWhatBelongsToAutoMode(t *testing.T) {
	_, auto := importedAutoMode()
	stack, k := install()
	k.AddNodePool(new("typed"), &cdkkarpenter.NodePoolProps{AutoModeNodeClass: auto.AddNodeClass(new("edge"), nil)})
	k.AddYaml(autoModeClassYaml("edge", ""), nil)
	k.AddYaml(autoModePoolYaml("written", "default", ""), nil)
	assertErrors(t, stack, "typed: AutoModeNodeClass: got a class of Stack/Auto", "kind NodeClass.*NewAutoMode", "written: .*NewAutoMode")
}

func TestEachConstructorPointsToTheOther(t *testing.T) {
	stack := newStack()
	assert.Contains(t, thrown(t, func() { installOn(stack, autoModeCluster(stack)) }), "NewAutoMode")

	stack = newStack()
	assert.Regexp(t, "Auto Mode off.*NewKarpenter", thrown(t, func() { autoModeOn(stack, ownedCluster(stack)) }))
	assert.Contains(t, thrown(t, func() { cdkkarpenter.NewAutoMode(stack, new("Nil"), nil) }), "Cluster: got nil")
	assert.Contains(t, thrown(t, func() { cdkkarpenter.NewAutoModeNodeClass(stack, new("Nil"), nil) }), "AutoMode: got nil")
	assert.Contains(t, thrown(t, func() {
		importedAutoMode(func(p *cdkkarpenter.AutoModeProps) { p.BuiltInPools = jsii.Strings("systems") })
	}), `BuiltInPools[0]: got "systems"`)
}

func TestOnlyAClassThatNeedsADefaultNeedsTheImportedClustersNetwork(t *testing.T) {
	bare := func() (awscdk.Stack, cdkkarpenter.AutoMode) {
		stack := newStack()
		return stack, autoModeOn(stack, importedCluster(stack, func(a *awseks.ClusterAttributes) { a.Vpc, a.ClusterSecurityGroupId = nil, nil }))
	}
	stack, auto := bare()
	auto.AddYaml(autoModePoolYaml("web", "default", ""), nil)
	require.Len(t, synth(t, stack).NodePools(), 1)
	assert.Regexp(t, "assumed that Auto Mode is on.*imported-cluster", warnings(stack))

	stack, auto = bare()
	auto.AddNodeClass(new("edge"), nil)
	assertErrors(t, stack, "SubnetSelectorTerms: .*attribute Vpc", "SecurityGroupSelectorTerms: .*attribute ClusterSecurityGroupId")
}

func TestAutoModeHasOnlyTheAlarmsThatApply(t *testing.T) {
	stack, auto := importedAutoMode()
	alarms := auto.AddAlarms(nil)
	assert.ElementsMatch(t, []any{alarms.PodsUnschedulable, alarms.VcpuQuotas["Standard/OnDemand"], alarms.VcpuQuotas["Standard/Spot"]}, alarms.All)
	assert.Len(t, template(t, stack).OfType("AWS::CloudWatch::Alarm"), 3)
}

func TestStandardsReachAutoModesObjects(t *testing.T) {
	stack, auto := importedAutoMode(func(p *cdkkarpenter.AutoModeProps) {
		p.Standards = &cdkkarpenter.Standards{
			PoolDefaults:          &cdkkarpenter.NodePoolProps{Requirements: &[]*cdkkarpenter.Requirement{cdkkarpenter.NodeLabel_INSTANCE_GENERATION.Gt(5)}},
			ClassDefaults:         &cdkkarpenter.EC2NodeClassProps{Tags: &map[string]*string{"company": new("all"), "disk": new("any")}, DetailedMonitoring: new(true)},
			AutoModeClassDefaults: &cdkkarpenter.AutoModeNodeClassProps{StorageSize: awscdk.Size_Gibibytes(new(120.0)), Tags: &map[string]*string{"disk": new("large")}},
			InheritTags:           new(true),
		}
	})
	awscdk.Tags_Of(stack).Add(new("stage"), new("prod"), nil)
	auto.AddNodePool(new("web"), nil)
	auto.AddYaml(autoModeClassYaml("edge", "ephemeralStorage: {size: 30Gi}"), nil)
	auto.AddYaml(autoModePoolYaml("written", "edge", ""), nil)

	k := synth(t, stack)
	for _, name := range []string{"web", "written"} {
		assert.Len(t, k.NodePool(name).Requirements("eks.amazonaws.com/instance-generation"), 1, name)
	}
	for name, size := range map[string]string{"web-class": "120Gi", "edge": "30Gi"} {
		spec := karpentertest.Object(k.AutoModeNodeClass(name)["spec"].(map[string]any))
		assert.Equal(t, size, spec.Get("ephemeralStorage", "size"))
		assert.Equal(t, map[string]any{"company": "all", "disk": "large", "stage": "prod"}, spec["tags"])
		assert.NotContains(t, spec, "detailedMonitoring")
	}
	assert.Contains(t, jsonOf(t, resolved(t, template(t, stack), "KarpenterAutoModeGrants")), "ec2:RunInstances")
}

func TestNoAutoModeObjectGetsRoundARule(t *testing.T) {
	stack, auto := importedAutoMode(func(p *cdkkarpenter.AutoModeProps) {
		p.Standards = &cdkkarpenter.Standards{Rules: &[]cdkkarpenter.Rule{
			cdkkarpenter.Rule_RequiredTags(new("team")), cdkkarpenter.Rule_RequiredLimits(), cdkkarpenter.Rule_PinnedImages(),
		}}
	})
	tags := &map[string]*string{"team": new("web")}
	auto.AddNodePool(new("open"), &cdkkarpenter.NodePoolProps{AutoModeNodeClass: auto.AddNodeClass(new("tagged"), &cdkkarpenter.AutoModeNodeClassProps{Tags: tags})})
	auto.AddNodeClass(new("merged"), &cdkkarpenter.AutoModeNodeClassProps{Tags: tags}).MergeSpec(&map[string]any{"tags": nil})
	auto.AddNodePool(new("built-in"), &cdkkarpenter.NodePoolProps{Limits: &cdkkarpenter.NodePoolLimits{Cpu: new(10.0)}})
	assertErrors(t, stack, "open: .*must have a limit", `merged: .*the tag "team"`, "built-in: .*built-in class has no tags")
}

func appOnAutoMode() []awscdk.Stack {
	home, auto := importedAutoMode()
	team := siblingOf(home, "Team")
	tags := &map[string]*string{"team": new("web")}
	auto.AddNodePool(new("web"), &cdkkarpenter.NodePoolProps{AutoModeNodeClass: auto.AddNodeClass(new("edge"), &cdkkarpenter.AutoModeNodeClassProps{Tags: tags})})
	for name, role := range map[string]awsiam.IRole{"own": ownRole(team, nil), "named": namedRole(team, "shared")} {
		cdkkarpenter.NewAutoModeNodeClass(team, &name, &cdkkarpenter.AutoModeNodeClassProps{AutoMode: auto, Role: role, Tags: tags})
	}
	cdkkarpenter.NewNodePool(team, new("batch"), &cdkkarpenter.NodePoolProps{AutoMode: auto, Name: new("batch")})
	giveDefaultPolicies(auto)
	return []awscdk.Stack{home, team}
}
