package fit

import "github.com/cdkkarpenter/cdkkarpenter/internal/instance"

// IsTypeLabel reports whether a label's value follows from the instance type alone.
func IsTypeLabel(key string) bool { return typeLabels[key] != nil }

// TypeLabel returns the value of such a label, and whether the type's nodes have the label.
func TypeLabel(spec *instance.Spec, key string) (value string, has bool) {
	if value = typeLabels[key](spec); value == absent {
		return "", false
	}
	return value, true
}
