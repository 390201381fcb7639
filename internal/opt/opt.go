// Package opt reads optional values, which the CDK's Go bindings spell as pointers.
package opt

// Or is the value, or the fallback where there is none.
func Or[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

// Value is the value, or the zero value where there is none.
func Value[T any](p *T) T {
	var zero T
	return Or(p, zero)
}

// Copy keeps a caller's later changes to its variable from reaching us.
func Copy[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// NilIfZero leaves a zero value unset.
func NilIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
