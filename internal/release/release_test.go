package release

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Version{
		"1.9.0": {9, "1.9.0"}, "v1.14.1": {14, "1.14.1"}, "1.16.0-rc.1": {16, "1.16.0-rc.1"},
	} {
		got, err := Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for text, want := range map[string]string{
		"": "an exact version", "1.14": "an exact version", "latest": "an exact version", "^1.14.1": "an exact version",
		"1.14.1\n": "an exact version", "1.8.8": "1.9 or a later", "0.37.0": "1.9 or a later", "2.14.0": "1.9 or a later",
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestVersionTakesTheRowsUpToItsOwn(t *testing.T) {
	newest := Lines[len(Lines)-1].Minor
	assert.Equal(t, Lines[:1], Version{Minor: 9}.Lines())
	assert.Equal(t, Lines[:6], Version{Minor: 14}.Lines())
	assert.Equal(t, Lines, Version{Minor: newest + 1}.Lines())
	assert.True(t, Version{Minor: newest}.IsKnown())
	assert.False(t, Version{Minor: newest + 1}.IsKnown())
	assert.False(t, Version{Minor: 11}.HasZonalShift())
	assert.True(t, Version{Minor: 12}.HasZonalShift())
}

func TestTableHasNoGapAndHoldsTheDefault(t *testing.T) {
	for i, line := range Lines[1:] {
		assert.Equal(t, Lines[i].Minor+1, line.Minor)
		assert.GreaterOrEqual(t, line.NewestKubernetes, Lines[i].NewestKubernetes)
	}
	version, err := Parse(Default)
	require.NoError(t, err)
	assert.True(t, version.IsKnown())
}

func TestKubernetes(t *testing.T) {
	for _, text := range []string{"1.34", "v1.34", "1.34.2"} {
		got, err := ParseKubernetes(text)
		require.NoError(t, err, text)
		assert.Equal(t, "1.34", got.String())
	}
	for _, text := range []string{"", "34", "2.1", "1.x"} {
		_, err := ParseKubernetes(text)
		assert.ErrorContains(t, err, "want a Kubernetes version", text)
	}
	assert.True(t, Kubernetes(32).HasAL2())
	assert.False(t, Kubernetes(33).HasAL2())
	assert.True(t, Kubernetes(0).HasAL2(), "an unknown version is given the benefit of the doubt")
}
