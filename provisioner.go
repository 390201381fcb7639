package cdkkarpenter

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/set"
)

var (
	provisionerOrigins = field.Origins{
		"metadata.name":                    {Field: "id"},
		"spec.template.metadata":           {Field: "spec"},
		atNode:                             {Field: "spec"},
		atNode + ".nodeClassRef.name":      {Field: "id"},
		atNode + ".expireAfter":            {Field: "TtlSecondsUntilExpired"},
		"spec.disruption.consolidateAfter": {Field: "TtlSecondsAfterEmpty"},
		`spec.limits["cpu"]`:               {Field: "Limits.Cpu"},
		`spec.limits["memory"]`:            {Field: "Limits.Mem"},
	}
	providerOrigins = field.Origins{"metadata.name": {Field: "id"}, "spec": {Field: "Provider"}, atImages: {Field: "Provider.AmiSelector"}}
	providerRenames = map[string]string{".kmsKeyID": ".KmsKeyId", ".snapshotID": ".SnapshotId"}
)

func (in *installation) AddProvisioner(id *string, specs *ProvisionerSpecs) NodePool {
	s := opt.Value(specs)
	name := opt.Or(s.Name, opt.Value(id))
	return in.addPair(classDraft{draft: draftProvider(name, &s)}, in.draftProvisioner(name, &s))
}

// addPair adds a pool with a class of the same name, and leaves what both would report to the pool.
func (in *installation) addPair(class classDraft, pool draft) NodePool {
	name := pool.Name()
	class.Problems = class.Problems.Outside("RemovalPolicy")
	if in.objects.Set.Find(manifest.KindEC2NodeClass, name) == nil || in.objects.Set.Find(manifest.KindNodePool, name) != nil {
		class.Ignore("metadata.name")
	}
	pool.Ignore(set.ClassRefPath)
	madeClass := in.newNodeClass(in.placeBelow(manifest.KindEC2NodeClass, name), class)
	madePool := in.newNodePool(in.placeBelow(manifest.KindNodePool, name), pool)
	madeClass.placed.WarnsOn = madePool.placed
	return madePool
}

// nameFrom blames a provisioner's Name for a bad name, if it has one.
func (c *converter) nameFrom(name *string) {
	if name != nil {
		c.origins["metadata.name"] = field.Position{Field: "Name"}
	}
}

// fitsLabel matches the names of clusters that are valid values of a label.
var fitsLabel = regexp.MustCompile(`^[\w-]{0,62}[A-Za-z0-9]$`)

func (in *installation) draftProvisioner(name string, s *ProvisionerSpecs) draft {
	c := newConverter(provisionerOrigins, nil)
	c.nameFrom(s.Name)
	labels := map[string]string{}
	if fitsLabel.MatchString(in.layout.Cluster.LiteralName) {
		labels["cluster-name"] = in.layout.Cluster.LiteralName
	}
	maps.Copy(labels, c.textMap(atNodeLabels, s.Labels))

	limits := map[string]string{}
	if cpu := opt.Value(s.Limits).Cpu; cpu != nil {
		limits["cpu"] = *cpu
	}
	if memory := opt.Value(s.Limits).Mem; memory != nil {
		limits["memory"] = *memory
	}

	disruption, problems := migrate.Disruption(opt.Value(s.Consolidation), c.duration("spec.disruption.consolidateAfter", s.TtlSecondsAfterEmpty))
	c.problems = append(c.problems, problems...)
	c.implied.AddDisruption(s.Consolidation, s.TtlSecondsAfterEmpty != nil)
	c.implied.AddIf(s.TtlSecondsUntilExpired == nil, migrate.ImpliedExpiry)

	pool := &manifest.NodePool{Metadata: manifest.Metadata{Name: name}, Spec: manifest.NodePoolSpec{
		Template: manifest.NodeTemplate{Metadata: manifest.NodeMetadata{Labels: labels}, Spec: manifest.NodeSpec{
			NodeClassRef:           manifest.ClassRef(name),
			Requirements:           c.provisionerRequirements(opt.Value(s.Requirements)),
			Taints:                 each(c, atNode.Child("taints"), s.Taints, c.provisionerTaint),
			StartupTaints:          each(c, atNode.Child("startupTaints"), s.StartupTaints, c.provisionerTaint),
			ExpireAfter:            cmp.Or(c.duration(atNode.Child("expireAfter"), s.TtlSecondsUntilExpired), manifest.Never),
			TerminationGracePeriod: c.duration(atNode.Child("terminationGracePeriod"), s.TerminationGracePeriod),
		}},
		Disruption: disruption,
		Limits:     limits,
	}}
	c.retire(pool, s.Retire)
	return c.draft(pool, false, s.RemovalPolicy)
}

