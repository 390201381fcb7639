package cdkkarpenter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/nodes"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/objects"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

const (
	atImages  field.Path = "spec.amiSelectorTerms"
	atDevices field.Path = "spec.blockDeviceMappings"
)

var (
	nodeClassOrigins = field.Origins{
		atDevices:                          {Field: "BlockDevices"},
		"spec.placementGroupSelector":      {Field: "PlacementGroup"},
		"spec.placementGroupSelector.name": {Field: "PlacementGroup"},
		"spec.placementGroupSelector.id":   {Field: "PlacementGroupId"},
		"spec.cpuOptions":                  {Field: "NestedVirtualization"},
		"spec.enclaveOptions":              {Field: "Enclaves"},
		"spec.metadataOptions.httpTokens":  {Field: "MetadataOptions.RequireTokens"},
	}
	nodeClassRenames = map[string]string{
		".ebs": "", ".kmsKeyID": ".KmsKey", ".snapshotID": ".SnapshotId", ".ownerID": ".OwnerId", ".clusterDNS": ".ClusterDns",
		".associatePublicIPAddress":    ".AssociatePublicIpAddress",
		".imageGCHighThresholdPercent": ".ImageGcHighThresholdPercent", ".imageGCLowThresholdPercent": ".ImageGcLowThresholdPercent",
	}
)

func (in *installation) draftNodeClass(id string, props *EC2NodeClassProps) classDraft {
	c := in.typedConverter(nodeClassOrigins, nodeClassRenames, props.Karpenter, props.Name)
	spec := manifest.EC2NodeClassSpec{
		SubnetSelectorTerms:              c.subnetTerms(props.SubnetSelectorTerms, props.Subnets),
		SecurityGroupSelectorTerms:       c.securityGroupTerms(props.SecurityGroupSelectorTerms, props.SecurityGroups),
		CapacityReservationSelectorTerms: each(c, "spec.capacityReservationSelectorTerms", props.CapacityReservationSelectorTerms, c.reservationTerm),
		Tags:                             c.textMap("spec.tags", props.Tags),
		Kubelet:                          c.kubelet(props.Kubelet),
		BlockDeviceMappings:              each(c, atDevices, props.BlockDevices, c.blockDevice),
		InstanceStorePolicy:              string(props.InstanceStorePolicy),
		MetadataOptions:                  metadataOptions(props.MetadataOptions),
		DetailedMonitoring:               opt.Copy(props.DetailedMonitoring),
		AssociatePublicIPAddress:         opt.Copy(props.AssociatePublicIpAddress),
		IPPrefixCount:                    opt.Copy(props.IpPrefixCount),
		NetworkInterfaces:                each(c, "spec.networkInterfaces", props.NetworkInterfaces, networkInterface),
		ConnectionTracking:               c.connectionTracking(props.ConnectionTracking),
		Context:                          opt.Value(props.Context),
	}
	c.images(&spec, props)
	role := c.role(in, &spec, props)
	if props.UserData != nil {
		spec.UserData = new(objects.UserDataText(props.UserData))
	}
	if props.PlacementGroup != nil || props.PlacementGroupId != nil {
		spec.PlacementGroupSelector = &manifest.PlacementGroupSelector{ID: opt.Value(props.PlacementGroupId)}
	}
	if props.PlacementGroup != nil {
		spec.PlacementGroupSelector.Name = *props.PlacementGroup.PlacementGroupName()
	}
	if props.NestedVirtualization != nil {
		spec.CPUOptions = &manifest.CPUOptions{NestedVirtualization: switchText(props.NestedVirtualization, "enabled", "disabled")}
	}
	if props.Enclaves != nil {
		spec.EnclaveOptions = &manifest.EnclaveOptions{Enabled: opt.Copy(props.Enclaves)}
	}

	class := &manifest.EC2NodeClass{Metadata: c.metadata(opt.Or(props.Name, id), props.Metadata), Spec: spec}
	return classDraft{
		draft:    c.draft(class, opt.Or(props.Adopt, in.adopt), props.RemovalPolicy),
		Class:    nodes.Class{Role: role, GrantAccess: props.GrantNodeAccess},
		userData: props.UserData,
	}
}

func (c *converter) images(spec *manifest.EC2NodeClassSpec, props *EC2NodeClassProps) {
	if props.AmiFamily == AMIFamily_UBUNTU {
		c.problems.Invalid(rule.Props, "spec.amiFamily", "UBUNTU", "AL2 with AmiSelectorTerms and a BlockDevice at /dev/sda1, which is how Ubuntu boots on v1")
		return
	}
	if props.AmiSelectorTerms == nil {
		c.origins[atImages] = field.Position{Field: "AmiVersion"}
		c.alias(spec, props.AmiFamily, props.AmiVersion, "AmiSelectorTerms")
		return
	}
	if props.AmiVersion != nil {
		c.problems.Errorf(rule.Props, "AmiVersion", "it pins an EKS-optimized image, but AmiSelectorTerms selects other images; keep one of the two")
	}
	spec.AMIFamily = string(props.AmiFamily)
	spec.AMISelectorTerms = each(c, atImages, props.AmiSelectorTerms, func(at field.Path, t *AmiSelectorTerm) manifest.AMITerm {
		return manifest.AMITerm{
			Alias: opt.Value(t.Alias), ID: opt.Value(t.Id), Name: opt.Value(t.Name), Owner: opt.Value(t.Owner),
			SSMParameter: opt.Value(t.SsmParameter), Tags: c.textMap(at.Child("tags"), t.Tags),
		}
	})
}

