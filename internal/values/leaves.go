package values

// MapLeaves returns a copy of plain values in which all that is neither a map nor a list is what replace returns for it.
func MapLeaves(v any, replace func(leaf any) any) any {
	switch v := v.(type) {
	case map[string]any:
		copied := make(map[string]any, len(v))
		for key, value := range v {
			copied[key] = MapLeaves(value, replace)
		}
		return copied
	case []any:
		copied := make([]any, len(v))
		for i, element := range v {
			copied[i] = MapLeaves(element, replace)
		}
		return copied
	}
	return replace(v)
}
