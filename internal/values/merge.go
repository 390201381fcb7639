package values

// Merge returns base with over laid on top. Maps merge key by key; anything else in over, nil and lists included,
// replaces what base has. Both arguments are plain, and the result shares no map or list with them.
func Merge(base, over map[string]any) map[string]any {
	merged := make(map[string]any, len(base)+len(over))
	for key, value := range base {
		if _, ok := over[key]; !ok {
			merged[key] = clone(value)
		}
	}
	for key, value := range over {
		if inner, ok := value.(map[string]any); ok {
			under, _ := base[key].(map[string]any)
			merged[key] = Merge(under, inner)
		} else {
			merged[key] = clone(value)
		}
	}
	return merged
}

func clone(v any) any { return MapLeaves(v, func(leaf any) any { return leaf }) }
