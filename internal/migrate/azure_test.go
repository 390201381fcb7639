package migrate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// parseRequirement reads "key operator value value".
func parseRequirement(text string) manifest.Requirement {
	words := strings.Fields(text)
	return manifest.Requirement{Key: words[0], Operator: words[1], Values: append([]string(nil), words[2:]...)}
}

func TestAzureLabelsWithACounterpart(t *testing.T) {
	for from, to := range map[string]string{
		"karpenter.azure.com/sku-cpu In 4 " + deployTime:     "karpenter.k8s.aws/instance-cpu In 4 " + deployTime,
		"kubernetes.azure.com/sku-cpu Lt 33":                 "karpenter.k8s.aws/instance-cpu Lt 33",
		"karpenter.azure.com/sku-memory Gt 8191":             "karpenter.k8s.aws/instance-memory Gt 8191",
		"karpenter.k8s.azure/sku-memory In 3.5 8":            "karpenter.k8s.aws/instance-memory In 3584 8192",
		"karpenter.azure.com/sku-gpu-count In 1 2":           "karpenter.k8s.aws/instance-gpu-count In 1 2",
		"karpenter.azure.com/sku-gpu-count In 0":             "karpenter.k8s.aws/instance-gpu-count DoesNotExist",
		"karpenter.azure.com/sku-gpu-count Lt 1":             "karpenter.k8s.aws/instance-gpu-count DoesNotExist",
		"karpenter.azure.com/sku-gpu-count NotIn 0":          "karpenter.k8s.aws/instance-gpu-count Gt 0",
		"karpenter.azure.com/sku-gpu-count NotIn 8":          "karpenter.k8s.aws/instance-gpu-count NotIn 8",
		"karpenter.azure.com/sku-gpu-manufacturer In NVIDIA": "karpenter.k8s.aws/instance-gpu-manufacturer In nvidia",
		"karpenter.azure.com/sku-gpu-name In T4 H100":        "karpenter.k8s.aws/instance-gpu-name In t4 h100",
		"karpenter.k8s.azure/sku-accelerator Exists":         "karpenter.k8s.aws/instance-gpu-name Exists",
		"karpenter.k8s.azure/sku-cpu-type-amd In true":       "karpenter.k8s.aws/instance-cpu-manufacturer In amd",
		"karpenter.k8s.azure/sku-cpu-type-amd DoesNotExist":  "karpenter.k8s.aws/instance-cpu-manufacturer NotIn amd",
		"kubernetes.azure.com/scalesetpriority In spot":      "karpenter.sh/capacity-type In spot",
		"kubernetes.azure.com/priority NotIn Regular":        "karpenter.sh/capacity-type NotIn on-demand",
	} {
		t.Run(from, func(t *testing.T) {
			other := parseRequirement("example.org/sku-cpu In 1")
			overlay := &manifest.NodeOverlay{Spec: manifest.NodeOverlaySpec{Requirements: manifest.Requirements{other, parseRequirement(from)}}}
			problems := Labels(overlay)
			assert.Equal(t, manifest.Requirements{other, parseRequirement(to)}, overlay.Spec.Requirements)
			assert.Empty(t, problems.Only(field.Error))
			require.Len(t, problems.Only(field.Note), 1)
			assert.Equal(t, field.Path("spec.requirements[1]"), problems[0].Path)
			assert.Empty(t, Labels(overlay))
		})
	}
}

func TestAzureLabelsWithoutOne(t *testing.T) {
	for from, want := range map[string]string{
		"karpenter.azure.com/sku-name In Standard_D4s_v5":    "use node.kubernetes.io/instance-type",
		"karpenter.azure.com/sku-family In D":                "use karpenter.k8s.aws/instance-category",
		"karpenter.k8s.azure/sku-storage-diskful Exists":     "use karpenter.k8s.aws/instance-local-nvme",
		"karpenter.k8s.azure/zone In 1":                      "use topology.kubernetes.io/zone",
		"karpenter.azure.com/sku-hyperv-generation In 2":     "no counterpart",
		"kubernetes.azure.com/mode In user":                  "no counterpart",
		"karpenter.azure.com/sku-gpu-name In T4 A10":         "a10g is a similar",
		"karpenter.azure.com/sku-gpu-name In M60":            "use karpenter.k8s.aws/instance-gpu-name",
		"karpenter.azure.com/sku-gpu-count Lt 3":             "without a GPU",
		"karpenter.azure.com/sku-gpu-count In 0 1":           "without a GPU",
		"karpenter.k8s.azure/sku-memory Gt " + deployTime:    "deploy-time",
		"karpenter.k8s.azure/sku-memory Gt NaN":              "not a whole number",
		"kubernetes.azure.com/scalesetpriority DoesNotExist": "use karpenter.sh/capacity-type",
		"karpenter.k8s.azure/sku-cpu-type-amd In maybe":      "true or for false",
	} {
		t.Run(from, func(t *testing.T) {
			pool := &manifest.NodePool{}
			pool.Spec.Template.Spec.Requirements = manifest.Requirements{parseRequirement(from)}
			problems := Labels(pool)
			require.Len(t, problems, 1)
			assert.Equal(t, field.Error, problems[0].Severity)
			assert.Contains(t, problems[0].Message, want)
			assert.Equal(t, parseRequirement(from), pool.Spec.Template.Spec.Requirements[0])
		})
	}
}

func TestAzureNodeLabels(t *testing.T) {
	pool := &manifest.NodePool{}
	pool.Spec.Template.Metadata.Labels = map[string]string{
		"team": "a", "kubernetes.azure.com/priority": "regular", "karpenter.azure.com/sku-gpu-count": "0",
	}
	errors := Labels(pool).Only(field.Error)
	assertAt(t, pool, "spec.template.metadata.labels", `{team: a, karpenter.sh/capacity-type: on-demand, karpenter.azure.com/sku-gpu-count: "0"}`)
	require.Len(t, errors, 1)
	assert.Contains(t, errors[0].Message, "use the requirement karpenter.k8s.aws/instance-gpu-count DoesNotExist")
}
