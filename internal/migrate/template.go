package migrate

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// provider holds the AWS settings that a Provisioner could have inline.
type provider struct {
	header
	AMIFamily             string                        `json:"amiFamily"`
	Context               string                        `json:"context"`
	InstanceProfile       string                        `json:"instanceProfile"`
	SubnetSelector        map[string]string             `json:"subnetSelector"`
	SecurityGroupSelector map[string]string             `json:"securityGroupSelector"`
	Tags                  map[string]string             `json:"tags"`
	LaunchTemplate        document.Value                `json:"launchTemplate"`
	MetadataOptions       *manifest.MetadataOptions     `json:"metadataOptions"`
	BlockDeviceMappings   []manifest.BlockDeviceMapping `json:"blockDeviceMappings"`
}

// templateSpec is an AWSNodeTemplate's spec.
type templateSpec struct {
	provider
	UserData           *string           `json:"userData"`
	AMISelector        map[string]string `json:"amiSelector"`
	DetailedMonitoring *bool             `json:"detailedMonitoring"`
}

func (r *reader) nodeTemplate(d *document.Document) {
	i, meta, old := open[templateSpec](d)
	i.Problems.Notef(rule.Migrated, "", "migrated from an AWSNodeTemplate to an EC2NodeClass of v1")
	spec := r.classSpec(&i, old)
	r.addClass(i, meta, spec)
}

func (r *reader) classSpec(i *Imported, old templateSpec) manifest.EC2NodeClassSpec {
	spec := manifest.EC2NodeClassSpec{
		InstanceProfile:     old.InstanceProfile,
		UserData:            old.UserData,
		Tags:                old.Tags,
		BlockDeviceMappings: old.BlockDeviceMappings,
		MetadataOptions:     old.MetadataOptions,
		DetailedMonitoring:  old.DetailedMonitoring,
		Context:             old.Context,
	}
	if old.LaunchTemplate.IsSet() {
		i.refuse(rule.NoEquivalent, "spec.launchTemplate",
			"Karpenter v1 takes no launch template; give its image, user data, volumes and security groups as fields of the class")
	}
	if old.InstanceProfile == "" && r.options.Plain != nil {
		spec.InstanceProfile = r.openValue(i, "spec", profilePlaceholder, "v1 has no default instance profile")
	} else if old.InstanceProfile == "" && !r.options.Adopt {
		i.Problems.Notef(rule.BoundToConstruct, "spec", "with no instanceProfile, nodes get the construct's own in place of aws.defaultInstanceProfile")
	}
	if old.SubnetSelector == nil && old.SecurityGroupSelector == nil && r.options.Plain != nil {
		cluster := r.openValue(i, "spec", clusterNamePlaceholder, "with no selector, the class selects by "+discoveryTag+" and the cluster's name")
		old.SubnetSelector, old.SecurityGroupSelector = map[string]string{discoveryTag: cluster}, map[string]string{discoveryTag: cluster}
	}
	roundVolumeSizes(i, spec.BlockDeviceMappings)

	subnets, problems := expand(old.SubnetSelector, subnetsPath)
	for _, term := range subnets {
		spec.SubnetSelectorTerms = append(spec.SubnetSelectorTerms, manifest.SubnetTerm{ID: take(term, keyIDs), Tags: nilIfEmpty(term)})
	}
	traceTerms(i, "spec.subnetSelector", subnetsPath, len(subnets), problems)

	groups, problems := expand(old.SecurityGroupSelector, securityGroupsPath)
	for _, term := range groups {
		spec.SecurityGroupSelectorTerms = append(spec.SecurityGroupSelectorTerms, manifest.SecurityGroupTerm{ID: take(term, keyIDs), Tags: nilIfEmpty(term)})
	}
	traceTerms(i, "spec.securityGroupSelector", securityGroupsPath, len(groups), problems)

	if old.AMIFamily == "" && len(old.AMISelector) == 0 {
		old.AMIFamily = r.impliedFamily(i, old.UserData)
	}
	problems = Images(&spec, old.AMIFamily, old.AMISelector)
	traceTerms(i, "spec.amiSelector", imagesPath, len(spec.AMISelectorTerms), problems)
	traceAlias(i, &spec, "amiSelector")

	if options := old.MetadataOptions; options == nil {
		keepHopLimit(i, &spec)
		if r.options.IPv6 {
			spec.MetadataOptions.HTTPProtocolIPv6 = "enabled"
			i.Problems.Notef(rule.MetadataIPv6, metadataOptionsPath, "httpProtocolIPv6 was set to enabled, the old default for an IPv6 cluster; v1's default is disabled")
		}
	} else if options.HTTPTokens == "" || options.HTTPPutResponseHopLimit == nil {
		i.Problems.Warnf(rule.MetadataDefaults, metadataOptionsPath,
			"EC2's defaults used to apply to the options that are left out here; v1 requires tokens and allows one hop, so set httpTokens and httpPutResponseHopLimit if pods need more")
	}
	return spec
}

