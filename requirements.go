package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// Requirement constrains one label of a node. The methods of NodeLabel build one in a line.
type Requirement struct {
	// Key is the label. It is required.
	Key *string
	// Operator is required.
	Operator Operator
	// Values are what the label is compared with.
	Values *[]*string
	// MinValues is the fewest distinct values of the label that a launch must be able to choose from. Overlays do not
	// take it.
	// Default: no minimum.
	MinValues *float64
}

// WithMinValues returns a copy of the requirement with MinValues set.
func (r *Requirement) WithMinValues(n float64) *Requirement {
	changed := opt.Value(r)
	changed.MinValues = &n
	return &changed
}

// Requirement_CapacityTypes allows only these capacity types.
func Requirement_CapacityTypes(types ...CapacityType) *Requirement {
	return NodeLabel_CAPACITY_TYPE.In(enumTexts(types)...)
}

// Requirement_Architectures allows only these architectures.
func Requirement_Architectures(types ...ArchType) *Requirement {
	return NodeLabel_ARCH.In(enumTexts(types)...)
}

// Requirement_InstanceTypes allows only these instance types.
func Requirement_InstanceTypes(types ...awsec2.InstanceType) *Requirement {
	names := make([]*string, len(types))
	for i, t := range types {
		if t != nil {
			names[i] = t.ToString()
		}
	}
	return &Requirement{Key: new(string(NodeLabel_INSTANCE_TYPE)), Operator: Operator_IN, Values: &names}
}

// NodeLabel is the key of a node label. For a key that has no constant, convert a string:
// NodeLabel("example.org/team").
type NodeLabel string

// The labels that Karpenter knows for each instance type and offering.
const (
	NodeLabel_ARCH          NodeLabel = requirement.LabelArch
	NodeLabel_OS            NodeLabel = requirement.LabelOS
	NodeLabel_WINDOWS_BUILD NodeLabel = requirement.LabelWindowsBuild
	NodeLabel_CAPACITY_TYPE NodeLabel = requirement.LabelCapacityType
	// NodeLabel_NODE_POOL is for overlays only.
	NodeLabel_NODE_POOL NodeLabel = requirement.LabelNodePool
	NodeLabel_REGION    NodeLabel = requirement.LabelRegion
	NodeLabel_ZONE      NodeLabel = requirement.LabelZone
	NodeLabel_ZONE_ID   NodeLabel = requirement.LabelZoneID

	NodeLabel_INSTANCE_TYPE       NodeLabel = requirement.LabelInstanceType
	NodeLabel_INSTANCE_CATEGORY   NodeLabel = requirement.LabelInstanceCategory
	NodeLabel_INSTANCE_FAMILY     NodeLabel = requirement.LabelInstanceFamily
	NodeLabel_INSTANCE_GENERATION NodeLabel = requirement.LabelInstanceGeneration
	NodeLabel_INSTANCE_SIZE       NodeLabel = requirement.LabelInstanceSize
	NodeLabel_INSTANCE_CPU        NodeLabel = requirement.LabelInstanceCPU
	// NodeLabel_INSTANCE_MEMORY is in MiB.
	NodeLabel_INSTANCE_MEMORY           NodeLabel = requirement.LabelInstanceMemory
	NodeLabel_INSTANCE_CPU_MANUFACTURER NodeLabel = requirement.LabelCPUManufacturer
	NodeLabel_INSTANCE_CPU_MHZ          NodeLabel = requirement.LabelCPUClockSpeed
	NodeLabel_INSTANCE_HYPERVISOR       NodeLabel = requirement.LabelHypervisor
	NodeLabel_INSTANCE_TENANCY          NodeLabel = requirement.LabelTenancy
	NodeLabel_INSTANCE_CAPABILITY_FLEX  NodeLabel = requirement.LabelCapabilityFlex
	// NodeLabel_INSTANCE_LOCAL_NVME is in GB.
	NodeLabel_INSTANCE_LOCAL_NVME NodeLabel = requirement.LabelLocalNVMe
	// NodeLabel_INSTANCE_NETWORK_BANDWIDTH is in Mbit/s.
	NodeLabel_INSTANCE_NETWORK_BANDWIDTH NodeLabel = requirement.LabelNetworkBandwidth
	// NodeLabel_INSTANCE_EBS_BANDWIDTH is in Mbit/s.
	NodeLabel_INSTANCE_EBS_BANDWIDTH         NodeLabel = requirement.LabelEBSBandwidth
	NodeLabel_INSTANCE_ENCRYPTION_IN_TRANSIT NodeLabel = requirement.LabelEncryptionInTransit

	NodeLabel_INSTANCE_GPU_COUNT        NodeLabel = requirement.LabelGPUCount
	NodeLabel_INSTANCE_GPU_MANUFACTURER NodeLabel = requirement.LabelGPUManufacturer
	NodeLabel_INSTANCE_GPU_NAME         NodeLabel = requirement.LabelGPUName
	// NodeLabel_INSTANCE_GPU_MEMORY is in MiB.
	NodeLabel_INSTANCE_GPU_MEMORY               NodeLabel = requirement.LabelGPUMemory
	NodeLabel_INSTANCE_ACCELERATOR_COUNT        NodeLabel = requirement.LabelAcceleratorCount
	NodeLabel_INSTANCE_ACCELERATOR_MANUFACTURER NodeLabel = requirement.LabelAcceleratorManufacturer
	NodeLabel_INSTANCE_ACCELERATOR_NAME         NodeLabel = requirement.LabelAcceleratorName

	NodeLabel_CAPACITY_RESERVATION_ID            NodeLabel = requirement.LabelReservationID
	NodeLabel_CAPACITY_RESERVATION_TYPE          NodeLabel = requirement.LabelReservationType
	NodeLabel_CAPACITY_RESERVATION_INTERRUPTIBLE NodeLabel = requirement.LabelReservationInterruptible
	NodeLabel_PLACEMENT_GROUP_ID                 NodeLabel = requirement.LabelPlacementGroupID
	NodeLabel_PLACEMENT_GROUP_PARTITION          NodeLabel = requirement.LabelPlacementGroupPartition
)

