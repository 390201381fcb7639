package controller

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hosting"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Nodegroup is how the controller's own nodes are made. Either version may be nil.
type Nodegroup struct {
	Version, ReleaseVersion *string
	InstanceTypes           []string
	Arm                     bool
	Count                   float64
}

// AddNodegroup gives the controller nodes of its own. The survey finds the group, as it does the user's own.
func (c *Config) AddNodegroup(role awsiam.IRole) {
	c.hasNodegroup = true
	image, count := "AL2023_x86_64_STANDARD", &c.Nodegroup.Count
	if c.Nodegroup.Arm {
		image = "AL2023_ARM_64_STANDARD"
	}
	group := awseks.NewCfnNodegroup(c.Scope, new("ControllerNodes"), &awseks.CfnNodegroupProps{
		ClusterName:    &c.Cluster.Ref,
		NodeRole:       role.RoleArn(),
		Subnets:        cdkx.AnyList(c.Network.SubnetIDs),
		AmiType:        &image,
		Version:        c.Nodegroup.Version,
		ReleaseVersion: c.Nodegroup.ReleaseVersion,
		InstanceTypes:  jsii.Strings(c.Nodegroup.InstanceTypes...),
		ScalingConfig:  &awseks.CfnNodegroup_ScalingConfigProperty{MinSize: count, DesiredSize: count, MaxSize: count},
		Taints: []any{&awseks.CfnNodegroup_TaintProperty{
			Key: new(hosting.CriticalAddonsTaint), Value: new("true"), Effect: new("NO_SCHEDULE"),
		}},
	})
	c.keep(role, c.Pin(group, stacks.ControllerNodes))
	cdkx.Node(group).AddDependency(c.Network.Vpc)
}

// Check reports whether the controller's pods have somewhere to run. It comes after Render.
func (c *Controller) Check(app cluster.Contents) field.Problems {
	problems := c.checkTrust()
	for _, group := range app.AL2Nodegroups {
		if !c.Target.Kubernetes.HasAL2() {
			problems.Warnf(rule.ControllerCapacity, field.Path(cdkx.Path(group)), "this node group asks for Amazon Linux 2, which has no "+
				"image for Kubernetes %s, so it cannot be created; give it an AL2023 AmiType, or turn on the CDK flag @aws-cdk/aws-eks:defaultToAL2023", c.Target.Kubernetes)
		}
	}
	release := hosting.Controller{Namespace: c.Helm.Namespace, Release: c.Helm.Release, Values: c.values}
	if app.Fargate.Select(release.Pod()) && !c.IRSA {
		problems.Errorf(rule.ControllerCapacity, "Identity", "a Fargate profile selects the controller's pods, and Fargate has no Pod Identity; set it to IRSA")
	}
	if app.AgentWaits && !c.IRSA {
		problems.Errorf(rule.ControllerCapacity, field.Path(cdkx.Path(app.PodIdentityAgent)), "the controller cannot start without this add-on, "+
			"which depends on Karpenter or on a construct that holds its charts, such as the cluster; remove that dependency")
	}
	if c.Cluster.Owned && !c.HasExternalNodes && !c.OnFargate && !app.Fargate.MaySelect(release.Pod()) {
		problems = append(problems, checkNodes(release, app)...)
	}
	return problems
}

// checkNodes only warns of too few nodes, since Helm 3 is content with all replicas but one.
func checkNodes(release hosting.Controller, app cluster.Contents) (problems field.Problems) {
	nodes := 0.0
	for kind, count := range app.Nodes {
		if release.RunsOn(kind) {
			nodes += count
		}
	}
	switch replicas, known := chart.Replicas(release.Values); {
	case known && nodes >= float64(replicas):
	case nodes == 0 && !app.IsPartial && app.Nodes[hosting.Critical] > 0:
		problems.Errorf(rule.ControllerCapacity, field.Path("HelmValues").Key("tolerations"), "this replaces the chart's own list, so "+
			"the controller would not run on its nodes, and Helm would time out; add {key: %s, operator: Exists}", hosting.CriticalAddonsTaint)
	case nodes == 0 && !app.IsPartial:
		problems.Errorf(rule.ControllerCapacity, "ControllerCapacity", "the controller cannot run on Karpenter's own nodes, and the app "+
			"gives the cluster no others before Karpenter is installed, so Helm would time out; add nodes, or set this to NODEGROUP or "+
			"FARGATE, or to EXTERNAL if the cluster has nodes from outside the app")
	case known:
		problems.Warnf(rule.ControllerCapacity, "Cluster", "the controller's %d replicas each need a node that Karpenter does not "+
			"manage, and the app gives the cluster %g before Karpenter is installed, so Helm may time out; add nodes, set "+
			`ControllerCapacity, or lower "replicas" in HelmValues`, replicas, nodes)
	}
	return problems
}
