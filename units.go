package cdkkarpenter

import (
	"math"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

type never struct{ awscdk.Duration }

// Never is the Duration that turns ExpireAfter or ConsolidateAfter off. It has no use outside this library's props.
func Never() awscdk.Duration { return never{} }

// duration keeps a deploy-time amount in its own unit, since it cannot be converted.
func (c *converter) duration(at field.Path, d awscdk.Duration) string {
	switch {
	case d == nil:
		return ""
	case d == Never():
		return manifest.Never
	case !*d.IsUnresolved():
		return manifest.Duration(int64(opt.Value(c.seconds(at, d))))
	}
	switch unit := *d.UnitLabel(); unit {
	case "seconds":
		return numberText(*d.ToSeconds(nil)) + "s"
	case "minutes":
		return numberText(*d.ToMinutes(nil)) + "m"
	case "hours":
		return numberText(*d.ToHours(nil)) + "h"
	default:
		c.problems.Invalid(rule.Props, at, "a deploy-time number of "+unit, "seconds, minutes or hours, the only units that Karpenter has")
		return ""
	}
}

func (c *converter) seconds(at field.Path, d awscdk.Duration) (seconds *float64) {
	switch {
	case d == Never():
		c.problems.Invalid(rule.Props, at, "Never", "a length of time")
	case d == nil || cdkx.Attempt(func() { seconds = d.ToSeconds(nil) }) == nil:
	case *d.IsUnresolved():
		c.problems.Invalid(rule.Props, at, "a deploy-time number of "+*d.UnitLabel(), "Duration_Seconds, as it cannot be converted")
	default:
		c.problems.Invalid(rule.Props, at, *d.ToHumanString(), "a whole number of seconds")
	}
	return seconds
}

// gibibytes rounds a volume's size up, as Karpenter does.
func (c *converter) gibibytes(at field.Path, s awscdk.Size) string {
	if s == nil {
		return ""
	}
	var amount float64
	if cdkx.Attempt(func() {
		amount = *s.ToGibibytes(&awscdk.SizeConversionOptions{Rounding: awscdk.SizeRoundingBehavior_NONE})
	}) != nil {
		c.problems.Invalid(rule.Props, at, "a deploy-time size in another unit", "Size_Gibibytes")
		return ""
	}
	if !token.IsNumber(amount) {
		amount = math.Ceil(amount)
	}
	return numberText(amount) + "Gi"
}

// quantity spells a size exactly, in the largest unit that keeps it whole.
func (c *converter) quantity(at field.Path, s awscdk.Size) string {
	if *s.IsUnresolved() {
		return c.gibibytes(at, s)
	}
	amount, unit := *s.ToBytes(&awscdk.SizeConversionOptions{Rounding: awscdk.SizeRoundingBehavior_FLOOR}), ""
	for _, next := range []string{"Ki", "Mi", "Gi"} {
		if amount == 0 || math.Mod(amount, 1024) != 0 {
			break
		}
		amount, unit = amount/1024, next
	}
	return numberText(amount) + unit
}
