package set

import (
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// AutoModeSpec is the spec of an entry that is a NodeClass.
func (e *Entry) AutoModeSpec() *manifest.NodeClassSpec { return &e.Model.(*manifest.NodeClass).Spec }

// AutoModeDefaults give a NodeClass what it does not say. Each is called only for a class that needs it.
type AutoModeDefaults struct {
	SubnetIDs, SecurityGroupIDs func() []string
	Role                        func() string
}

// CompleteAutoModeClass fills in the fields without which a NodeClass is not valid.
func (e *Entry) CompleteAutoModeClass(with AutoModeDefaults) {
	spec := e.AutoModeSpec()
	var problems field.Problems
	lacks := func(isMissing bool, at field.Path) bool {
		if isMissing && e.Adopted {
			problems.Errorf(rule.Adopt, at, "a default may replace the nodes of an adopted class; give what the class has now, or set Adopt to false if it is new")
		}
		return isMissing
	}
	if lacks(spec.SubnetSelectorTerms == nil, "spec.subnetSelectorTerms") {
		for _, id := range with.SubnetIDs() {
			spec.SubnetSelectorTerms = append(spec.SubnetSelectorTerms, manifest.SubnetTerm{ID: id})
		}
	}
	if lacks(spec.SecurityGroupSelectorTerms == nil, "spec.securityGroupSelectorTerms") {
		for _, id := range with.SecurityGroupIDs() {
			spec.SecurityGroupSelectorTerms = append(spec.SecurityGroupSelectorTerms, manifest.SecurityGroupTerm{ID: id})
		}
	}
	if lacks(spec.Role == "" && spec.InstanceProfile == "", "spec.role") {
		spec.Role = with.Role()
	}
	e.Report(problems)
}

func fillAutoModeClass(f filling, class *manifest.NodeClass, defaults manifest.NodeClass) {
	if class.Spec.PlacementGroupSelector != nil {
		defaults.Spec.PlacementGroupSelector = nil // its fields exclude each other
	}
	f.fill("", class, defaults)
}