// alias selects a family's EKS-optimized images. With neither family nor version it leaves the class to its default.
func (c *converter) alias(spec *manifest.EC2NodeClassSpec, family AMIFamily, version *string, selectorField string) {
	at := atImages.Index(0)
	c.origins[at], c.origins[at.Child("alias")] = c.origins[atImages], c.origins[atImages]
	switch name := string(cmp.Or(family, defaultFamily)); {
	case family == "" && version == nil:
	case slices.Contains(manifest.AliasFamilies, name):
		c.implied.AddIf(version == nil, migrate.ImpliedImageVersion)
		spec.AMISelectorTerms = []manifest.AMITerm{manifest.Alias(name, opt.Or(version, "latest"))}
	default:
		c.problems.Invalid(rule.Props, "spec.amiFamily", strconv.Quote(name)+" without "+selectorField,
			"that field too, or a family with EKS-optimized images: "+strings.Join(manifest.AliasFamilies, ", "))
	}
}

func (c *converter) role(in *installation, spec *manifest.EC2NodeClassSpec, props *EC2NodeClassProps) awsiam.IRole {
	role := props.Role
	if props.InstanceProfile != nil {
		spec.InstanceProfile = *props.InstanceProfile.InstanceProfileName()
		if role == nil && props.InstanceProfile == in.nodes.Profile {
			role = in.nodes.Role // the profile of a reference is imported without it
		} else if role == nil {
			role = props.InstanceProfile.Role()
		}
	}
	switch {
	case role == nil && props.InstanceProfile != nil:
		c.problems.Invalid(rule.Props, "spec.role", "nil", "the role in InstanceProfile, which the controller must be allowed to pass")
		spec.InstanceProfile = ""
	case role == nil && opt.Value(props.ControllerManagedProfile):
		c.problems.Invalid(rule.Props, "spec.role", "nil", "the role for ControllerManagedProfile")
	case opt.Value(props.ControllerManagedProfile):
		spec.Role = *role.RoleName()
	}
	return role
}

func (c *converter) subnetTerms(given *[]*SubnetSelectorTerm, subnets *[]awsec2.ISubnet) []manifest.SubnetTerm {
	const at field.Path = "spec.subnetSelectorTerms"
	terms := each(c, at, given, func(at field.Path, t *SubnetSelectorTerm) manifest.SubnetTerm {
		return manifest.SubnetTerm{ID: opt.Value(t.Id), Tags: c.textMap(at.Child("tags"), t.Tags)}
	})
	return appendByID(c, at, terms, "Subnets", subnets, c.subnetTerm)
}

func (c *converter) subnetTerm(at field.Path, subnet awsec2.ISubnet) manifest.SubnetTerm {
	id, ok := subnetID(at, subnet, &c.problems)
	if ok {
		c.knowSubnet(id, subnet)
	}
	return manifest.SubnetTerm{ID: id}
}

func (c *converter) securityGroupTerms(given *[]*SecurityGroupSelectorTerm, groups *[]awsec2.ISecurityGroup) []manifest.SecurityGroupTerm {
	const at field.Path = "spec.securityGroupSelectorTerms"
	terms := each(c, at, given, func(at field.Path, t *SecurityGroupSelectorTerm) manifest.SecurityGroupTerm {
		return manifest.SecurityGroupTerm{ID: opt.Value(t.Id), Name: opt.Value(t.Name), Tags: c.textMap(at.Child("tags"), t.Tags)}
	})
	return appendByID(c, at, terms, "SecurityGroups", groups, c.securityGroupTerm)
}

func (c *converter) securityGroupTerm(at field.Path, group awsec2.ISecurityGroup) manifest.SecurityGroupTerm {
	return manifest.SecurityGroupTerm{ID: securityGroupID(at, group, &c.problems)}
}

// appendByID adds a term for each construct in the Go field of that name.
func appendByID[In, Term any](c *converter, at field.Path, terms []Term, name field.Path, list *[]In, convert func(field.Path, In) Term) []Term {
	if list != nil && terms == nil {
		terms, c.origins[at] = []Term{}, field.Position{Field: string(name)} // an empty list must not turn into the default
	}
	for i, element := range opt.Value(list) {
		termAt := at.Index(len(terms))
		c.origins[termAt], c.origins[termAt.Child("id")] = field.Position{Field: string(name.Index(i))}, field.Position{Field: string(name.Index(i))}
		terms = append(terms, convert(termAt, element))
	}
	return terms
}

