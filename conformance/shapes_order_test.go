package conformance_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/karpentertest"
)

// checkDeleteOrder wants each pool gone before its class, and each class before all that ends its nodes.
func (in *installation) checkDeleteOrder(t *testing.T, want shape) {
	classes, pools := in.objects("EC2NodeClass"), in.objects("NodePool")
	require.NotEmpty(t, pools)
	byName := map[any]resource{}
	controller := in.controllerNeeds(t, want)
	for class, object := range classes {
		byName[object.Get("metadata", "name")] = class
		for _, needed := range slices.Concat(controller, in.nodeNeeds(t, object, want)) {
			assert.True(t, class.goesBefore(needed), "%s may outlast %s (%s)", class, needed, needed.Type)
		}
	}
	for pool, object := range pools {
		class, ok := byName[object.Get("spec", "template", "spec", "nodeClassRef", "name")]
		assert.True(t, ok && pool.goesBefore(class), "%s may outlast its class", pool)
	}
	for _, needed := range controller {
		assert.True(t, needed == in.chart || in.chart.goesBefore(needed), "the controller may start before %s (%s)", needed, needed.Type)
	}
}

func (in *installation) controllerNeeds(t *testing.T, want shape) []resource {
	needs := []resource{in.chart, in.one(t, "CRD chart", in.ofCluster(has("Chart", "karpenter-crd"), helmChart))}

	policies := in.where(func(r resource) bool {
		return r.stack.region == in.chart.stack.region && mentions("PolicyDocument", "kubernetes.io/cluster/"+in.cluster+`"`)(r)
	}, "AWS::IAM::ManagedPolicy")
	require.NotEmpty(t, policies)
	for _, policy := range policies {
		assert.True(t, want.adopted || policy.attachedTo() == path.Base(in.roleArn), "%s is not the controller's", policy)
	}

	agents := in.ofCluster(has("AddonName", "eks-pod-identity-agent"), "AWS::EKS::Addon")
	isOwned := len(in.where(nil, "AWS::EKS::Cluster", "Custom::AWSCDK-EKS-Cluster")) > 0
	if (isOwned || want.installsAgent) && len(in.associations()) > 0 {
		assert.Len(t, agents, 1)
	} else {
		assert.Empty(t, agents)
	}

	if want.irsa || want.onFargate {
		needs = append(needs, in.where(nil, "AWS::IAM::OIDCProvider", "Custom::AWSCDKOpenIdConnectProvider")...)
	}
	if !want.adopted {
		queue := in.one(t, "queue", in.where(func(r resource) bool { return r.physicalName() == in.env["INTERRUPTION_QUEUE"] }, "AWS::SQS::Queue"))
		needs = append(needs, queue,
			in.one(t, "queue policy", in.where(mentions("Queues", queue.physicalName()), "AWS::SQS::QueuePolicy")),
			in.one(t, "rule", in.where(mentions("Targets", queue.arn()), "AWS::Events::Rule")))
	}

	compute := slices.Concat(in.ofCluster(nil, "AWS::EKS::Nodegroup"), in.fargateProfiles(), in.where(nil, "AWS::AutoScaling::AutoScalingGroup"))
	assert.True(t, len(compute) > 0 || !isOwned, "the controller has nothing to run on")

	return slices.Concat(needs, policies, agents, compute, in.associations(),
		in.where(nil, "AWS::EC2::Route", "AWS::EC2::NatGateway", "AWS::EC2::VPCGatewayAttachment",
			"AWS::EC2::SubnetRouteTableAssociation", "AWS::EC2::VPCEndpoint"))
}

// nodeNeeds follows a class to its profile, its role, that role's access and the controller's right to pass it.
func (in *installation) nodeNeeds(t *testing.T, class karpentertest.Object, want shape) []resource {
	if want.adopted {
		return in.passing(t, asText(class.Get("spec", "role")))
	}
	profile := in.one(t, "profile", in.where(func(r resource) bool {
		return r.physicalName() == class.Get("spec", "instanceProfile")
	}, "AWS::IAM::InstanceProfile"))
	role := profile.attachedTo()
	windows := strings.HasPrefix(asText(class.Get("spec", "amiSelectorTerms", 0, "alias")), "windows")

	var access resource
	if want.awsAuth {
		assert.Empty(t, in.ofCluster(nil, "AWS::EKS::AccessEntry"))
		access = in.one(t, "aws-auth", in.ofCluster(mentions("Manifest", `"aws-auth"`), kubernetesManifest))
		_, after, _ := strings.Cut(access.text("Manifest"), ":role/"+role)
		mapping, _, _ := strings.Cut(after, "]")
		assert.Contains(t, mapping, "system:nodes")
		assert.Equal(t, windows, strings.Contains(mapping, "eks:kube-proxy-windows"))
		assert.NotContains(t, after, ":role/"+role, "the role is mapped twice")
	} else {
		access = in.one(t, "access entry", in.ofCluster(mentions("PrincipalArn", ":role/"+role), "AWS::EKS::AccessEntry"))
		assert.Equal(t, map[bool]string{false: "EC2_LINUX", true: "EC2_WINDOWS"}[windows], access.text("Type"))
	}
	return append(in.passing(t, role), profile, access)
}

// passing returns the one policy by which the controller may pass a role.
func (in *installation) passing(t *testing.T, role string) []resource {
	return []resource{in.one(t, "policies that pass "+role, in.where(func(r resource) bool {
		return r.isOurs() && (in.roleArn == "" || r.attachedTo() == path.Base(in.roleArn)) &&
			slices.ContainsFunc(r.statements(), func(s cfn.Statement) bool {
				return slices.Contains(s.Action, "iam:PassRole") && slices.ContainsFunc(s.Resource, func(arn string) bool { return path.Base(arn) == role })
			})
	}, "AWS::IAM::ManagedPolicy", "AWS::IAM::Policy"))}
}
