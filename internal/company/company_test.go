package company

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPinnedImages(t *testing.T) {
	const eks = "/aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/standard/"
	for _, tc := range []struct {
		key, value string
		pinned     bool
	}{
		{"alias", "al2023@v20251103", true},
		{"alias", "bottlerocket@latest", false},
		{"alias", "al2023@${Token[TOKEN.1]}", false},
		{"id", "ami-0123456789abcdef0", true},
		{"id", "${Token[TOKEN.1]}", true},
		{"name", "golden-2026-05", true},
		{"name", "golden-*", false},
		{"owner", "self", false},
		{"ssmParameter", eks + "recommended/image_id", false},
		{"ssmParameter", eks + "amazon-eks-node-al2023-x86_64-standard-1.34-v20251103/image_id", true},
		{"ssmParameter", "/aws/service/bottlerocket/aws-k8s-1.34/x86_64/latest/image_id", false},
		{"ssmParameter", "/aws/service/bottlerocket/aws-k8s-1.34/x86_64/1.49.0/image_id", true},
		{"ssmParameter", "/images/golden", false},
		{"ssmParameter", "/images/golden:7", true},
	} {
		class := map[string]any{"kind": "EC2NodeClass", "spec": map[string]any{"amiSelectorTerms": []any{map[string]any{tc.key: tc.value}}}}
		assert.Equal(t, tc.pinned, len(PinnedImages(class)) == 0, "%s: %s", tc.key, tc.value)
	}
}

func TestRequiredLimits(t *testing.T) {
	pool := func(key string, value any) map[string]any {
		return map[string]any{"kind": "NodePool", "spec": map[string]any{key: value}}
	}
	assert.Empty(t, RequiredLimits(pool("limits", map[string]any{"memory": "1Ti"}), nil))
	assert.Len(t, RequiredLimits(pool("limits", map[string]any{"nvidia.com/gpu": "8"}), nil), 1)
	assert.Len(t, RequiredLimits(pool("limits", map[string]any{"memory": "1Ti", "cpu": nil}), []string{"cpu", "memory"}), 1)
	assert.Empty(t, RequiredLimits(pool("replicas", 3.0), []string{"cpu"}))
}

func TestRequiredTags(t *testing.T) {
	for _, kind := range []string{"EC2NodeClass", "NodeClass"} {
		class := map[string]any{"kind": kind, "spec": map[string]any{"tags": map[string]any{"team": "search", "owner": ""}}}
		assert.Len(t, RequiredTags(class, []string{"team", "owner", "cost-center"}), 2, kind)
	}
	assert.Empty(t, RequiredTags(map[string]any{"kind": "NodePool"}, []string{"team"}))
}
