package field

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice that word is most likely a misspelling of, or "" if none is close.
func Nearest(word string, choices []string) string {
	best, bestDistance := "", min(len(word)/3+1, 3)+1
	for _, choice := range choices {
		if len(word) > len(choice)+bestDistance {
			continue // too long to be close, and the distance would cost time
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	return best
}
