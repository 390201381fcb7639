// Package token spots the CDK's placeholders for values that are only known at deploy time.
//
// The encodings are private to the CDK. A test in the root package holds them to Token_IsUnresolved,
// which costs a round trip to Node for each value.
package token

import (
	"math"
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
