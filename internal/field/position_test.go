package field

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearestFindsTheNearestAncestor(t *testing.T) {
	tags := Path("spec").Child("tags")
	origins := Origins{"": {Field: "top"}, tags: {Field: "Tags"}, tags.Key("a.b"): {Field: "exact"}, "spec.taints[1]": {Field: "second"}}
	for path, want := range map[Path][2]string{
		tags.Key("a.b"):       {"exact", ""},
		tags.Key("a.c[0]"):    {"Tags", `["a.c[0]"]`},
		"spec.taints[1].key":  {"second", ".key"},
		"spec.taints[10].key": {"top", "spec.taints[10].key"},
		"spec.tagsMore":       {"top", "spec.tagsMore"},
	} {
		origin, rest := origins.Nearest(path)
		assert.Equal(t, want, [2]string{origin.Field, string(rest)}, path)
	}
}

func TestLocateAppendsTheRestOfThePath(t *testing.T) {
	origins := Origins{"spec.kubelet": {File: "f", Line: 7, Field: "spec.kubeletConfiguration"}}
	assert.Equal(t, Position{File: "f", Line: 7, Field: "spec.kubeletConfiguration.maxPods"}, origins.Locate("spec.kubelet.maxPods"))
	assert.Equal(t, Position{Field: "spec.tags"}, origins.Locate("spec.tags"))
}

func TestAProblemReadsAsItsPositionAndMessage(t *testing.T) {
	for want, position := range map[string]Position{
		"f:12: spec.x: wrong":    {File: "f", Line: 12, Field: "spec.x"},
		"line 12: spec.x: wrong": {Line: 12, Field: "spec.x"},
		"f:12: wrong":            {File: "f", Line: 12},
		"f: wrong":               {File: "f"},
		"Weight: wrong":          {Field: "Weight"},
		"spec.weight: wrong":     {},
	} {
		assert.Equal(t, want, Problem{Path: "spec.weight", Position: position, Message: "wrong"}.String())
	}
	assert.Equal(t, "wrong", Problem{Message: "wrong"}.String())
}

func TestLocatedKeepsKnownPositionsAndItsInput(t *testing.T) {
	problems := Problems{{Path: "a"}, {Path: "a", Position: Position{Line: 1}}}
	located := problems.Located(Origins{"a": {Line: 2}}.Locate)
	assert.Equal(t, Problems{{Path: "a", Position: Position{Line: 2}}, problems[1]}, located)
	assert.Zero(t, problems[0].Position)
}
