package cdkkarpenter

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
)

// podSelector is one selector of a Fargate profile, or the pods to test against one.
type podSelector struct {
	Namespace string
	Labels    selectorLabels
}

// selectorLabels are a list of pairs in the native resource. In awseks's custom one they are a map, which jsii leaves
// wrapped if it came from Go.
type selectorLabels map[string]string

func (l *selectorLabels) UnmarshalJSON(text []byte) error {
	var pairs []struct{ Key, Value string }
	if json.Unmarshal(text, &pairs) != nil {
		var wire map[string]json.RawMessage
		if json.Unmarshal(text, &wire) == nil && wire["$jsii.map"] != nil {
			text = wire["$jsii.map"]
		}
		return json.Unmarshal(text, (*map[string]string)(l))
	}
	*l = selectorLabels{}
	for _, pair := range pairs {
		(*l)[pair.Key] = pair.Value
	}
	return nil
}

func (s *survey) addFargateProfile(cluster *cluster, resource awscdk.CfnResource) {
	type profile struct {
		ClusterName string
		Selectors   []podSelector
	}
	p := properties[struct {
		profile
		Config profile
	}](resource)
	if cluster.isNamed(cmp.Or(p.ClusterName, p.Config.ClusterName)) {
		s.supports = append(s.supports, support{IConstruct: resource})
		s.fargateSelectors = slices.Concat(s.fargateSelectors, p.Selectors, p.Config.Selectors)
	}
}

func (s *survey) fargateSelects(pods podSelector) bool {
	// Selectors have the wildcards * and ?, which also match a slash.
	matches := func(pattern, text string) bool {
		flat := strings.NewReplacer("/", "|")
		matched, _ := path.Match(flat.Replace(pattern), flat.Replace(text))
		return matched
	}
	return slices.ContainsFunc(s.fargateSelectors, func(selector podSelector) bool {
		for key, value := range selector.Labels {
			found := false
			for podKey, podValue := range pods.Labels {
				found = found || (matches(key, podKey) && matches(value, podValue))
			}
			if !found {
				return false
			}
		}
		return matches(selector.Namespace, pods.Namespace)
	})
}
