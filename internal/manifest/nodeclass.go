package manifest

import "strings"

// EC2NodeClass holds the AWS settings of a pool's nodes.
type EC2NodeClass struct {
	Metadata Metadata         `json:"metadata"`
	Spec     EC2NodeClassSpec `json:"spec"`
}

// Kind implements Object.
func (*EC2NodeClass) Kind() Kind { return KindEC2NodeClass }

// Meta implements Object.
func (c *EC2NodeClass) Meta() *Metadata { return &c.Metadata }

// EC2NodeClassSpec is an EC2NodeClass's spec.
type EC2NodeClassSpec struct {
	AMIFamily                        string                    `json:"amiFamily,omitzero"`
	AMISelectorTerms                 []AMITerm                 `json:"amiSelectorTerms,omitzero"`
	SubnetSelectorTerms              []SubnetTerm              `json:"subnetSelectorTerms,omitzero"`
	SecurityGroupSelectorTerms       []SecurityGroupTerm       `json:"securityGroupSelectorTerms,omitzero"`
	CapacityReservationSelectorTerms []CapacityReservationTerm `json:"capacityReservationSelectorTerms,omitempty"`
	PlacementGroupSelector           *PlacementGroupSelector   `json:"placementGroupSelector,omitzero"`
	Role                             string                    `json:"role,omitzero"`
	InstanceProfile                  string                    `json:"instanceProfile,omitzero"`
	UserData                         *string                   `json:"userData,omitzero"`
	Tags                             map[string]string         `json:"tags,omitempty"`
	Kubelet                          *Kubelet                  `json:"kubelet,omitzero"`
	BlockDeviceMappings              []BlockDeviceMapping      `json:"blockDeviceMappings,omitempty"`
	InstanceStorePolicy              string                    `json:"instanceStorePolicy,omitzero"`
	MetadataOptions                  *MetadataOptions          `json:"metadataOptions,omitzero"`
	DetailedMonitoring               *bool                     `json:"detailedMonitoring,omitzero"`
	AssociatePublicIPAddress         *bool                     `json:"associatePublicIPAddress,omitzero"`
	IPPrefixCount                    *float64                  `json:"ipPrefixCount,omitzero"`
	NetworkInterfaces                []NetworkInterface        `json:"networkInterfaces,omitempty"`
	ConnectionTracking               *ConnectionTracking       `json:"connectionTracking,omitzero"`
	CPUOptions                       *CPUOptions               `json:"cpuOptions,omitzero"`
	EnclaveOptions                   *EnclaveOptions           `json:"enclaveOptions,omitzero"`
	Context                          string                    `json:"context,omitzero"`
}

// MaxUserData is how many bytes of user data EC2 takes.
const MaxUserData = 16 << 10

// The image families.
const (
	AL2          = "AL2"
	AL2023       = "AL2023"
	Bottlerocket = "Bottlerocket"
	Windows2019  = "Windows2019"
	Windows2022  = "Windows2022"
	Windows2025  = "Windows2025"
	Custom       = "Custom"
)

// AliasFamilies are the families whose images an alias can select.
var AliasFamilies = []string{AL2, AL2023, Bottlerocket, Windows2019, Windows2022, Windows2025}

// IsWindows reports whether a family is one of those for Windows.
func IsWindows(family string) bool { return strings.HasPrefix(family, "Windows") }

// OS is the operating system of a family's nodes. To Karpenter, the Custom family is Linux.
func OS(family string) string {
	if IsWindows(family) {
		return Windows
	}
	return Linux
}

// Alias selects a version, such as "latest", of a family's EKS-optimized images.
func Alias(family, version string) AMITerm {
	return AMITerm{Alias: strings.ToLower(family) + "@" + version}
}

// Family is the family that boots the nodes: the one given, else the alias's. It is "" where neither says.
func (s *EC2NodeClassSpec) Family() string {
	if s.AMIFamily != "" {
		return s.AMIFamily
	}
	return s.AliasFamily()
}

// IsWindows reports whether the nodes are known to run Windows.
func (s *EC2NodeClassSpec) IsWindows() bool {
	return IsWindows(s.AMIFamily) || IsWindows(s.AliasFamily())
}

// AliasFamily is the family of the images that an alias selects, or "".
func (s *EC2NodeClassSpec) AliasFamily() string {
	for _, term := range s.AMISelectorTerms {
		name, _, _ := strings.Cut(term.Alias, "@")
		for _, family := range AliasFamilies {
			if name == strings.ToLower(family) {
				return family
			}
		}
	}
	return ""
}