// In requires the label to have one of the values.
func (l NodeLabel) In(values ...string) *Requirement { return l.must(Operator_IN, values...) }

// NotIn requires the label to have none of the values.
func (l NodeLabel) NotIn(values ...string) *Requirement { return l.must(Operator_NOT_IN, values...) }

// Exists requires the label to be there.
func (l NodeLabel) Exists() *Requirement { return l.must(Operator_EXISTS) }

// DoesNotExist requires the label to be absent.
func (l NodeLabel) DoesNotExist() *Requirement { return l.must(Operator_DOES_NOT_EXIST) }

// Gt requires the label to be a number above n.
func (l NodeLabel) Gt(n float64) *Requirement { return l.must(Operator_GT, numberText(n)) }

// Lt requires the label to be a number below n.
func (l NodeLabel) Lt(n float64) *Requirement { return l.must(Operator_LT, numberText(n)) }

// Gte requires the label to be a number of at least n.
func (l NodeLabel) Gte(n float64) *Requirement { return l.must(Operator_GTE, numberText(n)) }

// Lte requires the label to be a number of at most n.
func (l NodeLabel) Lte(n float64) *Requirement { return l.must(Operator_LTE, numberText(n)) }

func (l NodeLabel) must(operator Operator, values ...string) *Requirement {
	return &Requirement{Key: new(string(l)), Operator: operator, Values: jsii.Strings(values...)}
}

func (c *converter) requirement(at field.Path, r *Requirement) manifest.Requirement {
	return manifest.Requirement{
		Key: opt.Value(r.Key), Operator: string(r.Operator), Values: c.texts(at.Child("values"), r.Values), MinValues: opt.Copy(r.MinValues),
	}
}
