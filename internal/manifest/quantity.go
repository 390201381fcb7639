package manifest

import (
	"math"
	"regexp"
	"strconv"
)

const decimal = `[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)`

var (
	quantityPattern = regexp.MustCompile(`^(` + decimal + `)(?:([KMGTPE]i|[numkMGTPE])|([eE]` + decimal + `))?$`)
	quantityUnits   = map[string]float64{
		"n": 1e-9, "u": 1e-6, "m": 1e-3, "": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15, "E": 1e18,
		"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40, "Pi": 1 << 50, "Ei": 1 << 60,
	}
)

// ParseQuantity reports whether s fits the CRDs' pattern for a Kubernetes quantity.
// The amount is NaN where s does, but is no number.
func ParseQuantity(s string) (amount float64, ok bool) {
	parts := quantityPattern.FindStringSubmatch(s)
	if parts == nil {
		return 0, false
	}
	amount, err := strconv.ParseFloat(parts[1]+parts[3], 64)
	if err != nil {
		return math.NaN(), true
	}
	return amount * quantityUnits[parts[2]], true
}
