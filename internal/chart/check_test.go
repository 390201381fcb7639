package chart

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

func on(minor int) Settings {
	s := least()
	s.Version = release.Version{Minor: minor, Chart: fmt.Sprintf("1.%d.0", minor)}
	return s
}

func withVariable(entry string) string { return `{"controller": {"env": [` + entry + `]}}` }

func TestOneMistakeGetsOneError(t *testing.T) {
	const firstVariable = `["controller"]["env"][0]`
	for _, tc := range []struct {
		settings   Settings
		user       string
		rule       field.Rule
		path, text string
	}{
		{least(), `{"settings": {"clusterName": "other"}}`, ruleOwned, `["settings"]["clusterName"]`, `got "other", but the construct sets it to "prod"; remove it, and use KarpenterProps.Cluster`},
		{least(), `{"settings": {"clusterName": null}}`, ruleOwned, `["settings"]["clusterName"]`, "got null"},
		{least(), `{"settings": {"interruptionQueue": "q"}}`, ruleOwned, `["settings"]["interruptionQueue"]`, "InterruptionQueue or HandleInterruptions"},
		{most(), `{"settings": {"interruptionQueue": ""}}`, ruleOwned, `["settings"]["interruptionQueue"]`, "HandleInterruptions"},
		{least(), `{"settings": {"isolatedVPC": true}}`, ruleOwned, `["settings"]["isolatedVPC"]`, "IsolatedVpc"},
		{least(), `{"settings": {"enableZonalShift": true}}`, ruleOwned, `["settings"]["enableZonalShift"]`, "KarpenterProps.ZonalShift"},
		{most(), `{"settings": {"featureGates": {"nodeOverlay": false}}}`, ruleOwned, `["settings"]["featureGates"]["nodeOverlay"]`, "needs this gate"},
		{least(), `{"serviceAccount": {"name": "x"}}`, ruleOwned, `["serviceAccount"]["name"]`, "ServiceAccountName"},
		{least(), `{"serviceAccount": {"annotations": {"eks.amazonaws.com/role-arn": "x"}}}`, ruleOwned, `["serviceAccount"]["annotations"]["eks.amazonaws.com/role-arn"]`, "Identity"},
		{most(), `{"additionalAnnotations": {"eks.amazonaws.com/role-arn": "x"}}`, ruleOwned, `["additionalAnnotations"]["eks.amazonaws.com/role-arn"]`, "Identity"},
		{most(), `{"serviceAccount": {"annotations": null}}`, ruleOwned, `["serviceAccount"]["annotations"]`, "Identity"},
		{most(), `{"controller": {"image": {"repository": "x"}}}`, ruleOwned, `["controller"]["image"]["repository"]`, "ImageRepository"},
		{most(), `{"settings": null}`, ruleOwned, `["settings"]`, "would remove settings.clusterName"},
		{least(), `{"serviceAccount": "karpenter"}`, ruleOwned, `["serviceAccount"]`, "ServiceAccountName"},

		{least(), withVariable(`{"name": "CLUSTER_NAME", "value": "other"}`), ruleOwned, firstVariable, "KarpenterProps.Cluster"},
		{least(), withVariable(`{"name": "AWS_REGION", "value": "us-east-1"}`), ruleOwned, firstVariable, `"eu-west-1"`},
		{least(), withVariable(`{"name": "INTERRUPTION_QUEUE", "valueFrom": {}}`), ruleOwned, firstVariable, "InterruptionQueue"},
		{most(), withVariable(`{"name": "FEATURE_GATES", "value": "NodeRepair=true"}`), ruleOwned, firstVariable, "(nodeOverlay)"},
		{least(), withVariable(`{"name": "A", "value": 1}`), ruleValue, firstVariable + `["value"]`, "want a string"},
		{least(), withVariable(`"A=1"`), ruleValue, firstVariable, `want a map with a "name"`},
		{least(), withVariable(`"#{Token[TOKEN.1]}"`), ruleValue, firstVariable, "got a deploy-time value"},
		{least(), `{"controller": {"env": {"A": "1"}}}`, ruleValue, `["controller"]["env"]`, "got a map, want a list"},

		{least(), `{"replica": 1}`, ruleKey, `["replica"]`, `did you mean "replicas"?`},
		{least(), `{"settings": {"featureGates": {"SpotToSpotConsolidation": true}}}`, ruleKey, `["settings"]["featureGates"]["SpotToSpotConsolidation"]`, `"spotToSpotConsolidation"`},
		{least(), `{"resources": {}}`, ruleKey, `["resources"]`, `did you mean HelmValues["controller"]["resources"]?`},
		{least(), `{"controller": {"replicas": 1}}`, ruleKey, `["controller"]["replicas"]`, `did you mean HelmValues["replicas"]?`},
		{least(), `{"settings.clusterName": "prod"}`, ruleKey, `["settings.clusterName"]`, `write HelmValues["settings"]["clusterName"] as nested maps`},
		{least(), `{"podDisruptionBudget": {"enabled": false}}`, ruleKey, `["podDisruptionBudget"]["enabled"]`, "want one of maxUnavailable, name"},
		{on(12), `{"settings": {"amiRefreshInterval": "5m"}}`, ruleVersion, `["settings"]["amiRefreshInterval"]`, "needs Karpenter 1.13 or later, and Version is 1.12.0"},
		{on(14), `{"settings": {"awsFeatureGates": {"draEFA": true}}}`, ruleVersion, `["settings"]["awsFeatureGates"]`, "needs Karpenter 1.15"},

		{least(), `{"replicas": 1.5}`, ruleValue, `["replicas"]`, "got 1.5, want a whole number"},
		{least(), `{"replicas": {}}`, ruleValue, `["replicas"]`, "got a map"},
		{least(), `{"hostNetwork": "false"}`, ruleValue, `["hostNetwork"]`, "as a boolean"},
		{least(), `{"tolerations": {"key": "a"}}`, ruleValue, `["tolerations"]`, "want a list"},
		{least(), `{"logLevel": "warn"}`, ruleValue, `["logLevel"]`, "debug, info, error"},
		{least(), `{"controller": null}`, ruleValue, `["controller"]`, "got null, want a map"},
		{least(), `{"controller": {"image": "repo:tag"}}`, ruleValue, `["controller"]["image"]`, "digest, repository, tag"},
		{least(), `{"controller": {"image": {"tag": 1.14}}}`, ruleValue, `["controller"]["image"]["tag"]`, "want a string"},
		{least(), `{"controller": {"image": {"repository": "repo:tag"}}}`, ruleValue, `["controller"]["image"]["repository"]`, "without tag or digest"},
		{least(), `{"controller": {"resources": {"limits": {"memory": "1GB"}}}}`, ruleValue, `["controller"]["resources"]["limits"]["memory"]`, `got "1GB", want a quantity`},
		{least(), `{"controller": {"resources": {"requests": {"cpu": -1}}}}`, ruleValue, `["controller"]["resources"]["requests"]["cpu"]`, "a quantity"},
		{least(), `{"controller": {"resources": {"requests": "1Gi"}}}`, ruleValue, `["controller"]["resources"]["requests"]`, "want a map"},
		{least(), `{"settings": {"featureGates": {"nodeRepair": null}}}`, ruleValue, `["settings"]["featureGates"]["nodeRepair"]`, "true or false"},
		{least(), `{"settings": {"batchMaxDuration": 10}}`, ruleValue, `["settings"]["batchMaxDuration"]`, "a duration"},
		{least(), `{"settings": {"amiRefreshInterval": "59s"}}`, ruleValue, `["settings"]["amiRefreshInterval"]`, `"1m" or more`},
		{least(), `{"settings": {"vmMemoryOverheadPercent": "7.5%"}}`, ruleValue, `["settings"]["vmMemoryOverheadPercent"]`, "a fraction"},
		{least(), `{"settings": {"clusterEndpoint": "example.com"}}`, ruleValue, `["settings"]["clusterEndpoint"]`, "an absolute URL"},
		{on(15), `{"settings": {"enableDRA": true, "ignoreDRARequests": false}}`, ruleValue, `["settings"]["ignoreDRARequests"]`, "beside enableDRA"},
		{on(15), `{"settings": {"enableDRA": "false"}}`, ruleValue, `["settings"]["enableDRA"]`, "as a boolean"},
		{on(15), `{"settings": {"securityGroupRefreshInterval": "59s"}}`, ruleValue, `["settings"]["securityGroupRefreshInterval"]`, `"1m" or more`},
		{on(15), `{"logLevel": "warn"}`, ruleValue, `["logLevel"]`, "debug, info, error"},
	} {
		t.Run(tc.user, func(t *testing.T) {
			_, problems := Values(tc.settings, parse(t, tc.user))
			require.Len(t, problems, 1)
			assert.Contains(t, problems[0].Message, tc.text)
			problems[0].Message = ""
			assert.Equal(t, field.Problem{Severity: field.Error, Rule: tc.rule, Path: field.Path("HelmValues" + tc.path)}, problems[0])
		})
	}
}