// AMITerm selects images. In every selector, terms are ORed and the fields of a term are ANDed.
type AMITerm struct {
	Alias        string            `json:"alias,omitzero"`
	ID           string            `json:"id,omitzero"`
	Name         string            `json:"name,omitzero"`
	Owner        string            `json:"owner,omitzero"`
	SSMParameter string            `json:"ssmParameter,omitzero"`
	Tags         map[string]string `json:"tags,omitempty"`
}

// SubnetTerm selects subnets.
type SubnetTerm struct {
	ID   string            `json:"id,omitzero"`
	Tags map[string]string `json:"tags,omitempty"`
}

// SecurityGroupTerm selects security groups.
type SecurityGroupTerm struct {
	ID   string            `json:"id,omitzero"`
	Name string            `json:"name,omitzero"`
	Tags map[string]string `json:"tags,omitempty"`
}

// CapacityReservationTerm selects capacity reservations.
type CapacityReservationTerm struct {
	ID                    string            `json:"id,omitzero"`
	OwnerID               string            `json:"ownerID,omitzero"`
	InstanceMatchCriteria string            `json:"instanceMatchCriteria,omitzero"`
	Tags                  map[string]string `json:"tags,omitempty"`
}

// PlacementGroupSelector selects one placement group.
type PlacementGroupSelector struct {
	ID   string `json:"id,omitzero"`
	Name string `json:"name,omitzero"`
}

// Kubelet holds the kubelet settings that Karpenter knows.
type Kubelet struct {
	ClusterDNS                  []string          `json:"clusterDNS,omitempty"`
	MaxPods                     *float64          `json:"maxPods,omitzero"`
	PodsPerCore                 *float64          `json:"podsPerCore,omitzero"`
	SystemReserved              map[string]string `json:"systemReserved,omitempty"`
	KubeReserved                map[string]string `json:"kubeReserved,omitempty"`
	EvictionHard                map[string]string `json:"evictionHard,omitempty"`
	EvictionSoft                map[string]string `json:"evictionSoft,omitempty"`
	EvictionSoftGracePeriod     map[string]string `json:"evictionSoftGracePeriod,omitempty"`
	EvictionMaxPodGracePeriod   *float64          `json:"evictionMaxPodGracePeriod,omitzero"`
	ImageGCHighThresholdPercent *float64          `json:"imageGCHighThresholdPercent,omitzero"`
	ImageGCLowThresholdPercent  *float64          `json:"imageGCLowThresholdPercent,omitzero"`
	CPUCFSQuota                 *bool             `json:"cpuCFSQuota,omitzero"`
}

// BlockDeviceMapping attaches one volume.
type BlockDeviceMapping struct {
	DeviceName string `json:"deviceName,omitzero"`
	EBS        *EBS   `json:"ebs,omitzero"`
	RootVolume *bool  `json:"rootVolume,omitzero"`
}

// EBS describes a volume.
type EBS struct {
	VolumeSize               string   `json:"volumeSize,omitzero"`
	VolumeType               string   `json:"volumeType,omitzero"`
	IOPS                     *float64 `json:"iops,omitzero"`
	Throughput               *float64 `json:"throughput,omitzero"`
	Encrypted                *bool    `json:"encrypted,omitzero"`
	KMSKeyID                 string   `json:"kmsKeyID,omitzero"`
	SnapshotID               string   `json:"snapshotID,omitzero"`
	VolumeInitializationRate *float64 `json:"volumeInitializationRate,omitzero"`
	DeleteOnTermination      *bool    `json:"deleteOnTermination,omitzero"`
}

// MetadataOptions configures the instance metadata service.
type MetadataOptions struct {
	HTTPEndpoint            string   `json:"httpEndpoint,omitzero"`
	HTTPProtocolIPv6        string   `json:"httpProtocolIPv6,omitzero"`
	HTTPPutResponseHopLimit *float64 `json:"httpPutResponseHopLimit,omitzero"`
	HTTPTokens              string   `json:"httpTokens,omitzero"`
}

// NetworkInterface is one interface that an instance launches with.
type NetworkInterface struct {
	NetworkCardIndex *float64 `json:"networkCardIndex,omitzero"`
	DeviceIndex      *float64 `json:"deviceIndex,omitzero"`
	InterfaceType    string   `json:"interfaceType,omitzero"`
}

// ConnectionTracking holds idle timeouts, in seconds.
type ConnectionTracking struct {
	TCPEstablishedTimeout *float64 `json:"tcpEstablishedTimeout,omitzero"`
	UDPStreamTimeout      *float64 `json:"udpStreamTimeout,omitzero"`
	UDPTimeout            *float64 `json:"udpTimeout,omitzero"`
}

// CPUOptions configures the processor.
type CPUOptions struct {
	NestedVirtualization string `json:"nestedVirtualization,omitzero"`
}

// EnclaveOptions configures Nitro Enclaves.
type EnclaveOptions struct {
	Enabled *bool `json:"enabled,omitzero"`
}
