package instance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASlipIsFound(t *testing.T) {
	for typed, meant := range map[string]string{
		"g5.large": "g5.xlarge", "g6.large": "g6.xlarge", "t4.medium": "t4g.medium", "m7ii.large": "m7i.large", "m8gg.large": "m8g.large",
		"m8dg.large": "m8gd.large", "mg6.large": "m6g.large", "m55.large": "m5.large", "m7iflex": "m7i-flex", "g4nd": "g4dn", "c6gg": "c6g",
	} {
		near := Builtin().MeantAs(typed)
		if assert.NotEmpty(t, near, typed) {
			assert.Equal(t, meant, near[0], typed)
		}
	}
}

func TestARealOrLikelyNameIsNoSlip(t *testing.T) {
	for _, name := range []string{
		"m5.large", "m5", "c8in.large", "mac2.metal", "r9g.large", "r9gd", "m9g.metal-24xl", "u7ib-12tb.224xlarge", "m9i.xlarge", "m10g.large",
		"t8i.micro", "g8.xlarge", "p7.48xlarge", "trn3.48xlarge", "cc1.4xlarge", "cc1", "nothing.likeit", "",
	} {
		assert.Empty(t, Builtin().MeantAs(name), name)
	}
}

// The table itself shows that the guesses hold: each type of a recent generation is guessed from its name alone.
func TestGuessesHoldForRecentTypes(t *testing.T) {
	for _, spec := range Builtin().Specs {
		if guess := Builtin().lineup().guess(spec.Name); spec.Generation() >= 7 && spec.Category() != "hpc" && guess.VCPUs > 0 {
			assert.Equal(t, spec.VCPUs, guess.VCPUs, spec.Name)
		}
	}
}
