package manifest

import (
	"encoding/json"
	"strconv"
	"strings"
)

// AutoModeGroup is the API group of EKS Auto Mode's classes, and the domain of its labels.
const AutoModeGroup = "eks.amazonaws.com"

// KindNodeClass is the kind of Auto Mode's classes.
const KindNodeClass Kind = "NodeClass"

// BuiltInClass is the name of the class that EKS provides while one of its BuiltInPools is on.
const BuiltInClass = "default"

// BuiltInPools are the names of the pools that EKS can provide.
var BuiltInPools = []string{"general-purpose", "system"}

// AutoModeMaxPods is the most pods that a node of Auto Mode runs.
const AutoModeMaxPods = 110

// IsClass reports whether pools refer to objects of this kind.
func (k Kind) IsClass() bool { return k == KindEC2NodeClass || k == KindNodeClass }

// AutoModeClassRef refers to the NodeClass of that name.
func AutoModeClassRef(name string) NodeClassRef {
	return NodeClassRef{Group: AutoModeGroup, Kind: string(KindNodeClass), Name: name}
}

// IsAutoMode reports whether Auto Mode runs the pool. Each controller takes the pools whose class is in its own group.
func (p *NodePool) IsAutoMode() bool {
	group, _, _ := strings.Cut(p.Spec.Template.Spec.NodeClassRef.Group, "/")
	return group == AutoModeGroup
}

// ClassKind is the kind of class that the pool's controller looks for.
func (p *NodePool) ClassKind() Kind {
	if p.IsAutoMode() {
		return KindNodeClass
	}
	return KindEC2NodeClass
}

// NodeClass holds the AWS settings of the nodes of EKS Auto Mode.
type NodeClass struct {
	Metadata Metadata      `json:"metadata"`
	Spec     NodeClassSpec `json:"spec"`
	// Unknown are the fields that Spec has no place for. AWS publishes no current schema, so they are rendered as they came.
	Unknown []UnknownField `json:"-"`
}

// UnknownField is a plain value under a name that the model lacks.
type UnknownField struct {
	// In is the path of the map that holds it, such as spec.subnetSelectorTerms[0].
	In, Name string
	Value    any
}

// Kind implements Object.
func (*NodeClass) Kind() Kind { return KindNodeClass }

// Meta implements Object.
func (c *NodeClass) Meta() *Metadata { return &c.Metadata }

// MarshalJSON puts the unknown fields back in their places.
func (c NodeClass) MarshalJSON() ([]byte, error) {
	type known NodeClass
	text, err := json.Marshal(known(c))
	var document map[string]any
	if err == nil {
		err = json.Unmarshal(text, &document)
	}
	if err != nil {
		return nil, err
	}
	for _, f := range c.Unknown {
		if holder := mapAt(document, f.In); holder != nil {
			holder[f.Name] = f.Value
		}
	}
	return json.Marshal(document)
}

// mapAt follows a path of plain names and indexes. It returns nil if no map is there.
func mapAt(value any, path string) map[string]any {
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		list, _ := value.([]any)
		if index, err := strconv.Atoi(step); err == nil && index < len(list) {
			value = list[index]
		} else {
			holder, _ := value.(map[string]any)
			value = holder[step]
		}
	}
	holder, _ := value.(map[string]any)
	return holder
}

// NodeClassSpec is a NodeClass's spec, as far as AWS's schema and guide describe it.
type NodeClassSpec struct {
	Role                             string                    `json:"role,omitzero"`
	InstanceProfile                  string                    `json:"instanceProfile,omitzero"`
	SubnetSelectorTerms              []SubnetTerm              `json:"subnetSelectorTerms,omitzero"`
	SecurityGroupSelectorTerms       []SecurityGroupTerm       `json:"securityGroupSelectorTerms,omitzero"`
	PodSubnetSelectorTerms           []SubnetTerm              `json:"podSubnetSelectorTerms,omitzero"`
	PodSecurityGroupSelectorTerms    []SecurityGroupTerm       `json:"podSecurityGroupSelectorTerms,omitzero"`
	CapacityReservationSelectorTerms []CapacityReservationTerm `json:"capacityReservationSelectorTerms,omitzero"`
	PlacementGroupSelector           *PlacementGroupSelector   `json:"placementGroupSelector,omitzero"`
	EphemeralStorage                 *EphemeralStorage         `json:"ephemeralStorage,omitzero"`
	SNATPolicy                       string                    `json:"snatPolicy,omitzero"`
	NetworkPolicy                    string                    `json:"networkPolicy,omitzero"`
	NetworkPolicyEventLogs           string                    `json:"networkPolicyEventLogs,omitzero"`
	CertificateBundles               []CertificateBundle       `json:"certificateBundles,omitzero"`
	AdvancedSecurity                 *AdvancedSecurity         `json:"advancedSecurity,omitzero"`
	AdvancedNetworking               *AdvancedNetworking       `json:"advancedNetworking,omitzero"`
	Tags                             map[string]string         `json:"tags,omitzero"`
}

// EphemeralStorage is the volume for images and pods' data.
type EphemeralStorage struct {
	Size       string   `json:"size,omitzero"`
	IOPS       *float64 `json:"iops,omitzero"`
	Throughput *float64 `json:"throughput,omitzero"`
	KMSKeyID   string   `json:"kmsKeyID,omitzero"`
}

// CertificateBundle holds certificates that nodes trust, in base64.
type CertificateBundle struct {
	Name string `json:"name,omitzero"`
	Data string `json:"data,omitzero"`
}

// AdvancedSecurity selects hardened images.
type AdvancedSecurity struct {
	FIPS *bool `json:"fips,omitzero"`
}

// AdvancedNetworking holds proxy and address settings.
type AdvancedNetworking struct {
	HTTPSProxy               string   `json:"httpsProxy,omitzero"`
	NoProxy                  []string `json:"noProxy,omitzero"`
	AssociatePublicIPAddress *bool    `json:"associatePublicIPAddress,omitzero"`
	IPv4PrefixSize           string   `json:"ipv4PrefixSize,omitzero"`
	EnableV4Egress           *bool    `json:"enableV4Egress,omitzero"`
}