func TestWhatWorksPasses(t *testing.T) {
	for user, settings := range map[string]Settings{
		`{"settings": {"clusterName": "prod", "interruptionQueue": "", "isolatedVPC": false}}`:               least(),
		`{"settings": {"isolatedVPC": "true", "featureGates": {"nodeOverlay": true}}}`:                       most(),
		`{"settings": {"featureGates": {"reservedCapacity": false}}}`:                                        least(),
		`{"serviceAccount": {"annotations": null}, "controller": {"image": {"repository": "x"}}}`:            least(),
		`{"controller": {"resources": {"requests": {"cpu": 0.5, "memory": "1G"}, "limits": {"cpu": null}}}}`: least(),
		`{"podLabels": {"a.b": "c"}, "affinity": {"anything": 1}, "initContainers": {}}`:                     least(),
		`{"global": {"wait": "5s"}, "settings": {"batchMaxDuration": "{{ .Values.global.wait }}"}}`:          least(),
		`{"replicas": "1", "podDisruptionBudget": {"maxUnavailable": "50%"}, "logOutputPaths": "stdout"}`:    least(),
		`{"logLevel": "${Token[TOKEN.1]}", "settings": {"amiRefreshInterval": "1m"}}`:                        on(13),
		`{"settings": {"enableDRA": true, "awsFeatureGates": {"nodeClassCEL": true}}}`:                       on(15),
		withVariable(`{"name": "FEATURE_GATES", "value": "NodeRepair=true"}, {"name": "A"}`):                 least(),
	} {
		_, problems := Values(settings, parse(t, user))
		assert.Empty(t, problems, user)
	}
}

