package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

func TestIRSAMountsATokenBesideTheUsersOwnVolumes(t *testing.T) {
	named := func(name string) []any { return []any{map[string]any{"name": name}} }
	for name, tc := range map[string]struct {
		user    map[string]any
		volumes []string
		mounts  bool
	}{
		"no values":      {nil, []string{"aws-iam-token"}, true},
		"another volume": {map[string]any{"extraVolumes": named("certificates")}, []string{"certificates", "aws-iam-token"}, true},
		"their token":    {map[string]any{"extraVolumes": named("aws-iam-token")}, []string{"aws-iam-token"}, false},
		"their file":     {map[string]any{"controller": map[string]any{"env": named("AWS_WEB_IDENTITY_TOKEN_FILE")}}, nil, false},
		"a deploy's":     {map[string]any{"extraVolumes": "${Token[TOKEN.1]}"}, nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			merged, problems := Values(Settings{Version: release.Version{Minor: 14}, ServiceAccount: "karpenter", IRSARoleArn: "arn:role"}, tc.user)
			require.Empty(t, problems)
			var volumes []string
			entries, _ := merged["extraVolumes"].([]any)
			for _, entry := range entries {
				volumes = append(volumes, entry.(map[string]any)["name"].(string))
			}
			assert.Equal(t, tc.volumes, volumes)
			assert.Equal(t, tc.mounts, values.Get(merged, "controller", "extraVolumeMounts") != nil)
			assert.Contains(t, values.Get(merged, "controller", "env"), map[string]any{"name": "CONTROLLER_ROLE_ARN", "value": "arn:role"})
		})
	}
}

func TestATokenFileOfTheUserComesWithTheRole(t *testing.T) {
	role := map[string]any{"name": "AWS_ROLE_ARN", "value": "arn:role"}
	file := map[string]any{"name": "AWS_WEB_IDENTITY_TOKEN_FILE", "value": "/token"}
	for _, env := range [][]any{{file}, {role, file}} {
		merged, problems := Values(Settings{Version: release.Version{Minor: 14}, ServiceAccount: "karpenter", IRSARoleArn: "arn:role"},
			map[string]any{"controller": map[string]any{"env": env}})
		require.Empty(t, problems)
		assert.Subset(t, values.Get(merged, "controller", "env"), []any{role, file})
	}
}
