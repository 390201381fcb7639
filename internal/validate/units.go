package validate

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// durationForm is one of the CRDs' grammars for durations.
type durationForm struct {
	pattern *regexp.Regexp
	want    string
}

var (
	plainDuration   = durationForm{regexp.MustCompile(`^([0-9]+[smh])+$`), `whole hours, minutes and seconds, such as "1h30m"`}
	durationOrNever = durationForm{regexp.MustCompile(`^(([0-9]+[smh])+|Never)$`), plainDuration.want + `, or "Never"`}
	budgetDuration  = durationForm{regexp.MustCompile(`^([0-9]+[hm]|[0-9]+h[0-9]+m)(0s)?$`), `whole hours and minutes, such as "1h30m"`}

	daysPattern = regexp.MustCompile(`^([0-9]{1,5}(?:\.[0-9]+)?)([dw])(.*)$`)
)

// duration checks an optional duration, and reports whether it is zero.
func (c *checker) duration(at field.Path, value string, form durationForm) (isZero bool) {
	if value == "" {
		return false
	}
	if !form.pattern.MatchString(value) {
		want := form.want
		if respelled := respellDuration(value); form.pattern.MatchString(respelled) {
			want = quote(respelled) + ": Karpenter takes " + want
		}
		return c.expect(false, durationFormat, at, value, want)
	}
	d, err := time.ParseDuration(value)
	return value != manifest.Never && c.expect(err == nil, overflow, at, value, "less than 292 years") && d == 0
}

// respellDuration returns what the user meant by "30d", "1.5h" or "never", or "" if that is unclear.
func respellDuration(value string) string {
	if strings.EqualFold(value, manifest.Never) {
		return manifest.Never
	}
	if parts := daysPattern.FindStringSubmatch(value); parts != nil {
		count, _ := strconv.ParseFloat(parts[1], 64)
		value = number(count*map[string]float64{"d": 24, "w": 7 * 24}[parts[2]]) + "h" + parts[3]
	}
	d, err := time.ParseDuration(value)
	if err != nil || d%time.Second != 0 {
		return ""
	}
	return manifest.Duration(int64(d / time.Second))
}

const decimal = `[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)`

var (
	quantityPattern = regexp.MustCompile(`^(` + decimal + `)(?:([KMGTPE]i|[numkMGTPE])|([eE]` + decimal + `))?$`)
	quantityUnits   = map[string]float64{
		"n": 1e-9, "u": 1e-6, "m": 1e-3, "": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15, "E": 1e18,
		"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40, "Pi": 1 << 50, "Ei": 1 << 60,
	}
)

// parseQuantity reports whether s fits the CRDs' pattern. The amount is NaN where s does, but is no number.
func parseQuantity(s string) (amount float64, ok bool) {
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

const wantQuantity = `a quantity such as "2", "500m" or "16Gi"`

func (c *checker) quantity(at field.Path, value, want string) (float64, bool) {
	amount, ok := parseQuantity(value)
	return amount, c.expect(ok, quantityFormat, at, value, want) &&
		c.expect(amount >= 0, quantityRange, at, value, "zero or more, with a small whole exponent if any")
}
