package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

// criticalAddonsTaint is the one taint that the chart tolerates by default, as CoreDNS does.
const criticalAddonsTaint = "CriticalAddonsOnly"

func (s *settings) controllerPods() podSelector {
	return podSelector{Namespace: s.namespace, Labels: map[string]string{
		"app.kubernetes.io/name": controllerChart, "app.kubernetes.io/instance": s.release,
	}}
}

func (k *karpenter) addControllerCapacity() {
	if k.props.ControllerCapacity == ControllerCapacity_NODEGROUP {
		k.addControllerNodegroup()
	}
	if k.needsProfile {
		k.addControllerFargateProfile()
	}
}

func (k *karpenter) addControllerNodegroup() {
	role := k.newNodeRole("ControllerNodeRole")
	group := awseks.NewCfnNodegroup(k, new("ControllerNodes"), &awseks.CfnNodegroupProps{
		ClusterName:   &k.cluster.ref,
		NodeRole:      role.RoleArn(),
		Subnets:       anyList(k.subnetIDs),
		AmiType:       new("AL2023_x86_64_STANDARD"),
		InstanceTypes: jsii.Strings("t3.medium"),
		ScalingConfig: &awseks.CfnNodegroup_ScalingConfigProperty{MinSize: new(2.0), DesiredSize: new(2.0), MaxSize: new(2.0)},
		Taints: []any{&awseks.CfnNodegroup_TaintProperty{
			Key: new(criticalAddonsTaint), Value: new("true"), Effect: new("NO_SCHEDULE"),
		}},
	})
	k.pin(group, "ControllerNodes")
	group.Node().AddDependency(k.vpc)
	if k.cluster.usesAwsAuth() {
		// EKS maps the role by itself, but the app's aws-auth would overwrite that.
		k.mapRole(&nodeAccess{role: role})
	}
}

func (k *karpenter) addControllerFargateProfile() {
	pods := k.controllerPods()
	delete(pods.Labels, "app.kubernetes.io/name") // HelmValues can change it; the release's name is enough

	var scope constructs.Construct = k
	if k.cluster.owned {
		scope = k.cluster.scope()
	}
	role, resource := k.newRole(scope, "FargateRole", &awsiam.RoleProps{
		AssumedBy:       awsiam.NewServicePrincipal(new("eks-fargate-pods.amazonaws.com"), nil),
		ManagedPolicies: awsManagedPolicies("AmazonEKSFargatePodExecutionRolePolicy"),
	})
	explain(resource, findingNodePolicies)

	if k.cluster.owned {
		k.pin(k.cluster.addFargateProfile("karpenter-controller", role, k.vpc, k.subnets, pods), "FargateProfile")
		return
	}
	var labels []any
	for key, value := range pods.Labels {
		labels = append(labels, &awseks.CfnFargateProfile_LabelProperty{Key: &key, Value: &value})
	}
	k.pin(awseks.NewCfnFargateProfile(k, new("FargateProfile"), &awseks.CfnFargateProfileProps{
		ClusterName:         &k.cluster.ref,
		PodExecutionRoleArn: role.RoleArn(),
		Subnets:             jsii.Strings(k.subnetIDs...),
		Selectors:           []any{&awseks.CfnFargateProfile_SelectorProperty{Namespace: &pods.Namespace, Labels: labels}},
	}), "FargateProfile")
}

// addPodIdentityAgent waits for synthesis, since a second copy of the add-on, defined later, would fail the deploy.
func (k *karpenter) addPodIdentityAgent(found *survey) {
	if k.identity != Identity_POD_IDENTITY || found.hasPodIdentityAgent || !valueOr(k.props.InstallPodIdentityAgent, k.cluster.owned) {
		return
	}
	if k.cluster.owned {
		k.require(k.cluster.podIdentityAgent())
		return
	}
	agent := awseks.NewCfnAddon(k, new("PodIdentityAgent"), &awseks.CfnAddonProps{ClusterName: &k.cluster.ref, AddonName: new(podIdentityAgent)})
	k.pin(agent, "PodIdentityAgent")
	k.require(agent)
}

func (k *karpenter) checkCapacity(found *survey, values map[string]any) {
	for _, group := range found.al2Nodegroups {
		if !k.target.Kubernetes.HasAL2() {
			k.problems.Notef(ruleControllerCapacity, field.Path(*group.Node().Path()), "this node group asks for Amazon Linux 2, which has no "+
				"image for Kubernetes %s; give it an AL2023 AmiType, or turn on the CDK flag @aws-cdk/aws-eks:defaultToAL2023", k.target.Kubernetes)
		}
	}
	selected := found.fargateSelects(k.controllerPods())
	if selected && k.identity == Identity_POD_IDENTITY {
		k.problems.Errorf(ruleControllerCapacity, "Identity", "a Fargate profile selects the controller's pods, and Fargate has no Pod Identity; set it to IRSA")
	}
	counted := found.nodes()
	nodes := counted.general + counted.critical
	if _, customTolerations := values["tolerations"]; customTolerations {
		nodes += counted.tainted
	}
	replicas, known := chart.Replicas(values)
	if k.cluster.owned && !k.onFargate && !selected && known && nodes < float64(replicas) {
		k.problems.Warnf(ruleControllerCapacity, "Cluster", "the controller's %d replicas each need a node that Karpenter does not "+
			"manage, and the app gives the cluster %g before it, so Helm would wait in vain; add nodes, set ControllerCapacity, "+
			`or lower "replicas" in HelmValues`, replicas, nodes)
	}
}
