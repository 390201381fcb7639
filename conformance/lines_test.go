package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// These tests hold each row of the version table to the files of that release. Only the default's code is run.

func TestEachLineNamesItsCRDs(t *testing.T) {
	forEachLine(t, func(t *testing.T, v release.Version) {
		var ours, theirs []string
		for _, line := range v.Lines() {
			ours = append(ours, line.CRDs...)
		}
		for _, crd := range crdsOf(t, v) {
			theirs = append(theirs, crd.Name)
		}
		assert.ElementsMatch(t, theirs, ours)
	})
}

func TestCRDChartKeepsItsCRDs(t *testing.T) {
	forEachBuiltLine(t, func(t *testing.T, v release.Version) {
		for _, crd := range crdsOf(t, v) {
			assert.Equal(t, "keep", crd.Annotations["helm.sh/resource-policy"], crd.Name)
		}
	})
}

func TestEachBuiltLineNamesItsNewestKubernetes(t *testing.T) {
	forEachBuiltLine(t, func(t *testing.T, v release.Version) {
		dir, err := sourceDir(v)
		require.NoError(t, err)
		source, err := os.ReadFile(filepath.Join(dir, "pkg", "providers", "version", "version.go"))
		require.NoError(t, err)
		_, rest, _ := strings.Cut(string(source), `MaxK8sVersion = "`)
		theirs, _, _ := strings.Cut(rest, `"`)
		assert.Equal(t, theirs, lineOf(v).NewestKubernetes.String())
	})
}

// fieldsAndValues has each field of a line's CRDs as "Kind.path", and each enum value as "Kind.path=value".
func fieldsAndValues(t *testing.T, v release.Version) map[string]bool {
	entries := map[string]bool{}
	for path, s := range newAPIServer(crdsOf(t, v)).fields() {
		path = strings.NewReplacer("[]", "", "{}", "").Replace(path)
		entries[path] = true
		for _, value := range enumOf(s) {
			entries[path+"="+value] = true
		}
	}
	return entries
}

func TestEachLineNamesTheFieldsThatItsCRDsAdd(t *testing.T) {
	forEachLine(t, func(t *testing.T, v release.Version) {
		var before map[string]bool
		if lines := v.Lines(); len(lines) > 1 {
			before = fieldsAndValues(t, versionOf(lines[len(lines)-2]))
		}
		var added []string
		for entry := range fieldsAndValues(t, v) {
			// What lies inside a new field comes with it.
			if !before[entry] && before[entry[:strings.LastIndexAny(entry, ".=")]] {
				added = append(added, entry)
			}
		}
		assert.ElementsMatch(t, added, lineOf(v).Fields)
	})
}

func (s apiServer) refusals(t *testing.T, o manifest.Object) []string {
	t.Helper()
	object, err := asReceived(rendered(t, o))
	require.NoError(t, err)
	return s.admit(object)
}

func TestEachLineNamesTheLabelsThatItsCRDsAdd(t *testing.T) {
	forEachLine(t, func(t *testing.T, v release.Version) {
		server := newAPIServer(crdsOf(t, v))
		for _, key := range append([]string{manifest.AWSGroup + "/never-seen"}, requirement.WellKnownKeys()...) {
			if !strings.HasPrefix(key, manifest.AWSGroup) {
				continue
			}
			pool := plainPool()
			pool.Spec.Template.Spec.Requirements = manifest.Requirements{{Key: key, Operator: manifest.Exists}}
			ours, theirs := validate.Object(pool, release.Target{Karpenter: v}).Only(field.Error), server.refusals(t, pool)
			assert.Equal(t, len(theirs) > 0, len(ours) > 0, "%s: %v", key, ours)
		}
	})
}

func TestEachLinesCRDsAdmitWhatWeAcceptForIt(t *testing.T) {
	t.Parallel()
	forEachLine(t, func(t *testing.T, v release.Version) {
		server, j := newAPIServer(crdsOf(t, v)), newJudge(t)
		for o := range newMutator().everySingleChange {
			unsetLaterFields(o, v)
			if len(validate.Object(o, release.Target{Karpenter: v, Kubernetes: 35}).Only(field.Error)) > 0 {
				continue
			}
			if theirs := server.refusals(t, o); len(theirs) > 0 {
				j.disagree(rendered(t, o), "we accept what the API server refuses: %.500q", theirs)
			}
			j.bothAccept++
		}
		assert.Greater(t, j.bothAccept, 1000)
	})
}

// unsetLaterFields keeps an old line from refusing every full object for the same few fields.
func unsetLaterFields(o manifest.Object, v release.Version) {
	for _, s := range slotsOf(o) {
		if slices.ContainsFunc(release.Lines[len(v.Lines()):], func(line release.Line) bool { return slices.Contains(line.Fields, s.path) }) {
			s.value.SetZero()
		}
	}
}
