package conformance_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/conformance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/karpentertest"
)

const (
	helmChart          = "Custom::AWSCDK-EKS-HelmChart"
	kubernetesManifest = "Custom::AWSCDK-EKS-KubernetesResource"
)

// installation is one cluster's Karpenter. It is found by resource types and by what the real chart renders, never
// by our logical ids.
type installation struct {
	*assembly
	cluster string
	chart   resource
	// pod and account are the rendered pod template and service account, and env is the container's environment.
	pod, account karpentertest.Object
	env          map[string]string
	roleArn      string
}

func (a *assembly) installations() (all []*installation) {
	for _, chart := range a.where(func(r resource) bool { return r.text("Chart") == "karpenter" }, helmChart) {
		in := &installation{assembly: a, cluster: chart.text("ClusterName"), chart: chart, env: map[string]string{}}
		for _, object := range render(a.t, chart) {
			switch object["kind"] {
			case "Deployment":
				in.pod = object.Get("spec", "template").(map[string]any)
			case "ServiceAccount":
				in.account = object
			}
		}
		for _, variable := range in.pod.Get("spec", "containers", 0, "env").([]any) {
			variable := variable.(map[string]any)
			in.env[asText(variable["name"])] = asText(variable["value"])
		}
		in.roleArn = asText(in.account.Get("metadata", "annotations", "eks.amazonaws.com/role-arn"))
		for _, association := range in.associations() {
			assert.Empty(a.t, in.roleArn, "the controller has two identities")
			in.roleArn = association.text("RoleArn")
		}
		all = append(all, in)
	}
	return all
}

func render(t *testing.T, chart resource) (objects []karpentertest.Object) {
	var values map[string]any
	require.NoError(t, json.Unmarshal([]byte(chart.text("Values")), &values))
	version, err := release.Parse(chart.text("Version"))
	require.NoError(t, err)
	if !conformance.IsBuilt(version) {
		// The default's chart then shows where the values lead. TestChartKeysAreUpstreams holds the keys to their own line.
		version, err = release.Parse(release.Default)
		require.NoError(t, err)
	}
	rendered, err := conformance.RenderChart(version, chart.text("Chart"), chart.text("Release"), chart.text("Namespace"), values)
	require.NoError(t, err)
	for _, object := range rendered {
		objects = append(objects, object)
	}
	return objects
}

// ofCluster is like where, for resources that name their cluster.
func (in *installation) ofCluster(test func(resource) bool, types ...string) []resource {
	return in.where(func(r resource) bool {
		return r.stack.region == in.chart.stack.region && r.text("ClusterName")+r.text("Config", "clusterName") == in.cluster && (test == nil || test(r))
	}, types...)
}

func has(property, value string) func(resource) bool {
	return func(r resource) bool { return r.text(property) == value }
}

func mentions(property, value string) func(resource) bool {
	return func(r resource) bool { return strings.Contains(r.text(property), value) }
}

func (in *installation) serviceAccount() string {
	return asText(in.pod.Get("spec", "serviceAccountName"))
}

func (in *installation) associations() []resource {
	return in.ofCluster(func(r resource) bool {
		return r.text("Namespace") == in.chart.text("Namespace") && r.text("ServiceAccount") == in.serviceAccount()
	}, "AWS::EKS::PodIdentityAssociation")
}

func (in *installation) fargateProfiles() []resource {
	return in.ofCluster(nil, "AWS::EKS::FargateProfile", "Custom::AWSCDK-EKS-FargateProfile")
}

// objects returns the manifests of one kind, with their content.
func (in *installation) objects(kind string) map[resource]karpentertest.Object {
	found := map[resource]karpentertest.Object{}
	for _, r := range in.ofCluster(mentions("Manifest", `"apiVersion":"karpenter.`), kubernetesManifest) {
		var documents []karpentertest.Object
		require.NoError(in.t, json.Unmarshal([]byte(r.text("Manifest")), &documents))
		if documents[0]["kind"] == kind {
			found[r] = documents[0]
		}
	}
	return found
}

func (a *assembly) checkNoCycle(t *testing.T) {
	for _, r := range a.resources {
		assert.False(t, r.stack.DependsOn(r.ID, r.ID), "%s lies on a cycle", r)
	}
}

// IAM's quotas, in characters without white space, and in policies for one role.
const (
	maxManagedPolicy   = 6144
	maxInlinePolicies  = 10240
	maxTrustPolicy     = 2048
	maxManagedPolicies = 10
)

var arnPartition = regexp.MustCompile(`arn:([^:"]*):`)

