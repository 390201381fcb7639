package cluster

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
)

// PodSelector is one selector of a Fargate profile, or the pods to test against one.
type PodSelector struct {
	Namespace string
	Labels    Labels
}

// Labels are a map in the custom resource of awseks, and a list of pairs in the native resource.
type Labels map[string]string

// UnmarshalJSON takes both forms.
func (l *Labels) UnmarshalJSON(text []byte) error {
	var pairs []struct{ Key, Value string }
	if json.Unmarshal(text, &pairs) != nil {
		return json.Unmarshal(text, (*map[string]string)(l))
	}
	*l = Labels{}
	for _, pair := range pairs {
		(*l)[pair.Key] = pair.Value
	}
	return nil
}

func (l Labels) pointers() *map[string]*string {
	pointers := map[string]*string{}
	for key, value := range l {
		pointers[key] = &value
	}
	return &pointers
}

// nativeFargateProfile is the L1 resource of either module.
type nativeFargateProfile interface {
	awscdk.CfnResource
	PodExecutionRoleArn() *string
}

// FargateProfile reads a construct that is one of this cluster's Fargate profiles. For any other, the resource is nil.
func (c *Cluster) FargateProfile(candidate constructs.IConstruct) (resource awscdk.CfnResource, selectors Selectors, err error) {
	type profile struct {
		ClusterName string
		Selectors   Selectors
	}
	switch typed := candidate.(type) {
	case nativeFargateProfile:
		resource = typed
	case awseks.FargateProfile: // that of awseksv2 has the same methods
		resource = cdkx.ResourceOf(typed)
	default:
		return nil, nil, nil
	}
	var p profile
	if _, native := resource.(nativeFargateProfile); native {
		p, err = cdkx.Properties[profile](resource, "ClusterName", "Selectors")
	} else {
		var custom struct{ Config profile }
		custom, err = cdkx.Properties[struct{ Config profile }](resource, "Config.ClusterName", "Config.Selectors")
		p = custom.Config
	}
	if !c.IsNamed(p.ClusterName) {
		return nil, nil, err
	}
	return resource, p.Selectors, nil
}

// FargateSelectors are those of the profiles that are the cluster's own children so far.
func (c *Cluster) FargateSelectors() (all Selectors) {
	for _, child := range *cdkx.Node(c.Construct).Children() {
		_, selectors, _ := c.FargateProfile(child) // the survey reads it again, and reports one that it cannot read
		all = append(all, selectors...)
	}
	return all
}

// Selectors are those of any number of Fargate profiles.
type Selectors []PodSelector

// Select reports whether Fargate would run the pods.
func (s Selectors) Select(pods PodSelector) bool {
	// Selectors have the wildcards * and ?, which also match a slash.
	matches := func(pattern, text string) bool {
		flat := strings.NewReplacer("/", "|")
		matched, _ := path.Match(flat.Replace(pattern), flat.Replace(text))
		return matched
	}
	return slices.ContainsFunc(s, func(selector PodSelector) bool {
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
