package values

// MapObjects returns a copy of a plain map in which each jsii object is what replace returns for it.
func MapObjects(m map[string]any, replace func(object any) any) map[string]any {
	var walk func(v any) any
	walk = func(v any) any {
		switch v := v.(type) {
		case nil, string, float64, bool:
			return v
		case map[string]any:
			copied := make(map[string]any, len(v))
			for key, value := range v {
				copied[key] = walk(value)
			}
			return copied
		case []any:
			copied := make([]any, len(v))
			for i, element := range v {
				copied[i] = walk(element)
			}
			return copied
		}
		return replace(v)
	}
	return walk(m).(map[string]any)
}
