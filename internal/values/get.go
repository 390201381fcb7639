package values

// Get returns what nested maps hold under one or more keys, or nil.
func Get(m map[string]any, keys ...string) any {
	for _, key := range keys[:len(keys)-1] {
		m, _ = m[key].(map[string]any)
	}
	return m[keys[len(keys)-1]]
}
