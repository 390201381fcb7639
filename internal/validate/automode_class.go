package validate

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

func (c *checker) autoModeClass(class *manifest.NodeClass) {
	s := &class.Spec
	c.autoModeIdentity(s)
	c.subnets(s.SubnetSelectorTerms)
	c.securityGroups(s.SecurityGroupSelectorTerms)
	c.autoModeTags(s.Tags)
	c.ephemeralStorage(s.EphemeralStorage)
	c.enum(spec.Child("snatPolicy"), s.SNATPolicy, "Random", "Disabled")
	c.enum(spec.Child("networkPolicy"), s.NetworkPolicy, "DefaultAllow", "DefaultDeny")
	c.enum(spec.Child("networkPolicyEventLogs"), s.NetworkPolicyEventLogs, "Enabled", "Disabled")
	c.certificateBundles(s.CertificateBundles)
	c.advancedNetworking(s.AdvancedNetworking)
	if here := c.target.Region; s.AdvancedSecurity != nil && s.AdvancedSecurity.FIPS != nil && *s.AdvancedSecurity.FIPS &&
		regionPrefix.MatchString(here) && !strings.HasPrefix(here, "us-") {
		c.report(rule.AutoModeUnverified, "spec.advancedSecurity.fips", "AWS lists FIPS images only for its US regions, and the cluster is in %s", here)
	}
	c.unverifiedLimits(class)
	// A term that seems empty may select by a field that is newer than the model.
	hasUnknown := map[field.Path]bool{}
	for _, f := range class.Unknown {
		hasUnknown[field.Path(f.In)] = true
	}
	c.problems = slices.DeleteFunc(c.problems, func(p field.Problem) bool { return hasUnknown[p.Path] })
}

func (c *checker) autoModeIdentity(s *manifest.NodeClassSpec) {
	const longestRole = 64
	switch roleAt, profileAt := spec.Child("role"), spec.Child("instanceProfile"); {
	case s.Role == "" && s.InstanceProfile == "":
		c.report(rule.Required, roleAt, "the nodes need a role or an instance profile")
	case s.Role != "" && s.InstanceProfile != "":
		c.report(rule.Exclusive, profileAt, "got a role and an instance profile, want only one")
	case s.Role != "":
		if !unresolved(s.Role) && len(s.Role) > longestRole {
			c.expect(false, rule.TooMany, roleAt, s.Role, "the role's name alone, of at most 64 characters")
		} else if strings.Contains(s.Role, "/") {
			c.report(rule.RoleName, roleAt, "got %s, want the role's name alone, without ARN or path; users have reported Auto Mode's pools staying "+
				"not ready when the role has a path", quote(s.Role))
		}
	case c.expect(!strings.ContainsAny(s.InstanceProfile, ":/"), rule.ProfileName, profileAt, s.InstanceProfile, "the profile's name alone, not its ARN or path"):
		c.expect(strings.HasPrefix(s.InstanceProfile, "eks"), rule.AutoModeUnverified, profileAt, s.InstanceProfile,
			`a name that starts with "eks": AmazonEKSComputePolicy covers no other profile`)
	}
}

func (c *checker) autoModeTags(tags map[string]string) {
	rest := maps.Clone(tags)
	delete(rest, requirement.LabelNodeClass)
	for _, key := range []string{requirement.LabelAutoModeClass, manifest.CoreGroup + "/managed-by", manifest.CoreGroup + "/provisioner-name"} {
		if _, found := tags[key]; found {
			c.report(rule.ReservedTag, spec.Child("tags").Key(key), "Auto Mode reserves the tag %s; leave it out", quote(key))
		}
	}
	c.tags(rest)
}

func (c *checker) ephemeralStorage(storage *manifest.EphemeralStorage) {
	if storage == nil {
		return
	}
	at := spec.Child("ephemeralStorage")
	gib, hasSize := c.volumeSize(at.Child("size"), storage.Size, anyVolume.gib, "a volume")
	iops := float64(gp3BaselineIOPS)
	hasIOPS := c.whole(at.Child("iops"), storage.IOPS, gp3BaselineIOPS, 16000)
	if hasIOPS {
		iops = *storage.IOPS
	}
	// The fields are gp3's, though AWS does not name the type of the volume.
	if hasSize && iops > max(gp3BaselineIOPS, gib*volumeTypes["gp3"].iopsPerGiB) {
		c.report(rule.AutoModeUnverified, at.Child("iops"), "got %s, but a gp3 volume has at most 500 IOPS for each GiB; raise the size", number(iops))
	}
	if c.whole(at.Child("throughput"), storage.Throughput, 125, 1000) && (hasIOPS || storage.IOPS == nil) && *storage.Throughput*gp3IOPSPerMiBPerS > iops {
		c.report(rule.AutoModeUnverified, at.Child("throughput"), "got %s, for which a gp3 volume needs %s IOPS; raise the IOPS",
			number(*storage.Throughput), number(*storage.Throughput*gp3IOPSPerMiBPerS))
	}
}

func (c *checker) certificateBundles(bundles []manifest.CertificateBundle) {
	for i, bundle := range bundles {
		at := spec.Child("certificateBundles").Index(i)
		if bundle.Name == "" || bundle.Data == "" {
			c.report(rule.Required, at, "a bundle needs both a name and data")
			continue
		}
		_, err := base64.StdEncoding.DecodeString(bundle.Data)
		c.expect(err == nil, rule.AutoModeUnverified, at.Child("data"), bundle.Data, "certificates in PEM, encoded again in base64")
	}
}

func (c *checker) advancedNetworking(n *manifest.AdvancedNetworking) {
	const longest = 255
	if n == nil {
		return
	}
	at := spec.Child("advancedNetworking")
	c.expect(len(n.HTTPSProxy) <= longest, rule.TooMany, at.Child("httpsProxy"), n.HTTPSProxy, "at most 255 characters")
	c.atMost(at.Child("noProxy"), len(n.NoProxy), 50)
	for i, host := range n.NoProxy {
		c.expect(len(host) <= longest, rule.TooMany, at.Child("noProxy").Index(i), host, "at most 255 characters")
	}
	c.enum(at.Child("ipv4PrefixSize"), n.IPv4PrefixSize, "Auto", "32")
}

// unverifiedLimits warns where a field breaks a limit that is known only from users' reports, or from Karpenter.
func (c *checker) unverifiedLimits(class *manifest.NodeClass) {
	s := &class.Spec
	var likely, pods checker
	likely.reservations(s.CapacityReservationSelectorTerms)
	likely.placementGroup(s.PlacementGroupSelector)
	if s.PodSubnetSelectorTerms != nil || s.PodSecurityGroupSelectorTerms != nil {
		pods.subnets(s.PodSubnetSelectorTerms)
		pods.securityGroups(s.PodSecurityGroupSelectorTerms)
	}
	for _, p := range pods.problems {
		p.Path = field.Path(strings.Replace(string(p.Path), "spec.s", "spec.podS", 1))
		if p.Rule == rule.Required {
			p.Message = "the selectors for pods' subnets and for pods' security groups go together; set both or neither"
		}
		likely.problems = append(likely.problems, p)
	}
	for _, f := range class.Unknown {
		settings, _ := f.Value.(map[string]any)
		if most, given := values.Get(settings, "kubelet", "maxPods").(float64); given && f.Name == "advancedCompute" {
			likely.whole("spec.advancedCompute.kubelet.maxPods", &most, 1, manifest.AutoModeMaxPods)
		}
	}
	for _, p := range likely.problems {
		c.report(rule.AutoModeUnverified, p.Path, "%s (AWS's schema does not confirm this)", p.Message)
	}
}
