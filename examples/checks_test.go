package examples_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cdkkarpenter/cdkkarpenter/karpentertest"
)

const (
	capacityType = "karpenter.sh/capacity-type"
	architecture = "kubernetes.io/arch"
	helmChart    = "Custom::AWSCDK-EKS-HelmChart"
)

func in(values ...string) []karpentertest.Requirement {
	return []karpentertest.Requirement{{Operator: "In", Values: values}}
}

// checks holds, for each folder, what its example is there to show.
var checks = map[string]func(*testing.T, assembly){
	"quickstart": func(t *testing.T, app assembly) {
		k := app.karpenter("Quickstart")
		assert.Equal(t, []string{"databases", "default", "graviton"}, slices.Sorted(maps.Keys(k.NodePools())))
		assert.Equal(t, in("spot"), k.NodePool("default").Requirements(capacityType))
		assert.Equal(t, in("arm64"), k.NodePool("graviton").Requirements(architecture))
		assert.Equal(t, "120Gi", k.EC2NodeClass("databases").Get("spec", "blockDeviceMappings", 0, "ebs", "volumeSize"))
		assert.Contains(t, k.ControllerPolicy().Actions(), "ec2:CreateFleet")
	},
	"spot-fallback": func(t *testing.T, app assembly) {
		k := app.karpenter("SpotFallback")
		spot, fallback := k.NodePool("spot"), k.NodePool("on-demand")
		assert.Equal(t, in("spot"), spot.Requirements(capacityType))
		assert.Equal(t, in("arm64"), spot.Requirements(architecture))
		assert.Equal(t, in("c", "m", "r"), spot.Requirements("karpenter.k8s.aws/instance-category"))
		assert.Equal(t, []karpentertest.Requirement{{Operator: "Gt", Values: []string{"5"}}}, spot.Requirements("karpenter.k8s.aws/instance-generation"))
		assert.Equal(t, 100.0, spot.Get("spec", "weight"))
		assert.Equal(t, in("on-demand"), fallback.Requirements(capacityType))
		assert.Nil(t, fallback.Get("spec", "weight"))
		assert.Equal(t, "al2023@latest", k.EC2NodeClass("default").Get("spec", "amiSelectorTerms", 0, "alias"))
	},
	"gpu": func(t *testing.T, app assembly) {
		pool := app.karpenter("Gpu").NodePool("gpu")
		assert.Equal(t, "true", pool.Get("spec", "template", "metadata", "labels", "nvidia.com/gpu.present"))
		assert.Equal(t, "nvidia.com/gpu", pool.Get("spec", "template", "spec", "taints", 0, "key"))
		assert.Equal(t, "8", pool.Get("spec", "limits", "nvidia.com/gpu"))
		var charts []any
		for _, chart := range app.template("Gpu").OfType(helmChart) {
			charts = append(charts, chart.Properties["Chart"])
		}
		assert.Contains(t, charts, "nvidia-device-plugin")
	},
	"bottlerocket-kms": func(t *testing.T, app assembly) {
		k := app.karpenter("BottlerocketKms")
		class := k.EC2NodeClass("bottlerocket")
		assert.Equal(t, "bottlerocket@v1.60.0", class.Get("spec", "amiSelectorTerms", 0, "alias"))
		assert.Contains(t, class.Get("spec", "userData"), `"vm.max_map_count" = "262144"`)
		key := "${" + app.template("BottlerocketKms").OfType("AWS::KMS::Key")[0].ID + ".Arn}"
		for device := range 2 {
			assert.Equal(t, key, class.Get("spec", "blockDeviceMappings", device, "ebs", "kmsKeyID"))
			assert.Equal(t, true, class.Get("spec", "blockDeviceMappings", device, "ebs", "encrypted"))
		}
		assert.Equal(t, []string{key}, k.ControllerPolicy().Resources("kms:CreateGrant"))
	},
	"auto-mode": func(t *testing.T, app assembly) {
		k := app.karpenter("AutoMode")
		assert.Equal(t, in("c", "m", "r"), k.NodePool("spot").Requirements("eks.amazonaws.com/instance-category"))
		assert.Equal(t, "default", k.NodePool("spot").Get("spec", "template", "spec", "nodeClassRef", "name"))
		assert.Equal(t, "200Gi", k.AutoModeNodeClass("encrypted").Get("spec", "ephemeralStorage", "size"))
		assert.Empty(t, app.template("AutoMode").OfType(helmChart))
	},
	"budgets": func(t *testing.T, app assembly) {
		pool := app.karpenter("Budgets").NodePool("web")
		assert.Equal(t, []any{
			map[string]any{"nodes": "20%"},
			map[string]any{"nodes": "5"},
			map[string]any{"nodes": "0", "reasons": []any{"Underutilized", "Drifted"}, "schedule": "0 8 * * mon-fri", "duration": "10h"},
		}, pool.Get("spec", "disruption", "budgets"))
		assert.Equal(t, "Never", pool.Get("spec", "template", "spec", "expireAfter"))
	},
	"reserved-capacity": func(t *testing.T, app assembly) {
		k := app.karpenter("ReservedCapacity")
		assert.Equal(t, in("reserved", "on-demand"), k.NodePool("reserved").Requirements(capacityType))
		assert.Equal(t, "${Reservation}", k.EC2NodeClass("reserved").Get("spec", "capacityReservationSelectorTerms", 0, "id"))
	},
	"imported-cluster": func(t *testing.T, app assembly) {
		k := app.karpenter("ImportedCluster")
		assert.Equal(t, "existing", k.HelmValues().Get("settings", "clusterName"))
		class := k.EC2NodeClass("default")
		assert.Equal(t, "subnet-0123456789abcdef1", class.Get("spec", "subnetSelectorTerms", 1, "id"))
		assert.Equal(t, "sg-0123456789abcdef0", class.Get("spec", "securityGroupSelectorTerms", 0, "id"))
	},
	"fargate": func(t *testing.T, app assembly) {
		values := app.karpenter("Fargate").HelmValues()
		assert.Regexp(t, `^\$\{KarpenterControllerRole\w+\.Arn\}$`, values.Get("serviceAccount", "annotations", "eks.amazonaws.com/role-arn"))
		assert.Contains(t, values.Get("controller", "env"), map[string]any{"name": "AWS_REGION", "value": "${AWS::Region}"})
		assert.Empty(t, app.template("Fargate").OfType("AWS::EKS::Nodegroup"))
	},
	"platform": func(t *testing.T, app assembly) {
		assert.Len(t, app.stacks(), 3)
		assert.Contains(t, string(app.templateText("Platform-prod")), `"karpenter-prod:KubectlServiceToken"`)
		assert.Equal(t, "platform", app.karpenter("Platform-dev").EC2NodeClass("general").Field(t, "spec", "tags", "team"))
	},
	"team": func(t *testing.T, app assembly) {
		assert.Len(t, app.stacks(), 3)
		assert.Empty(t, app.template("Search-prod").OfType(helmChart))
		prod := app.karpenter("Search-prod")
		assert.Equal(t, "400", prod.NodePool("search").Field(t, "spec", "limits", "cpu"))
		assert.Equal(t, "336h", prod.NodePool("search").Field(t, "spec", "template", "spec", "expireAfter"))
		assert.Equal(t, map[string]any{"team": "search", "managed-by": "karpenter"}, prod.EC2NodeClass("search").Field(t, "spec", "tags"))
	},
	"multi-stack": func(t *testing.T, app assembly) {
		assert.Equal(t, "search", app.karpenter("Search").NodePool("search-indexers").Get("spec", "template", "spec", "nodeClassRef", "name"))
		assert.Contains(t, app.karpenter("Platform").ControllerPolicy().Actions(), "ec2:CreateFleet")
		stacks := app.stacks()
		assert.Contains(t, stacks["Search"].Dependencies, "Platform")
		assert.Contains(t, stacks["Platform"].Dependencies, "Cluster")
		assert.Contains(t, stacks["Cluster"].Dependencies, "Network")
	},
}
