package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// onlyGainsMappings reports whether a property is the aws-auth ConfigMap, and still has every mapping that it had.
// A new role is in it too, just as it is in the template.
func onlyGainsMappings(before, after *cfn.Template, id, property string) bool {
	was, is := mappings(before, id, property), mappings(after, id, property)
	return len(was) > 0 && !slices.ContainsFunc(was, func(mapping string) bool { return !slices.Contains(is, mapping) })
}

func mappings(in *cfn.Template, id, property string) (all []string) {
	var objects []struct {
		Metadata struct{ Name string }
		Data     map[string]string
	}
	text, err := cfn.Placeholders(in).Resolve(in.Resources[id].Properties[property])
	if err != nil || json.Unmarshal(fmt.Append(nil, text), &objects) != nil || len(objects) != 1 || objects[0].Metadata.Name != "aws-auth" {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(objects[0].Data)) {
		var list []json.RawMessage
		if json.Unmarshal([]byte(objects[0].Data[key]), &list) != nil {
			return nil
		}
		for _, mapping := range list {
			all = append(all, key+string(mapping))
		}
	}
	return all
}
