package migrate

import (
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// successors says what took the place of a field, for manifests that were migrated halfway by hand.
var successors = map[string]string{
	"ttlSecondsAfterEmpty":   "spec.disruption.consolidateAfter",
	"ttlSecondsUntilExpired": "spec.template.spec.expireAfter",
	"consolidation":          "spec.disruption.consolidationPolicy",
	"provider":               "an EC2NodeClass",
	"providerRef":            "spec.template.spec.nodeClassRef",
	"kubeletConfiguration":   "the EC2NodeClass's spec.kubelet",
	"subnetSelector":         "subnetSelectorTerms",
	"securityGroupSelector":  "securityGroupSelectorTerms",
	"amiSelector":            "amiSelectorTerms",
}

// adviseOn says where a field that is unknown in its place belongs, in an object whose spec is a Spec.
func adviseOn[Spec any](name string) string {
	if name == "apiVersion" {
		return `a reference has a group, without the version, such as "group: karpenter.k8s.aws"`
	}
	if places := document.Places[envelope[Spec]]("", name); len(places) > 0 {
		return "it belongs at " + strings.Join(places, " or ")
	}
	if successor, ok := successors[name]; ok {
		return "in v1, it is replaced by " + successor
	}
	if places := document.Places[manifest.EC2NodeClassSpec]("spec", name); len(places) > 0 {
		return "it belongs on the EC2NodeClass of v1, at " + strings.Join(places, " or ")
	}
	if places := document.Places[manifest.NodePoolSpec]("spec", name); len(places) > 0 {
		return "it belongs on the NodePool of v1, at " + strings.Join(places, " or ")
	}
	return ""
}