func (c *converter) reservationTerm(at field.Path, t *CapacityReservationSelectorTerm) manifest.CapacityReservationTerm {
	return manifest.CapacityReservationTerm{
		ID: opt.Value(t.Id), OwnerID: opt.Value(t.OwnerId), InstanceMatchCriteria: string(t.InstanceMatchCriteria),
		Tags: c.textMap(at.Child("tags"), t.Tags),
	}
}

func (c *converter) blockDevice(at field.Path, d *BlockDevice) manifest.BlockDeviceMapping {
	ebs := &manifest.EBS{
		VolumeSize:               c.gibibytes(at.Child("ebs").Child("volumeSize"), d.VolumeSize),
		VolumeType:               volumeType(d.VolumeType),
		IOPS:                     opt.Copy(d.Iops),
		Throughput:               opt.Copy(d.Throughput),
		Encrypted:                encrypted(d.Encrypted, d.KmsKey != nil),
		SnapshotID:               opt.Value(d.SnapshotId),
		VolumeInitializationRate: opt.Copy(d.VolumeInitializationRate),
		DeleteOnTermination:      opt.Copy(d.DeleteOnTermination),
	}
	if d.KmsKey != nil {
		ebs.KMSKeyID = *d.KmsKey.KeyArn()
	}
	return manifest.BlockDeviceMapping{DeviceName: opt.Value(d.DeviceName), EBS: ebs, RootVolume: opt.Copy(d.RootVolume)}
}

// encrypted is true by default beside a key, which EC2 takes on no other terms.
func encrypted(given *bool, hasKey bool) *bool {
	return cmp.Or(opt.Copy(given), opt.NilIfZero(hasKey))
}

// volumeType turns the Go enum's "GP3" into EC2's "gp3". Lower case would destroy a deploy-time value.
func volumeType(t awsec2.EbsDeviceVolumeType) string {
	if token.InString(string(t)) {
		return string(t)
	}
	return strings.ToLower(string(t))
}

func (c *converter) kubelet(k *Kubelet) *manifest.Kubelet {
	if k == nil {
		return nil
	}
	const at field.Path = "spec.kubelet"
	return &manifest.Kubelet{
		ClusterDNS:                  c.texts(at.Child("clusterDNS"), k.ClusterDns),
		MaxPods:                     opt.Copy(k.MaxPods),
		PodsPerCore:                 opt.Copy(k.PodsPerCore),
		SystemReserved:              c.textMap(at.Child("systemReserved"), k.SystemReserved),
		KubeReserved:                c.textMap(at.Child("kubeReserved"), k.KubeReserved),
		EvictionHard:                c.textMap(at.Child("evictionHard"), k.EvictionHard),
		EvictionSoft:                c.textMap(at.Child("evictionSoft"), k.EvictionSoft),
		EvictionSoftGracePeriod:     eachEntry(c, at.Child("evictionSoftGracePeriod"), k.EvictionSoftGracePeriod, c.duration),
		EvictionMaxPodGracePeriod:   c.seconds(at.Child("evictionMaxPodGracePeriod"), k.EvictionMaxPodGracePeriod),
		ImageGCHighThresholdPercent: opt.Copy(k.ImageGcHighThresholdPercent),
		ImageGCLowThresholdPercent:  opt.Copy(k.ImageGcLowThresholdPercent),
		CPUCFSQuota:                 opt.Copy(k.CpuCfsQuota),
	}
}

func metadataOptions(m *MetadataOptions) *manifest.MetadataOptions {
	if m == nil {
		return nil
	}
	return &manifest.MetadataOptions{
		HTTPEndpoint:            switchText(m.HttpEndpoint, "enabled", "disabled"),
		HTTPProtocolIPv6:        switchText(m.HttpProtocolIpv6, "enabled", "disabled"),
		HTTPPutResponseHopLimit: opt.Copy(m.HttpPutResponseHopLimit),
		HTTPTokens:              switchText(m.RequireTokens, "required", "optional"),
	}
}

func networkInterface(_ field.Path, n *NetworkInterface) manifest.NetworkInterface {
	return manifest.NetworkInterface{
		NetworkCardIndex: opt.Copy(n.NetworkCardIndex), DeviceIndex: opt.Copy(n.DeviceIndex), InterfaceType: string(n.InterfaceType),
	}
}

func (c *converter) connectionTracking(t *ConnectionTracking) *manifest.ConnectionTracking {
	if t == nil {
		return nil
	}
	const at field.Path = "spec.connectionTracking"
	return &manifest.ConnectionTracking{
		TCPEstablishedTimeout: c.seconds(at.Child("tcpEstablishedTimeout"), t.TcpEstablishedTimeout),
		UDPStreamTimeout:      c.seconds(at.Child("udpStreamTimeout"), t.UdpStreamTimeout),
		UDPTimeout:            c.seconds(at.Child("udpTimeout"), t.UdpTimeout),
	}
}
