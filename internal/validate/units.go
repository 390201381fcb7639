package validate

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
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
		return c.expect(false, rule.Duration, at, value, want)
	}
	d, err := time.ParseDuration(value)
	return value != manifest.Never && c.expect(err == nil, rule.Overflow, at, value, "less than 292 years") && d == 0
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

const wantQuantity = `a quantity such as "2", "500m" or "16Gi"`

func (c *checker) quantity(at field.Path, value, want string) (float64, bool) {
	amount, ok := manifest.ParseQuantity(value)
	return amount, c.expect(ok, rule.Quantity, at, value, want) &&
		c.expect(amount >= 0, rule.QuantityRange, at, value, "zero or more, with a small whole exponent if any")
}
