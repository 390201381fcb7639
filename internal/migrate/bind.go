package migrate

import (
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// The conventions of Karpenter's getting-started guide, whose older editions named a profile. All go with the cluster's name.
const (
	guideRolePrefix    = "KarpenterNodeRole-"
	guideProfilePrefix = "KarpenterNodeInstanceProfile-"
	discoveryTag       = "karpenter.sh/discovery"
)

// clusterNames returns the spellings of this cluster's name. A CLUSTER_NAME among the values is one of them,
// unless it is plainly another cluster's.
func (o Options) clusterNames() []string {
	names := []string{o.ClusterName}
	if name := o.Values[clusterNamePlaceholder]; token.InString(name) || token.InString(o.ClusterName) {
		names = append(names, name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// bind clears the role, profile and selectors that follow the guide, so that the construct puts in its own.
func bind(spec *manifest.EC2NodeClassSpec, clusters []string) field.Problems {
	var problems field.Problems
	unset := func(value *string, prefix string, at field.Path) {
		if slices.ContainsFunc(clusters, func(name string) bool { return *value == prefix+name }) {
			*value = ""
			problems.Notef(rule.BoundToConstruct, at, "%s<cluster> stands for the construct's own node role and instance profile", prefix)
		}
	}
	if spec.InstanceProfile == "" {
		unset(&spec.Role, guideRolePrefix, "spec.role")
	} else if spec.Role == "" {
		unset(&spec.InstanceProfile, guideProfilePrefix, "spec.instanceProfile")
	}
	var subnets []manifest.SecurityGroupTerm // has every field of a subnet's term
	for _, term := range spec.SubnetSelectorTerms {
		subnets = append(subnets, manifest.SecurityGroupTerm{ID: term.ID, Tags: term.Tags})
	}
	if binds(subnets, clusters, subnetsPath, "the construct's subnets", &problems) {
		spec.SubnetSelectorTerms = nil
	}
	if binds(spec.SecurityGroupSelectorTerms, clusters, securityGroupsPath, "the cluster's security group", &problems) {
		spec.SecurityGroupSelectorTerms = nil
	}
	return problems
}

// binds reports whether a selector has only the guide's discovery tag. own names the resource that it then stands for.
func binds(terms []manifest.SecurityGroupTerm, clusters []string, at field.Path, own string, problems *field.Problems) bool {
	if !slices.ContainsFunc(terms, func(t manifest.SecurityGroupTerm) bool { return slices.Contains(clusters, t.Tags[discoveryTag]) }) {
		return false
	}
	if len(terms) > 1 || len(terms[0].Tags) > 1 || terms[0].ID != "" || terms[0].Name != "" {
		problems.Warnf(rule.DiscoveryNotBound, at,
			"the tag %s stands for %s only where it is the whole selector; this selector is kept as written, and matches only what you have tagged",
			discoveryTag, own)
		return false
	}
	problems.Notef(rule.BoundToConstruct, at, "the tag %s: <cluster> stands for %s", discoveryTag, own)
	return true
}
