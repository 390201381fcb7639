// Package sizes holds a constant that the reference must spell out.
package sizes

const (
	prefix = "very-"
	Large  = prefix + "large"
)