func (c *converter) provisionerRequirements(r ProvisionerReqs) (requirements manifest.Requirements) {
	add := func(goField, key, operator string, values func(at field.Path) []string) {
		at := atRequirements.Index(len(requirements))
		c.origins[at], c.origins[at.Child("values")] = field.Position{Field: "Requirements." + goField}, field.Position{Field: "Requirements." + goField}
		requirements = append(requirements, manifest.Requirement{Key: key, Operator: operator, Values: values(at.Child("values"))})
	}
	add("CapacityTypes", requirement.LabelCapacityType, manifest.In, func(field.Path) []string {
		return enumTexts(opt.Or(r.CapacityTypes, []CapacityType{CapacityType_SPOT}))
	})
	add("ArchTypes", requirement.LabelArch, manifest.In, func(field.Path) []string {
		return enumTexts(opt.Or(r.ArchTypes, []ArchType{ArchType_AMD64}))
	})
	if r.InstanceTypes != nil {
		add("InstanceTypes", requirement.LabelInstanceType, manifest.In, func(at field.Path) []string {
			return each(c, at, r.InstanceTypes, instanceTypeName)
		})
	}
	implied := migrate.ImpliedRequirements(requirements) // to exclude types must not widen the pool
	if len(opt.Value(r.RestrictInstanceTypes)) > 0 {
		add("RestrictInstanceTypes", requirement.LabelInstanceType, manifest.NotIn, func(at field.Path) []string {
			return each(c, at, r.RestrictInstanceTypes, instanceTypeName)
		})
	}
	c.implied.AddIf(r.CapacityTypes == nil, migrate.ImpliedRequirement(requirement.LabelCapacityType))
	c.implied.AddIf(r.ArchTypes == nil, migrate.ImpliedRequirement(requirement.LabelArch))
	all := slices.Concat(requirements, implied)
	for i := len(requirements); i < len(all); i++ {
		c.implied = append(c.implied, migrate.ImpliedRequirement(all[i].Key))
		c.origins[atRequirements.Index(i)] = field.Position{Field: "Requirements (the default for " + all[i].Key + ")"}
	}
	return all
}

func instanceTypeName(_ field.Path, t awsec2.InstanceType) string { return *t.ToString() }

func (c *converter) provisionerTaint(at field.Path, t *Taints) manifest.Taint {
	if t.Operator != nil {
		migrate.NoteTaintField(&c.problems, at, "operator")
	}
	return manifest.Taint{Key: opt.Value(t.Key), Value: opt.Value(t.Value), Effect: opt.Value(t.Effect)}
}

func draftProvider(name string, s *ProvisionerSpecs) draft {
	c, provider := newConverter(providerOrigins, providerRenames), opt.Value(s.Provider)
	c.nameFrom(s.Name)
	class := &manifest.EC2NodeClass{Metadata: manifest.Metadata{Name: name}, Spec: manifest.EC2NodeClassSpec{
		Tags:                c.textMap("spec.tags", provider.Tags),
		BlockDeviceMappings: each(c, atDevices, provider.BlockDeviceMappings, provisionerDevice),
	}}
	if selector := c.textMap(atImages, provider.AmiSelector); len(selector) > 0 {
		family := cmp.Or(provider.AmiFamily, defaultFamily)
		if provider.AmiFamily == "" {
			c.problems.Errorf(rule.ImageFamily, "spec.amiFamily", "this is required beside AmiSelector, since a node joins only if it boots as its image's family does")
		}
		c.problems = append(c.problems, migrate.Images(&class.Spec, string(family), selector)...)
		for i := range class.Spec.AMISelectorTerms {
			c.origins[atImages.Index(i)] = field.Position{Field: "Provider.AmiSelector"}
		}
		if provider.AmiVersion != nil {
			c.problems.Errorf(rule.Props, "Provider.AmiVersion", "it pins an EKS-optimized image, but AmiSelector selects other images; "+
				"keep one of the two")
		}
	} else {
		c.origins[atImages] = field.Position{Field: "Provider.AmiVersion"}
		if provider.AmiVersion == nil && provider.AmiFamily != "" {
			c.origins[atImages] = field.Position{Field: "Provider.AmiFamily"}
		}
		c.alias(&class.Spec, provider.AmiFamily, provider.AmiVersion, "AmiSelector")
	}
	return c.draft(class, false, s.RemovalPolicy)
}

func provisionerDevice(_ field.Path, d *BlockDeviceMappingsProps) manifest.BlockDeviceMapping {
	device := manifest.BlockDeviceMapping{DeviceName: opt.Value(d.DeviceName)}
	if ebs := d.Ebs; ebs != nil {
		device.EBS = &manifest.EBS{
			VolumeSize:          migrate.VolumeSize(opt.Value(ebs.VolumeSize)),
			VolumeType:          volumeType(ebs.VolumeType),
			IOPS:                opt.Copy(ebs.Iops),
			Throughput:          opt.Copy(ebs.Throughput),
			Encrypted:           encrypted(ebs.Encrypted, ebs.KmsKeyId != nil),
			KMSKeyID:            opt.Value(ebs.KmsKeyId),
			SnapshotID:          opt.Value(ebs.SnapshotId),
			DeleteOnTermination: opt.Copy(ebs.DeleteOnTermination),
		}
	}
	return device
}
