package instance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParse(t *testing.T) {
	for name, want := range map[string]Type{
		"m7g.large":           {"m7g", "m", 7, "large"},
		"is4gen":              {"is4gen", "is", 4, ""},
		"c7i-flex.2xlarge":    {"c7i-flex", "c", 7, "2xlarge"},
		"u-6tb1.metal":        {"u-6tb1", "u", 1, "metal"},
		"u7i-12tb.224xlarge":  {"u7i-12tb", "u", 7, "224xlarge"},
		"p6-b200.48xlarge":    {"p6-b200", "p", 6, "48xlarge"},
		"hpc10a.metal-48xl":   {"hpc10a", "hpc", 10, "metal-48xl"},
		"":                    {},
		"m":                   {},
		"m5.":                 {},
		"M5.large":            {},
		"mac-m4.metal":        {},
		"${Token[TOKEN.123]}": {},
	} {
		got, ok := Parse(name)
		assert.Equal(t, want, got, name)
		assert.Equal(t, want != Type{}, ok, name)
	}
}

func TestArch(t *testing.T) {
	for want, families := range map[string][]string{
		"arm64": {"a1", "m7g", "c6gn", "g5g", "is4gen", "t4g", "hpc7g", "x2gd"},
		"amd64": {"m5", "m7a", "g5", "g4dn", "gr6", "c7i-flex", "u-6tb1", "p6-b200", "inf2"},
		"":      {"p6e-gb200", "mac2", "nonsense"},
	} {
		for _, family := range families {
			parsed, _ := Parse(family)
			assert.Equal(t, want, parsed.Arch(), family)
		}
	}
}
