package requirement

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

const custom = "example.org/team"

// parse reads requirements on one key, as in "In a b; NotIn b".
func parse(key, text string) []manifest.Requirement {
	var all []manifest.Requirement
	for part := range strings.SplitSeq(text, ";") {
		words := strings.Fields(part)
		all = append(all, manifest.Requirement{Key: key, Operator: words[0], Values: words[1:]})
	}
	return all
}

func TestIntersectionInEitherOrder(t *testing.T) {
	for _, tc := range []struct {
		key, requirements string
		allows, refuses   string
		listed            []string
		needed, empty     bool
	}{
		{key: custom, requirements: "In b a b", allows: "a b", refuses: "c", listed: []string{"a", "b"}, needed: true},
		{key: custom, requirements: "In a b; In b c", allows: "b", refuses: "a c", listed: []string{"b"}, needed: true},
		{key: custom, requirements: "In a; In b", refuses: "a b", listed: []string{}, needed: true, empty: true},
		{key: custom, requirements: "In", refuses: "a", listed: []string{}, needed: true, empty: true},
		{key: custom, requirements: "In a b; NotIn a", allows: "b", refuses: "a", listed: []string{"b"}, needed: true},
		{key: custom, requirements: "NotIn a; NotIn b", allows: "c", refuses: "a b"},
		{key: custom, requirements: "Exists", allows: "a", needed: true},
		{key: custom, requirements: "DoesNotExist; NotIn a", refuses: "a b"},
		{key: custom, requirements: "DoesNotExist; Exists", refuses: "a", needed: true, empty: true},
		{key: custom, requirements: "Gt 2; Lt 5", allows: "3 4", refuses: "2 5 a", needed: true},
		{key: custom, requirements: "Gte 2; Lte 2; Gt 0; Lt 9", allows: "2", refuses: "1 3", needed: true},
		{key: custom, requirements: "Gt 2; Lt 3", refuses: "2 3", needed: true, empty: true},
		{key: custom, requirements: "Gt 2; Lt 5; NotIn 3 4", refuses: "3 4", needed: true, empty: true},
		{key: custom, requirements: "Lt 0", refuses: "0", needed: true, empty: true},
		{key: custom, requirements: "In 1 8 a; Gt 4", allows: "8", refuses: "1 a", listed: []string{"8"}, needed: true},
		{key: custom, requirements: "Gt 9223372036854775807", refuses: "0", needed: true},
		{key: custom, requirements: "Gt; Lt a", allows: "1", needed: true},
		{key: LabelArch, requirements: "NotIn amd64", allows: "arm64", refuses: "s390x", listed: []string{"arm64"}, needed: true},
		{key: LabelArch, requirements: "NotIn amd64 arm64", listed: []string{}, needed: true, empty: true},
		{key: LabelZone, requirements: "DoesNotExist", needed: true, empty: true},
		{key: LabelGPUCount, requirements: "DoesNotExist", refuses: "1"},
	} {
		t.Run(tc.key+" "+tc.requirements, func(t *testing.T) {
			requirements := parse(tc.key, tc.requirements)
			for range 2 {
				choice := Intersect(requirements...)[tc.key]
				for _, value := range strings.Fields(tc.allows) {
					assert.True(t, choice.Allows(value), value)
				}
				for _, value := range strings.Fields(tc.refuses) {
					assert.False(t, choice.Allows(value), value)
				}
				assert.Equal(t, tc.listed, choice.Listed())
				assert.Equal(t, tc.needed, choice.IsNeeded())
				assert.Equal(t, tc.empty, choice.IsEmpty())
				slices.Reverse(requirements)
			}
			assert.Equal(t, parse(tc.key, tc.requirements), requirements, "the input changed")
		})
	}
}

func TestBoundsAreInclusive(t *testing.T) {
	choice := Intersect(parse(custom, "Gt 2; Lt 9; NotIn 5 4")...)[custom]
	lowest, highest := choice.Bounds()
	assert.Equal(t, []int{3, 8}, []int{*lowest, *highest})
	assert.Equal(t, []string{"4", "5"}, choice.Excluded())
}

func TestALabelWithoutRequirementsAllowsEverything(t *testing.T) {
	choice := Intersect(manifest.OneOf(LabelArch, "arm64"))[custom]
	assert.True(t, choice.Allows("a"))
	assert.False(t, choice.IsNeeded())
	assert.False(t, choice.IsEmpty())
	assert.Nil(t, choice.Listed())
	assert.Nil(t, choice.Excluded())
}

func TestAnOlderKeyNarrowsTheWellKnownLabel(t *testing.T) {
	choices := Intersect(manifest.OneOf("beta.kubernetes.io/arch", "arm64"), manifest.OneOf(LabelArch, "amd64"))
	assert.Len(t, choices, 1)
	assert.True(t, choices[LabelArch].IsEmpty())
}
