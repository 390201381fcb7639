package scenario_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/stretchr/testify/assert"

	"github.com/cdkkarpenter/cdkkarpenter"
)

const (
	tooFewNodes  = "cdkkarpenter:controller-capacity"
	outOfOrder   = "cdkkarpenter:delete-order"
	chartID      = "KarpenterChart"
	plainClassID = "KarpenterEC2NodeClassPlain"
)

func addNodes(scope constructs.Construct, cluster awseksv2.ICluster, props awseksv2.NodegroupProps) {
	props.Cluster = cluster
	awseksv2.NewNodegroup(scope, new("Nodes"), &props)
}

func TestTooFewNodesWarnAndNoneIsAnError(t *testing.T) {
	taint := func(key string, effect awseksv2.TaintEffect) awseksv2.NodegroupProps {
		return awseksv2.NodegroupProps{Taints: &[]*awseksv2.TaintSpec{{Key: &key, Effect: effect}}}
	}
	one := awseksv2.NodegroupProps{MinSize: new(1.0)}
	for name, tc := range map[string]struct {
		nodes        awseksv2.NodegroupProps
		values       map[string]any
		warns, fails bool
	}{
		"none":                   {nodes: awseksv2.NodegroupProps{MinSize: new(0.0), MaxSize: new(2.0)}, fails: true},
		"one":                    {nodes: one, warns: true},
		"one, for one replica":   {nodes: one, values: map[string]any{"replicas": 1}},
		"two":                    {},
		"two, for three":         {values: map[string]any{"replicas": 3}, warns: true},
		"a deploy-time number":   {nodes: awseksv2.NodegroupProps{MinSize: awscdk.Token_AsNumber(awscdk.Fn_ImportValue(new("size")))}},
		"Windows":                {nodes: awseksv2.NodegroupProps{AmiType: awseksv2.NodegroupAmiType_WINDOWS_CORE_2022_X86_64}, fails: true},
		"for critical add-ons":   {nodes: taint("CriticalAddonsOnly", awseksv2.TaintEffect_NO_SCHEDULE)},
		"softly tainted":         {nodes: taint("gpu", awseksv2.TaintEffect_PREFER_NO_SCHEDULE)},
		"tainted":                {nodes: taint("gpu", awseksv2.TaintEffect_NO_SCHEDULE), fails: true},
		"tainted, but tolerated": {nodes: taint("gpu", awseksv2.TaintEffect_NO_SCHEDULE), values: map[string]any{"tolerations": []any{map[string]any{"operator": "Exists"}}}},
	} {
		t.Run(name, func(t *testing.T) {
			stack := newStack()
			cluster := nativeCluster(stack, noNodes)
			installOn(stack, cluster, func(p *cdkkarpenter.KarpenterProps) { p.HelmValues = &tc.values })
			addNodes(stack, cluster, tc.nodes) // after the construct

			if tc.fails {
				assertErrors(t, stack, "ControllerCapacity: .*Helm would time out.*EXTERNAL")
				return
			}
			assert.Equal(t, tc.warns, strings.Contains(warnings(stack), tooFewNodes))
			got := template(t, stack)
			assert.True(t, got.DependsOn(only(t, got, chartID), got.OfType("AWS::EKS::Nodegroup")[0].ID))
		})
	}
}

func TestTolerationsMustAdmitTheControllerToItsNodes(t *testing.T) {
	dedicated := func(p *cdkkarpenter.KarpenterProps) {
		p.HelmValues = &map[string]any{"tolerations": []any{map[string]any{"key": "dedicated", "operator": "Exists"}}}
	}
	stack := newStack()
	cluster := nativeCluster(stack, noNodes)
	addNodes(stack, cluster, awseksv2.NodegroupProps{Taints: &[]*awseksv2.TaintSpec{{Key: new("CriticalAddonsOnly"), Effect: awseksv2.TaintEffect_NO_SCHEDULE}}})
	installOn(stack, cluster, dedicated)
	assertErrors(t, stack, `HelmValues\["tolerations"\]: .*add {key: CriticalAddonsOnly, operator: Exists}`)

	stack = newStack()
	installOn(stack, nativeCluster(stack, noNodes), dedicated, func(p *cdkkarpenter.KarpenterProps) {
		p.ControllerCapacity = cdkkarpenter.ControllerCapacity_NODEGROUP
	})
	assert.JSONEq(t, `[{"key": "dedicated", "operator": "Exists"}, {"key": "CriticalAddonsOnly", "operator": "Exists"}]`,
		jsonOf(t, synth(t, stack).HelmValues().Get("tolerations")))
}

