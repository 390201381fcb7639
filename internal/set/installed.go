package set

import (
	"maps"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

// DefaultFamily is the image family of a class that names no image.
const DefaultFamily = manifest.AL2023

// namesNoImage reports whether a class would get the default image.
func namesNoImage(spec *manifest.EC2NodeClassSpec) bool {
	return spec.AMISelectorTerms == nil && spec.AMIFamily == ""
}

// Installed is what an installation gives each class that does not say otherwise.
type Installed struct {
	SubnetIDs, SecurityGroupIDs []string
	// SubnetTag selects the subnets where there are no SubnetIDs.
	SubnetTag map[string]string
	// Profile returns the name of an instance profile. It is called only for a class that needs one.
	Profile func() string
}

// CompleteClass fills in the fields without which an EC2NodeClass is not valid.
func (e *Entry) CompleteClass(with Installed) {
	spec := e.ClassSpec()
	var filled []field.Path
	if e.nameImage() {
		filled = append(filled, imagesPath)
	}
	if spec.SubnetSelectorTerms == nil {
		filled = append(filled, "spec.subnetSelectorTerms")
		if with.SubnetTag != nil {
			spec.SubnetSelectorTerms = []manifest.SubnetTerm{{Tags: maps.Clone(with.SubnetTag)}}
		}
		for _, id := range with.SubnetIDs {
			spec.SubnetSelectorTerms = append(spec.SubnetSelectorTerms, manifest.SubnetTerm{ID: id})
		}
		e.checkDefaultSubnets(len(with.SubnetIDs))
	}
	if spec.SecurityGroupSelectorTerms == nil {
		filled = append(filled, "spec.securityGroupSelectorTerms")
		for _, id := range with.SecurityGroupIDs {
			spec.SecurityGroupSelectorTerms = append(spec.SecurityGroupSelectorTerms, manifest.SecurityGroupTerm{ID: id})
		}
	}
	if spec.Role == "" && spec.InstanceProfile == "" {
		filled = append(filled, "spec.instanceProfile")
		spec.InstanceProfile = with.Profile()
	}
	if !e.Adopted {
		return
	}
	var problems field.Problems
	for _, at := range filled {
		problems.Errorf(rule.Adopt, at, "a default would replace the nodes of an adopted class; give what the class has now, "+
			"or set Adopt to false if it is new")
	}
	e.Report(problems)
}

// nameImage gives the default image to a class that names none, and reports whether it did.
func (e *Entry) nameImage() bool {
	spec := e.ClassSpec()
	if !namesNoImage(spec) {
		return false
	}
	spec.AMISelectorTerms = []manifest.AMITerm{manifest.Alias(DefaultFamily, "latest")}
	e.implyImageVersion(true)
	return true
}

// implyImageVersion records whether it was left to the library to choose the image's version.
func (e *Entry) implyImageVersion(isImplied bool) {
	e.Implied = slices.DeleteFunc(slices.Clone(e.Implied), func(at field.Path) bool { return at == migrate.ImpliedImageVersion })
	e.Implied.AddIf(isImplied, migrate.ImpliedImageVersion)
}

// checkDefaultSubnets blames the installation's subnets, since the user wrote none on the class.
func (e *Entry) checkDefaultSubnets(count int) {
	if count <= validate.MaxTerms {
		return
	}
	var problems field.Problems
	problems.Errorf(rule.TooMany, "", "the installation has %d subnets, but a class can list at most %d; "+
		"give the installation fewer in its Subnets, or use a class that selects its own", count, validate.MaxTerms)
	e.Report(problems)
	e.Ignore("spec.subnetSelectorTerms")
}

// PinImage gives a version to a class that would follow the family's latest image.
func (e *Entry) PinImage(family, version string) {
	spec, pinned := e.ClassSpec(), manifest.Alias(family, version)
	switch {
	case family == DefaultFamily && namesNoImage(spec) && !e.Adopted:
		spec.AMISelectorTerms = []manifest.AMITerm{pinned}
	case len(spec.AMISelectorTerms) == 1 && spec.AMISelectorTerms[0].Alias == manifest.Alias(family, "latest").Alias:
		spec.AMISelectorTerms[0].Alias = pinned.Alias
		e.implyImageVersion(false)
	}
}