func TestDeployTimeValues(t *testing.T) {
	lazy := &resolvable{}
	got, problems := Values(least(), map[string]any{"replicas": numberToken, "affinity": lazy, "serviceMonitor": lazy})
	assert.Empty(t, problems)
	assert.Same(t, lazy, got["affinity"])

	// Nothing of ours could be merged into these.
	for _, user := range []map[string]any{{"settings": lazy}, {"controller": lazy}, {"controller": map[string]any{"env": lazy}}} {
		_, problems := Values(least(), user)
		require.Len(t, problems.Only(field.Error), 1)
		assert.Contains(t, problems[0].Message, "got a deploy-time value")
	}
}

func TestRisksAreWarnings(t *testing.T) {
	for user, tc := range map[string]struct {
		settings Settings
		rule     field.Rule
	}{
		`{"settings": {"schedulerConfig": {}}}`:      {on(15), ruleKey},
		`{"novelty": true}`:                          {on(99), ruleKey},
		`{"settings": {"minValuesPolicy": "Loose"}}`: {on(99), ruleValue},
		`{"serviceAccount": {"create": false}}`:      {most(), ruleAccount},
	} {
		_, problems := Values(tc.settings, parse(t, user))
		require.Len(t, problems, 1, user)
		assert.Equal(t, field.Warning, problems[0].Severity, user)
		assert.Equal(t, tc.rule, problems[0].Rule, user)
	}
}

func TestZonalShiftNeedsItsVersion(t *testing.T) {
	for minor, want := range map[int]field.Problems{
		11: {{Rule: ruleVersion, Path: "ZonalShift", Message: "needs Karpenter 1.12 or later, and Version is 1.11.0"}},
		12: nil,
	} {
		s := on(minor)
		s.ZonalShift = true
		_, problems := Values(s, nil)
		assert.Equal(t, want, problems)
	}
}

func TestImageRepositoryTakesNoTagOrDigest(t *testing.T) {
	for repository, want := range map[string][]field.Path{
		"mirror.example.org/controller":             nil,
		"mirror.example.org:5000/controller":        nil,
		"${Token[TOKEN.1]}":                         nil,
		"mirror.example.org:5000/controller:1.14.1": {"ImageRepository"},
		"mirror.example.org/controller@sha256:0a":   {"ImageRepository"},
		"${Token[TOKEN.1]}:1.14.1":                  {"ImageRepository"},
	} {
		s := least()
		s.ImageRepository = repository
		_, problems := Values(s, nil)
		var got []field.Path
		for _, p := range problems.Only(field.Error) {
			got = append(got, p.Path)
		}
		assert.Equal(t, want, got, repository)
	}
}

func TestAllMistakesComeAtOnceAndInOrder(t *testing.T) {
	_, problems := Values(least(), parse(t, `{"z": 1, "a": 1, "settings": {"clusterName": "x", "m": 1}}`))
	var paths []field.Path
	for _, p := range problems {
		paths = append(paths, p.Path[len(helmValues):])
	}
	assert.Equal(t, []field.Path{`["settings"]["clusterName"]`, `["a"]`, `["settings"]["m"]`, `["z"]`}, paths)
}