func (a *assembly) checkPolicies(t *testing.T) {
	size := func(r resource, property string) int {
		text := r.text(property)
		assert.NotContains(t, text, "${", r)
		for _, match := range arnPartition.FindAllStringSubmatch(text, -1) {
			assert.Equal(t, r.stack.partition(), match[1], r)
		}
		return len(strings.Join(strings.Fields(text), ""))
	}
	inline, attached := map[string]int{}, map[string]int{}
	for _, r := range a.where(resource.isOurs, "AWS::IAM::Role") {
		assert.LessOrEqual(t, size(r, "AssumeRolePolicyDocument"), maxTrustPolicy, r)
		inline[r.physicalName()] += size(r, "Policies")
		attached[r.physicalName()] += len(cfn.Texts(r.get("ManagedPolicyArns")))
	}
	for _, r := range a.where(resource.isOurs, "AWS::IAM::Policy") {
		inline[r.attachedTo()] += size(r, "PolicyDocument")
	}
	managed := a.where(resource.isOurs, "AWS::IAM::ManagedPolicy")
	assert.NotEmpty(t, managed)
	for _, r := range managed {
		assert.LessOrEqual(t, size(r, "PolicyDocument"), maxManagedPolicy, r)
		attached[r.attachedTo()]++
	}
	for role := range attached {
		assert.LessOrEqual(t, inline[role], maxInlinePolicies)
		assert.LessOrEqual(t, attached[role], maxManagedPolicies)
	}
}

// attachedTo is the name of the role that a policy or instance profile has.
func (r resource) attachedTo() string { return cfn.Texts(r.get("Roles"))[0] }

func (r resource) statements() []cfn.Statement {
	statements, err := cfn.Statements(r.get("PolicyDocument"))
	require.NoError(r.stack.in.t, err)
	return statements
}

func (in *installation) checkChart(t *testing.T, want shape) {
	assert.Equal(t, in.cluster, in.env["CLUSTER_NAME"])
	assert.Equal(t, in.chart.stack.region, in.env["AWS_REGION"])
	assert.NotEmpty(t, in.env["INTERRUPTION_QUEUE"])
	for _, crds := range in.ofCluster(has("Chart", "karpenter-crd"), helmChart) {
		assert.Equal(t, in.chart.text("Version"), crds.text("Version"))
		assert.NotEmpty(t, render(t, crds))
	}
	for _, kind := range []string{"NodePool", "EC2NodeClass"} {
		for r, object := range in.objects(kind) {
			if !want.pendingLookup {
				assert.Empty(t, conformance.Refusals(object), r)
			}
		}
	}
	assert.Equal(t, want.onFargate, slices.ContainsFunc(in.fargateProfiles(), in.isSelectedBy), "whether it runs on Fargate")
	if want.adopted {
		return
	}

	role := in.one(t, "controller role", in.where(func(r resource) bool { return r.arn() == in.roleArn }, "AWS::IAM::Role"))
	trust := role.text("AssumeRolePolicyDocument")
	if want.irsa || want.onFargate {
		assert.Empty(t, in.associations())
		assert.Contains(t, trust, fmt.Sprintf(`"%s:sub":"system:serviceaccount:%s:%s"`, issuer, in.chart.text("Namespace"), in.serviceAccount()))
		assert.NotContains(t, trust, "pods.eks")
		return
	}
	assert.Len(t, in.associations(), 1)
	for _, part := range []string{"pods.eks.amazonaws.com", `"sts:AssumeRole"`, `"sts:TagSession"`} {
		assert.Contains(t, trust, part)
	}
}

// isSelectedBy reads the selectors of both kinds of Fargate profile.
func (in *installation) isSelectedBy(profile resource) bool {
	var selectors []struct {
		Namespace string
		Labels    json.RawMessage
	}
	require.NoError(in.t, json.Unmarshal([]byte(profile.text("Selectors")+profile.text("Config", "selectors")), &selectors))
	for _, selector := range selectors {
		var pairs []struct{ Key, Value string }
		labels := map[string]string{}
		_, _ = json.Unmarshal(selector.Labels, &pairs), json.Unmarshal(selector.Labels, &labels) // at most one form fits
		for _, pair := range pairs {
			labels[pair.Key] = pair.Value
		}
		matches := selector.Namespace == in.chart.text("Namespace")
		for key, value := range labels {
			matches = matches && in.pod.Get("metadata", "labels", key) == value
		}
		if matches {
			return true
		}
	}
	return false
}

func (a *assembly) one(t *testing.T, what string, found []resource) resource {
	t.Helper()
	require.Len(t, found, 1, what)
	return found[0]
}

// ours maps each of our resources to all that CloudFormation would compare on an update.
func (a *assembly) ours() map[string]string {
	all := map[string]string{}
	for _, r := range a.resources {
		if r.isOurs() {
			all[r.String()] = r.Type + " " + r.text()
		}
	}
	return all
}
