// Package token spots the CDK's placeholders for values that are only known at deploy time.
//
// The encodings are private to the CDK. A test in the root package holds them to Token_IsUnresolved,
// which costs a round trip to Node for each value.
package token

import (
	"math"
	"regexp"
	"strings"
)

// InString reports whether any part of s is a deploy-time value.
func InString(s string) bool {
	return strings.Contains(s, "${Token[") || IsList(s)
}

// IsList reports whether s is the single element that stands for a whole deploy-time list.
func IsList(s string) bool {
	return strings.Contains(s, "#{Token[")
}

// IsNumber reports whether f stands for a deploy-time number.
func IsNumber(f float64) bool {
	return math.Float64bits(f)>>48 == 0xFBFF
}

var placeholder = regexp.MustCompile(`[$#]\{Token\[[^\]]*\]\}`)

// Hide puts words in place of each placeholder, whose own text differs from run to run.
func Hide(s string) string {
	return placeholder.ReplaceAllString(s, "<deploy-time value>")
}

// IsWhole reports whether s is one deploy-time value and nothing else, so that nothing is known of its form.
func IsWhole(s string) bool {
	return s != "" && placeholder.FindString(s) == s
}

// InJSON reports whether JSON text may hold a deploy-time string or number. Such numbers all have one exponent.
func InJSON(text string) bool {
	return InString(text) || strings.Contains(text, "e+289")
}

// Starts reports whether s begins with a deploy-time value.
func Starts(s string) bool { return strings.HasPrefix(s, "${Token[") }

// Replace puts what with returns in place of each placeholder.
func Replace(s string, with func(placeholder string) string) string {
	return placeholder.ReplaceAllStringFunc(s, with)
}

// All returns each placeholder in s.
func All(s string) []string { return placeholder.FindAllString(s, -1) }