func TestADependencyTakesInAllBelowItsTarget(t *testing.T) {
	addonAfter := func(name string, target func(awseks.Cluster, cdkkarpenter.Karpenter) constructs.IConstruct) awscdk.Stack {
		stack := newStack()
		cluster := ownedCluster(stack)
		k := cdkkarpenter.NewKarpenter(stack, new("Karpenter"), &cdkkarpenter.KarpenterProps{Cluster: cluster})
		awseks.NewAddon(stack, new("Late"), &awseks.AddonProps{Cluster: cluster, AddonName: &name}).Node().AddDependency(target(cluster, k))
		return stack
	}
	for name, target := range map[string]func(awseks.Cluster, cdkkarpenter.Karpenter) constructs.IConstruct{
		"the cluster": func(cluster awseks.Cluster, _ cdkkarpenter.Karpenter) constructs.IConstruct { return cluster },
		"a construct with a class": func(cluster awseks.Cluster, k cdkkarpenter.Karpenter) constructs.IConstruct {
			team := constructs.NewConstruct(cluster.Stack(), new("Team"))
			cdkkarpenter.NewEC2NodeClass(team, new("nodes"), &cdkkarpenter.EC2NodeClassProps{Karpenter: k})
			return team
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := template(t, addonAfter("vpc-cni", target))
			assert.True(t, got.DependsOn(only(t, got, "Late"), only(t, got, chartID)))
			assert.False(t, got.DependsOn(only(t, got, chartID), only(t, got, "Late")))
			assertErrors(t, addonAfter("eks-pod-identity-agent", target), "Stack/Late/Resource: the controller cannot start without this add-on")
		})
	}
}

func TestSelfManagedNodesAreCounted(t *testing.T) {
	stack := newStack()
	installOn(stack, ownedCluster(stack, func(p *awseks.ClusterProps) {
		p.AuthenticationMode, p.DefaultCapacityType, p.DefaultCapacity = "", awseks.DefaultCapacityType_EC2, new(1.0)
	}))
	assert.Contains(t, warnings(stack), "gives the cluster 1 ")
}

func withExternalNodes(p *cdkkarpenter.KarpenterProps) {
	p.ControllerCapacity = cdkkarpenter.ControllerCapacity_EXTERNAL
}

func TestNodesOfALaterStackCannotServeTheController(t *testing.T) {
	stack := newStack()
	cluster := nativeCluster(stack, noNodes)
	installOn(stack, cluster)
	addNodes(siblingOf(stack, "Later"), cluster, awseksv2.NodegroupProps{})
	assertErrors(t, stack, "no others before Karpenter is installed")

	stack = newStack()
	cluster = nativeCluster(stack, noNodes)
	k := installOn(stack, cluster, withExternalNodes)
	addNodes(siblingOf(stack, "Later"), cluster, awseksv2.NodegroupProps{})
	pools := siblingOf(stack, "Pools")
	cdkkarpenter.NewEC2NodeClass(pools, new("apart"), &cdkkarpenter.EC2NodeClassProps{Karpenter: k})

	assert.NotContains(t, warnings(stack), tooFewNodes)
	assert.Regexp(t, `Later/Nodes.*class "plain".*`+outOfOrder, warnings(stack))
	assert.Len(t, *pools.Dependencies(), 2, "a class that can wait for them does")
}

func TestSpareNodesOfALaterStackAreNoConcern(t *testing.T) {
	stack := newStack()
	cluster := nativeCluster(stack)
	installOn(stack, cluster)
	addNodes(siblingOf(stack, "Later"), cluster, awseksv2.NodegroupProps{})
	assert.NotRegexp(t, tooFewNodes+"|"+outOfOrder, warnings(stack))
}

