// Package instance knows EC2's instance types: what a name says about one, and a dated table of the rest.
//
// AWS ships new types every month, so the absence of a name from the table proves nothing.
package instance

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// Type is an instance type or family, in the words of Karpenter's labels.
type Type struct {
	// Family is the name up to the dot, such as "is4gen". Category is its leading letters, "is".
	Family, Category string
	Generation       int
	// Size is the name after the dot, such as "2xlarge". It is "" for a family.
	Size string
}

var (
	// Karpenter skips the "-6tb" of u-6tb1 when it reads the generation.
	familyPattern = regexp.MustCompile(`^([a-z]+)(?:-[0-9]+tb)?([0-9]{1,3})([a-z][a-z0-9]*)?(?:-[a-z0-9]+)*$`)
	sizePattern   = regexp.MustCompile(`^(?:nano|micro|small|medium|large|[0-9]*xlarge|metal(?:-[0-9]+xl)?)$`)
)

// Parse reads a type such as "m7g.large" or a family such as "m7g". It takes any size: see IsSize.
func Parse(nameOrFamily string) (Type, bool) {
	family, size, hasSize := strings.Cut(nameOrFamily, ".")
	parts := familyPattern.FindStringSubmatch(family)
	if parts == nil || hasSize && size == "" {
		return Type{}, false
	}
	generation, _ := strconv.Atoi(parts[2])
	return Type{Family: family, Category: parts[1], Generation: generation, Size: size}, true
}

// IsSize reports whether size has one of the forms that EC2 has used so far.
func IsSize(size string) bool { return sizePattern.MatchString(size) }

// Arch is "amd64" or "arm64", or "" where the name does not tell.
func (t Type) Arch() string {
	name, suffix, _ := strings.Cut(t.Family, "-")
	attributes := strings.TrimLeft(strings.TrimPrefix(name, t.Category), "0123456789")
	switch {
	case t.Family == "" || t.Category == "mac":
		return ""
	case t.Family == "a1" || strings.HasPrefix(attributes, "g"):
		return manifest.ARM64
	case t.Category == "p" && suffix != "" && !strings.HasPrefix(suffix, "b"):
		return "" // The suffix names the GPU, and some bring an Arm processor along, as in p6e-gb200.
	default:
		return manifest.AMD64
	}
}

// LacksGPUs reports whether the category is a known one in which no family has GPUs.
func LacksGPUs(category string) bool {
	return slices.Contains([]string{"a", "c", "d", "h", "hpc", "i", "im", "inf", "is", "m", "r", "t", "trn", "u", "x", "z"}, category)
}
