package cdkkarpenter

// valueOr is the value of an optional prop.
func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

func valueOf[T any](p *T) T {
	var zero T
	return valueOr(p, zero)
}

// copyOf keeps the caller's later changes out of the model.
func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func nilIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