// traceTerms gives the terms that an old selector became the origin of that selector, and adds their problems.
func traceTerms(i *Imported, selector, terms field.Path, count int, problems field.Problems) {
	i.derive(selector, terms)
	for n := range count {
		term := terms.Index(n)
		i.derive(selector, term, term.Child("id"), term.Child("name"), term.Child("owner"), term.Child("tags"))
	}
	if i.isRefused(selector) {
		i.refused = append(i.refused, terms)
	}
	i.Problems = append(i.Problems, i.Unexplained(problems)...)
}

// traceAlias tells users of the alias that an amiFamily without a selector became.
func traceAlias(i *Imported, spec *manifest.EC2NodeClassSpec, selectorName string) {
	if _, given := i.Origins[imagesPath.Index(0).Child("alias")]; given || len(spec.AMISelectorTerms) == 0 || spec.AMISelectorTerms[0].Alias == "" {
		return
	}
	i.derive(familyPath, imagesPath, imagesPath.Index(0), imagesPath.Index(0).Child("alias"))
	i.Implied = append(i.Implied, ImpliedImageVersion)
	i.Problems.Notef(rule.FamilyAlias, familyPath, "with no %s, the image is the alias %s: each new image release replaces the nodes",
		selectorName, spec.AMISelectorTerms[0].Alias)
}

// impliedFamily is the family of a class that says nothing of its image. That meant AL2, which EKS has retired.
func (r *reader) impliedFamily(i *Imported, userData *string) string {
	kubernetes := r.options.Kubernetes
	scripted := userData != nil && strings.TrimSpace(*userData) != ""
	switch {
	case scripted && !kubernetes.HasAL2():
		i.Problems.Errorf(rule.ImpliedFamily, familyPath,
			"a missing amiFamily used to mean AL2, which Kubernetes %s lacks, and user data for AL2 may break on AL2023; check the user data, then set amiFamily: AL2023",
			kubernetes)
	case kubernetes == 0 && scripted:
		i.Problems.Notef(rule.ImpliedFamily, familyPath, "the image family was set to the old default, AL2, for which the user data was written; Kubernetes 1.33 and later have no AL2 images")
		return manifest.AL2
	case kubernetes == 0:
		i.Problems.Notef(rule.ImpliedFamily, familyPath, "a missing amiFamily used to mean AL2, which Kubernetes 1.33 and later lack; the cluster's version is unknown, so the class gets AL2023")
	case kubernetes.HasAL2():
		i.Problems.Notef(rule.ImpliedFamily, familyPath, "the image family was set to the old default, AL2; Kubernetes 1.33 and later have no AL2 images")
		return manifest.AL2
	default:
		i.Problems.Notef(rule.ImpliedFamily, familyPath, "a missing amiFamily used to mean AL2, which Kubernetes %s lacks; the class gets AL2023", kubernetes)
	}
	return manifest.AL2023
}

// keepHopLimit writes out the old default, without which pods off the host network would lose instance metadata.
func keepHopLimit(i *Imported, spec *manifest.EC2NodeClassSpec) {
	if spec.MetadataOptions == nil {
		spec.MetadataOptions = &manifest.MetadataOptions{}
	}
	if spec.MetadataOptions.HTTPPutResponseHopLimit == nil {
		spec.MetadataOptions.HTTPPutResponseHopLimit = new(2.0)
		i.Implied = append(i.Implied, impliedHopLimit)
		i.Problems.Notef(rule.HopLimit, metadataOptionsPath, "httpPutResponseHopLimit was set to the old default, 2, which lets pods reach instance metadata; v1's default is 1")
	}
}

var v1Size = regexp.MustCompile(`^[0-9]+[GT]i?$`)

// roundVolumeSizes respells sizes such as 20480Mi, which v1 refuses, as the whole GiB that Karpenter rounded them up to.
func roundVolumeSizes(i *Imported, mappings []manifest.BlockDeviceMapping) {
	for n, mapping := range mappings {
		if mapping.EBS == nil || v1Size.MatchString(mapping.EBS.VolumeSize) {
			continue
		}
		size := mapping.EBS.VolumeSize
		bytes, _ := manifest.ParseQuantity(size)
		if gib := bytes / (1 << 30); gib >= 1 && gib <= math.MaxInt32 {
			mapping.EBS.VolumeSize = fmt.Sprintf("%.0fGi", math.Ceil(gib))
			i.Problems.Notef(rule.VolumeSize, field.Path("spec.blockDeviceMappings").Index(n).Child("ebs.volumeSize"),
				"%s is now %s", size, mapping.EBS.VolumeSize)
		}
	}
}
