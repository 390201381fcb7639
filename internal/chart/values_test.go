package chart

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// resolvable stands in for a jsii object.
type resolvable struct{ _ byte }

var numberToken = math.Float64frombits(0xFBFF_0000_0001_0007)

func least() Settings {
	return Settings{Version: release.Version{Minor: 14, Chart: "1.14.1"}, ClusterName: "prod", ServiceAccount: "karpenter", Region: "eu-west-1"}
}

func most() Settings {
	s := least()
	s.QueueName, s.IRSARoleArn, s.ImageRepository = "events", "arn:role", "mirror/controller"
	s.Isolated, s.ZonalShift, s.Gates = true, true, []string{"nodeOverlay", "nodeOverlay"}
	return s
}

func parse(t *testing.T, source string) (m map[string]any) {
	require.NoError(t, json.Unmarshal([]byte(source), &m), source)
	return m
}

func TestValuesOfOurOwn(t *testing.T) {
	const resources = `"resources": {"requests": {"cpu": "1", "memory": "1Gi"}, "limits": {"cpu": "1", "memory": "1Gi"}}`
	got, problems := Values(least(), nil)
	assert.Empty(t, problems)
	assert.Equal(t, parse(t, `{
		"dnsPolicy": "Default", "serviceAccount": {"create": true, "name": "karpenter"}, "settings": {"clusterName": "prod"},
		"controller": {"env": [{"name": "AWS_REGION", "value": "eu-west-1"}], `+resources+`}}`), got)

	got, problems = Values(most(), nil)
	assert.Empty(t, problems)
	assert.Equal(t, parse(t, `{
		"dnsPolicy": "Default",
		"serviceAccount": {"create": true, "name": "karpenter", "annotations": {"eks.amazonaws.com/role-arn": "arn:role"}},
		"settings": {"clusterName": "prod", "interruptionQueue": "events", "isolatedVPC": true, "enableZonalShift": true,
			"featureGates": {"nodeOverlay": true}},
		"extraVolumes": [{"name": "aws-iam-token", "projected": {"sources": [
			{"serviceAccountToken": {"audience": "sts.amazonaws.com", "expirationSeconds": 86400, "path": "token"}}]}}],
		"controller": {"image": {"repository": "mirror/controller"}, `+resources+`,
			"extraVolumeMounts": [{"name": "aws-iam-token", "mountPath": "/var/run/secrets/eks.amazonaws.com/serviceaccount", "readOnly": true}],
			"env": [{"name": "AWS_REGION", "value": "eu-west-1"}, {"name": "CONTROLLER_ROLE_ARN", "value": "arn:role"},
				{"name": "AWS_ROLE_ARN", "value": "arn:role"},
				{"name": "AWS_WEB_IDENTITY_TOKEN_FILE", "value": "/var/run/secrets/eks.amazonaws.com/serviceaccount/token"}]}}`), got)
}

func TestValuesOfTheUser(t *testing.T) {
	const region = `{"name": "AWS_REGION", "value": "eu-west-1"}`
	env, resources := []string{"controller", "env"}, []string{"controller", "resources"}
	for name, tc := range map[string]struct {
		user string
		at   []string
		want string
	}{
		"beside ours":      {`{"settings": {"batchMaxDuration": "5s"}}`, []string{"settings"}, `{"batchMaxDuration": "5s", "clusterName": "prod"}`},
		"over a default":   {`{"dnsPolicy": "ClusterFirst"}`, []string{"dnsPolicy"}, `"ClusterFirst"`},
		"own account":      {`{"serviceAccount": {"create": false}}`, []string{"serviceAccount"}, `{"create": false, "name": "karpenter"}`},
		"null":             {`{"affinity": {"podAntiAffinity": null}}`, []string{"affinity"}, `{"podAntiAffinity": null}`},
		"variables":        {`{"controller": {"env": [{"name": "A", "value": "1"}]}}`, env, `[` + region + `, {"name": "A", "value": "1"}]`},
		"null variables":   {`{"controller": {"env": null}}`, env, `[` + region + `]`},
		"the same region":  {`{"controller": {"env": [` + region + `]}}`, env, `[` + region + `]`},
		"false":            {`{"settings": {"ignoreDRARequests": false}}`, []string{"settings", "ignoreDRARequests"}, `"false"`},
		"zero":             {`{"settings": {"vmMemoryOverheadPercent": 0}}`, []string{"settings", "vmMemoryOverheadPercent"}, `"0"`},
		"tag alone":        {`{"controller": {"image": {"tag": "x"}}}`, []string{"controller", "image"}, `{"tag": "x", "digest": ""}`},
		"tag and digest":   {`{"controller": {"image": {"tag": "x", "digest": "d"}}}`, []string{"controller", "image"}, `{"tag": "x", "digest": "d"}`},
		"a larger request": {`{"controller": {"resources": {"requests": {"cpu": 2}}}}`, resources, `{"requests": {"cpu": 2, "memory": "1Gi"}, "limits": {"memory": "1Gi"}}`},
		"no CPU limit":     {`{"controller": {"resources": {"limits": {"cpu": null}}}}`, resources, `{"requests": {"cpu": "1", "memory": "1Gi"}, "limits": {"memory": "1Gi"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			user := parse(t, tc.user)
			got, problems := Values(least(), user)
			assert.Empty(t, problems)
			assert.Equal(t, parse(t, `{"v": `+tc.want+`}`)["v"], values.Get(got, tc.at...))
			assert.Equal(t, parse(t, tc.user), user, "the caller's map is unchanged")
		})
	}
}

func TestGates(t *testing.T) {
	static, reserved := &manifest.NodePool{}, &manifest.EC2NodeClass{}
	static.Spec.Replicas = new(0.0)
	reserved.Spec.CapacityReservationSelectorTerms = make([]manifest.CapacityReservationTerm, 1)
	for object, want := range map[manifest.Object][]string{
		&manifest.NodePool{}: nil, &manifest.EC2NodeClass{}: nil,
		&manifest.NodeOverlay{}: {"nodeOverlay"}, static: {"staticCapacity"}, reserved: {"reservedCapacity"},
	} {
		assert.Equal(t, want, Gates(object))
		for _, gate := range want {
			assert.Contains(t, Keys(release.Version{Minor: 9}), "settings.featureGates."+gate)
		}
	}
}

func TestReplicas(t *testing.T) {
	const unknown = -1
	for value, want := range map[any]int{0.0: 0, 3.0: 3, "1": 1, nil: 1, numberToken: unknown, "${Token[TOKEN.1]}": unknown, &resolvable{}: unknown} {
		got, known := Replicas(map[string]any{"replicas": value})
		assert.Equal(t, want != unknown, known, value)
		assert.Equal(t, max(want, 0), got, value)
	}
	got, known := Replicas(nil)
	assert.True(t, known)
	assert.Equal(t, 2, got)
}
