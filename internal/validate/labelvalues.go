package validate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

const (
	region = `[a-z]{2,4}(-[a-z]+)+-[0-9]+`
	zoneID = `[a-z]+[0-9]-az[0-9]+`
	family = `[a-z][a-z0-9-]*[0-9][a-z0-9-]*`
)

var (
	instanceTypePattern = regexp.MustCompile(`^` + family + `\.[a-z0-9-]+$`)
	sizePattern         = regexp.MustCompile(`^[a-z0-9-]+$`)
	gpuBrand            = regexp.MustCompile(`^((nvidia|tesla|amd)[-_.]?)+`)
	countPattern        = regexp.MustCompile(`^(0|[1-9][0-9]*)$`)
)

func like(pattern, want string) func(*checker, field.Path, string) bool {
	right := regexp.MustCompile(pattern)
	return func(c *checker, at field.Path, value string) bool {
		return c.expect(right.MatchString(value), rule.LabelValue, at, value, want)
	}
}

// unlike refuses the values that match a pattern. It suits labels with many valid forms and a few common mistakes.
func unlike(pattern, want string) func(*checker, field.Path, string) bool {
	wrong := regexp.MustCompile(pattern)
	return func(c *checker, at field.Path, value string) bool {
		return c.expect(value != "" && !wrong.MatchString(value), rule.LabelValue, at, value, want)
	}
}

var compassPoints = []string{"north", "south", "east", "west", "central", "northeast", "northwest", "southeast", "southwest"}

// place checks a zone or region as unlike does. It also spots a missing hyphen or a misspelt direction, such as "us-esat-1".
// want has a %s for the region of its example.
func place(pattern, want string) func(*checker, field.Path, string) bool {
	wrong := regexp.MustCompile(pattern + `|^$|[A-Z_]|^[a-z]{2}-[a-z]+[0-9]|^[a-z]{6,}-[0-9][a-z]?$`)
	return func(c *checker, at field.Path, value string) bool {
		if !c.expect(!wrong.MatchString(value), rule.LabelValue, at, value, fmt.Sprintf(want, cmp.Or(c.target.Region, "us-east-1"))) {
			return false
		}
		words := strings.Split(value, "-")
		digits := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word, "0123456789") })
		if digits < 2 {
			return true
		}
		words[digits-1] = cmp.Or(field.Nearest(words[digits-1], compassPoints), words[digits-1])
		respelled := strings.Join(words, "-")
		return c.expect(respelled == value, rule.LabelValue, at, value, quote(respelled))
	}
}

// nodeLabelValue checks a value of the label that Karpenter reads as key.
func (c *checker) nodeLabelValue(at field.Path, key, value string) bool {
	known, _ := requirement.WellKnown(key)
	switch {
	case known.Values != nil:
		return c.oneOf(rule.LabelValue, at, value, known.Values...)
	case !c.labelValueSyntax(at, value):
		return false
	case known.Unit != "":
		return c.expect(countPattern.MatchString(value), rule.LabelValue, at, value, "a plain whole number, which counts "+known.Unit)
	case valueChecks[key] != nil:
		return valueChecks[key](c, at, value)
	case known.Usual != nil && !slices.Contains(known.Usual, value):
		if field.Nearest(value, known.Usual) != "" {
			return c.oneOf(rule.LabelValue, at, value, known.Usual...)
		}
		c.report(rule.UnknownValue, at, "got %s; unless that is new, it should be %s", quote(value), or(known.Usual))
		return false
	}
	return true
}

func (c *checker) instanceType(at field.Path, value string) bool {
	_, size, _ := strings.Cut(value, ".")
	return c.expect(instanceTypePattern.MatchString(value), rule.LabelValue, at, value, `a family and a size in lower case, such as "m7g.large"`) &&
		c.sizeSpelling(at, value, size)
}

func (c *checker) gpuName(at field.Path, value string) bool {
	return c.expect(value != "" && value == strings.ToLower(value), rule.LabelValue, at, value, `a name in lower case, such as "a10g"`) &&
		c.expect(!gpuBrand.MatchString(value), rule.UnknownValue, at, value,
			"the model without its maker, such as "+quote(cmp.Or(gpuBrand.ReplaceAllString(value, ""), "a10g"))) &&
		c.expect(gpuOnEC2[value] == "", rule.UnknownValue, at, value, quote(gpuOnEC2[value])+", which is the model that EC2 has")
}

// gpuOnEC2 has the GPUs of which EC2 offers only a variant.
var gpuOnEC2 = map[string]string{"a10": "a10g", "l40": "l40s"}

func (c *checker) instanceSize(at field.Path, value string) bool {
	return c.expect(sizePattern.MatchString(value), rule.LabelValue, at, value, `a size in lower case and without a family, such as "2xlarge"`) &&
		c.sizeSpelling(at, value, value)
}

// sizeSpelling checks the size that value ends with.
func (c *checker) sizeSpelling(at field.Path, value, size string) bool {
	if instance.IsSize(size) {
		return true
	}
	word := strings.TrimLeft(size, "0123456789")
	words := []string{"large", "xlarge", "nano", "micro", "small", "medium", "metal"}
	if word != size {
		words = []string{"xlarge"}
	}
	if nearest := field.Nearest(word, words); nearest != "" {
		return c.expect(false, rule.LabelValue, at, value, quote(strings.TrimSuffix(value, word)+nearest))
	}
	c.report(rule.UnknownValue, at, `got %s; unless its size is new, it should be one like "large", "2xlarge" or "metal"`, quote(value))
	return true
}
