package conformance_test

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// annotations returns the texts of the warnings that the CDK CLI would print.
func (a *assembly) annotations() (texts []string) {
	files, err := filepath.Glob(filepath.Join(a.dir, "*.metadata.json"))
	require.NoError(a.t, err)
	require.NotEmpty(a.t, files)
	for _, file := range files {
		var byPath map[string][]struct {
			Type string
			Data any
		}
		a.readJSON(filepath.Base(file), &byPath)
		for _, entries := range byPath {
			for _, entry := range entries {
				if entry.Type == "aws:cdk:warning" {
					texts = append(texts, asText(entry.Data))
				}
			}
		}
	}
	return texts
}

var warningID = regexp.MustCompile(`\[ack: cdkkarpenter:([a-z0-9-]+)\]`)

// warnings returns the ids of this library's warnings, less the two that say nothing about a shape.
func (a *assembly) warnings() []string {
	ids := map[string]bool{}
	for _, id := range warningID.FindAllStringSubmatch(strings.Join(a.annotations(), "\n"), -1) {
		ids[id[1]] = true
	}
	delete(ids, "imported-cluster")
	delete(ids, "unpinned-image")
	return slices.Collect(maps.Keys(ids))
}

// checkValidationReport wants no finding on our resources. The CDK writes the report only if it has something to say,
// and it has: it notes the rule that we acknowledge, which thus shows that the validation ran.
func (a *assembly) checkValidationReport(t *testing.T) {
	var report struct {
		PluginReports []struct {
			Conclusion                       string
			Violations, SuppressedViolations []map[string]any
		}
	}
	a.readJSON("validation-report.json", &report)
	require.NotEmpty(t, report.PluginReports)
	for _, plugin := range report.PluginReports {
		for _, violation := range plugin.Violations {
			assert.NotContains(t, asText(violation), "Karpenter")
		}
		for _, violation := range plugin.SuppressedViolations {
			assert.Contains(t, violation["description"], "is not of type 'object'", "the acknowledgement hides another fault")
		}
	}
}
