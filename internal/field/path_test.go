package field

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLocateFindsTheNearestAncestor(t *testing.T) {
	tags := Path("spec").Child("tags")
	origins := Origins{"": "top", tags: "Tags", tags.Key("a.b"): "exact", "spec.taints[1]": "second"}
	for path, want := range map[Path][2]string{
		tags.Key("a.b"):       {"exact", ""},
		tags.Key("a.c[0]"):    {"Tags", `["a.c[0]"]`},
		"spec.taints[1].key":  {"second", ".key"},
		"spec.taints[10].key": {"top", "spec.taints[10].key"},
		"spec.tagsMore":       {"top", "spec.tagsMore"},
	} {
		origin, rest := origins.Locate(path)
		assert.Equal(t, want, [2]string{origin, string(rest)}, path)
	}
}