// Each case would be a cycle if the controller waited for the nodes.
func TestNodesThatWaitForUsAreNotWaitedFor(t *testing.T) {
	sharingTheRole := func(p *cdkkarpenter.KarpenterProps) { p.GrantNodeAccess = new(false) }
	for name, add := range map[string]func(home awscdk.Stack, cluster awseksv2.Cluster){
		"by a scope, through another construct": func(home awscdk.Stack, cluster awseksv2.Cluster) {
			between, scope := constructs.NewConstruct(home, new("Between")), constructs.NewConstruct(home, new("Scope"))
			awscdk.NewCfnWaitConditionHandle(between, new("Resource"), nil)
			between.Node().AddDependency(installOn(home, cluster))
			scope.Node().AddDependency(between)
			addNodes(scope, cluster, awseksv2.NodegroupProps{})
		},
		"by our role, from another stack": func(home awscdk.Stack, cluster awseksv2.Cluster) {
			k := installOn(siblingOf(home, "Scaler"), cluster, sharingTheRole)
			addNodes(siblingOf(home, "Later"), cluster, awseksv2.NodegroupProps{NodeRole: k.NodeRole()})
		},
		"by our role, from the parent stack": func(home awscdk.Stack, cluster awseksv2.Cluster) {
			k := installOn(awscdk.NewNestedStack(home, new("Scaler"), nil), cluster, sharingTheRole)
			addNodes(home, cluster, awseksv2.NodegroupProps{NodeRole: k.NodeRole()})
		},
		"by their stack, through another": func(home awscdk.Stack, cluster awseksv2.Cluster) {
			scaler, between, later := siblingOf(home, "Scaler"), siblingOf(home, "Between"), siblingOf(home, "Later")
			installOn(scaler, cluster)
			between.AddStackDependency(scaler, nil)
			later.AddStackDependency(between, nil)
			addNodes(later, cluster, awseksv2.NodegroupProps{})
		},
		"by pools nested in their stack": func(home awscdk.Stack, cluster awseksv2.Cluster) {
			k, later := installOn(siblingOf(home, "Scaler"), cluster), siblingOf(home, "Later")
			cdkkarpenter.NewEC2NodeClass(awscdk.NewNestedStack(later, new("Pools"), nil), new("apart"), &cdkkarpenter.EC2NodeClassProps{Karpenter: k})
			addNodes(later, cluster, awseksv2.NodegroupProps{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			stack := newStack()
			add(stack, nativeCluster(stack))
			got := template(t, stack)
			for _, id := range got.IDs() {
				assert.False(t, got.DependsOn(id, id), id)
			}
		})
	}
}

func TestRoutesAddedToTheSubnetsFromOutsideAreWaitedFor(t *testing.T) {
	stack := newStack()
	cluster := nativeCluster(stack)
	installOn(stack, cluster)
	awsec2.NewCfnRoute(stack, new("Transit"), &awsec2.CfnRouteProps{
		RouteTableId: (*cluster.Vpc().PrivateSubnets())[0].RouteTable().RouteTableId(), DestinationCidrBlock: new("10.9.0.0/16"), TransitGatewayId: new("tgw-01"),
	})
	got := template(t, stack)
	assert.True(t, got.DependsOn(only(t, got, plainClassID), "Transit"))
}

func TestThePodIdentityAgentIsAddedAtMostOnce(t *testing.T) {
	for name, tc := range map[string]struct {
		install *bool
		later   func(awscdk.Stack, awseksv2.Cluster)
		want    int
	}{
		"by default":       {want: 1},
		"said to be there": {install: new(false)},
		"defined later": {want: 1, later: func(stack awscdk.Stack, cluster awseksv2.Cluster) {
			awseksv2.NewAddon(stack, new("Agent"), &awseksv2.AddonProps{Cluster: cluster, AddonName: new("eks-pod-identity-agent")})
		}},
		"defined later, by the cluster's literal name": {want: 1, install: new(true), later: func(stack awscdk.Stack, _ awseksv2.Cluster) {
			awseks.NewCfnAddon(stack, new("Agent"), &awseks.CfnAddonProps{ClusterName: new("demo"), AddonName: new("eks-pod-identity-agent")})
		}},
		"brought by a service account": {want: 1, later: func(_ awscdk.Stack, cluster awseksv2.Cluster) {
			cluster.AddServiceAccount(new("app"), &awseksv2.ServiceAccountOptions{IdentityType: awseksv2.IdentityType_POD_IDENTITY})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			stack := newStack()
			cluster := nativeCluster(stack)
			installOn(stack, cluster, func(p *cdkkarpenter.KarpenterProps) { p.InstallPodIdentityAgent = tc.install })
			if tc.later != nil {
				tc.later(stack, cluster)
			}
			got := template(t, stack)
			assert.Len(t, got.OfType("AWS::EKS::Addon"), tc.want)
			for _, agent := range got.OfType("AWS::EKS::Addon") {
				assert.True(t, got.DependsOn(only(t, got, chartID), agent.ID))
			}
		})
	}
}

func TestFargateRefusesPodIdentity(t *testing.T) {
	assert.Contains(t, thrown(t, func() {
		install(func(p *cdkkarpenter.KarpenterProps) {
			p.ControllerCapacity, p.Identity = cdkkarpenter.ControllerCapacity_FARGATE, cdkkarpenter.Identity_POD_IDENTITY
		})
	}), "Identity: got POD_IDENTITY, want IRSA")

	stack := newStack()
	cluster := nativeCluster(stack)
	installOn(stack, cluster)
	cluster.AddFargateProfile(new("later"), &awseksv2.FargateProfileOptions{Selectors: &[]*awseksv2.Selector{{Namespace: new("kube-system")}}})
	assertErrors(t, stack, "Identity: a Fargate profile selects the controller's pods.*IRSA")
}

func TestAProfileThatSelectsTheControllerMeansIRSA(t *testing.T) {
	for name, tc := range map[string]struct {
		namespace string
		labels    map[string]*string
		selects   bool
	}{
		"its namespace":     {namespace: "kube-system", selects: true},
		"by wildcards":      {namespace: "kube-*", labels: map[string]*string{"app*name": new("karpente?")}, selects: true},
		"another namespace": {namespace: "default"},
		"CoreDNS alone":     {namespace: "kube-system", labels: map[string]*string{"k8s-app": new("kube-dns")}},
	} {
		t.Run(name, func(t *testing.T) {
			v1, v2 := newStack(), newStack()
			old, native := ownedCluster(v1), nativeCluster(v2)
			old.AddFargateProfile(new("own"), &awseks.FargateProfileOptions{Selectors: &[]*awseks.Selector{{Namespace: &tc.namespace, Labels: &tc.labels}}})
			native.AddFargateProfile(new("own"), &awseksv2.FargateProfileOptions{Selectors: &[]*awseksv2.Selector{{Namespace: &tc.namespace, Labels: &tc.labels}}})
			installOn(v1, old)
			installOn(v2, native)
			for _, stack := range []awscdk.Stack{v1, v2} {
				assert.Equal(t, tc.selects, len(template(t, stack).OfType("AWS::EKS::PodIdentityAssociation")) == 0)
			}
		})
	}
}

func TestANodeGroupThatFargateWouldLeaveIdleWarns(t *testing.T) {
	stack := newStack()
	cluster := nativeCluster(stack, noNodes)
	cluster.AddFargateProfile(new("own"), &awseksv2.FargateProfileOptions{Selectors: &[]*awseksv2.Selector{{Namespace: new("kube-system")}}})
	installOn(stack, cluster, func(p *cdkkarpenter.KarpenterProps) { p.ControllerCapacity = cdkkarpenter.ControllerCapacity_NODEGROUP })
	assert.Contains(t, warnings(stack), "will not run on the node group")
}

func TestALoadBalancerControllerWithNowhereToRunWarns(t *testing.T) {
	stack := newStack()
	cluster := nativeCluster(stack, noNodes, func(p *awseksv2.ClusterProps) {
		p.AlbController = &awseksv2.AlbControllerOptions{Version: awseksv2.AlbControllerVersion_V2_8_2()}
	})
	scaler := siblingOf(stack, "Scaler")
	installOn(scaler, cluster, func(p *cdkkarpenter.KarpenterProps) { p.ControllerCapacity = cdkkarpenter.ControllerCapacity_NODEGROUP })
	assert.Contains(t, warnings(scaler), "the load balancer controller has no node to run on")
}
