package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// Requirement constrains one label of a node. The methods of NodeLabel build one in a line.
type Requirement struct {
	// Key is the label. It is required.
	Key *string
	// Operator is required.
	Operator Operator
	// Values are what the label is compared with.
	Values *[]*string
	// MinValues is the fewest distinct values of the label that a launch must be able to choose from. Pools only.
	// Default: no minimum.
	MinValues *float64
}

// WithMinValues returns a copy of the requirement with MinValues set.
func (r *Requirement) WithMinValues(n float64) *Requirement {
	changed := valueOf(r)
	changed.MinValues = &n
	return &changed
}

// Requirement_CapacityTypes allows only these ways to buy.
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

// NodeLabel is the key of a node label. Convert any other key: NodeLabel("example.org/team").
type NodeLabel string

// The labels that Karpenter knows for each instance type and offering.
const (
	NodeLabel_ARCH          NodeLabel = "kubernetes.io/arch"
	NodeLabel_OS            NodeLabel = "kubernetes.io/os"
	NodeLabel_WINDOWS_BUILD NodeLabel = "node.kubernetes.io/windows-build"
	NodeLabel_CAPACITY_TYPE NodeLabel = "karpenter.sh/capacity-type"
	// NodeLabel_NODE_POOL is for overlays only.
	NodeLabel_NODE_POOL NodeLabel = "karpenter.sh/nodepool"
	NodeLabel_REGION    NodeLabel = "topology.kubernetes.io/region"
	NodeLabel_ZONE      NodeLabel = "topology.kubernetes.io/zone"
	NodeLabel_ZONE_ID   NodeLabel = "topology.k8s.aws/zone-id"

	NodeLabel_INSTANCE_TYPE       NodeLabel = "node.kubernetes.io/instance-type"
	NodeLabel_INSTANCE_CATEGORY   NodeLabel = "karpenter.k8s.aws/instance-category"
	NodeLabel_INSTANCE_FAMILY     NodeLabel = "karpenter.k8s.aws/instance-family"
	NodeLabel_INSTANCE_GENERATION NodeLabel = "karpenter.k8s.aws/instance-generation"
	NodeLabel_INSTANCE_SIZE       NodeLabel = "karpenter.k8s.aws/instance-size"
	NodeLabel_INSTANCE_CPU        NodeLabel = "karpenter.k8s.aws/instance-cpu"
	// NodeLabel_INSTANCE_MEMORY is in MiB.
	NodeLabel_INSTANCE_MEMORY           NodeLabel = "karpenter.k8s.aws/instance-memory"
	NodeLabel_INSTANCE_CPU_MANUFACTURER NodeLabel = "karpenter.k8s.aws/instance-cpu-manufacturer"
	NodeLabel_INSTANCE_CPU_MHZ          NodeLabel = "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz"
	NodeLabel_INSTANCE_HYPERVISOR       NodeLabel = "karpenter.k8s.aws/instance-hypervisor"
	NodeLabel_INSTANCE_TENANCY          NodeLabel = "karpenter.k8s.aws/instance-tenancy"
	NodeLabel_INSTANCE_CAPABILITY_FLEX  NodeLabel = "karpenter.k8s.aws/instance-capability-flex"
	// NodeLabel_INSTANCE_LOCAL_NVME is in GB.
	NodeLabel_INSTANCE_LOCAL_NVME NodeLabel = "karpenter.k8s.aws/instance-local-nvme"
	// NodeLabel_INSTANCE_NETWORK_BANDWIDTH is in Mbit/s.
	NodeLabel_INSTANCE_NETWORK_BANDWIDTH NodeLabel = "karpenter.k8s.aws/instance-network-bandwidth"
	// NodeLabel_INSTANCE_EBS_BANDWIDTH is in Mbit/s.
	NodeLabel_INSTANCE_EBS_BANDWIDTH         NodeLabel = "karpenter.k8s.aws/instance-ebs-bandwidth"
	NodeLabel_INSTANCE_ENCRYPTION_IN_TRANSIT NodeLabel = "karpenter.k8s.aws/instance-encryption-in-transit-supported"

	NodeLabel_INSTANCE_GPU_COUNT        NodeLabel = "karpenter.k8s.aws/instance-gpu-count"
	NodeLabel_INSTANCE_GPU_MANUFACTURER NodeLabel = "karpenter.k8s.aws/instance-gpu-manufacturer"
	NodeLabel_INSTANCE_GPU_NAME         NodeLabel = "karpenter.k8s.aws/instance-gpu-name"
	// NodeLabel_INSTANCE_GPU_MEMORY is in MiB.
	NodeLabel_INSTANCE_GPU_MEMORY               NodeLabel = "karpenter.k8s.aws/instance-gpu-memory"
	NodeLabel_INSTANCE_ACCELERATOR_COUNT        NodeLabel = "karpenter.k8s.aws/instance-accelerator-count"
	NodeLabel_INSTANCE_ACCELERATOR_MANUFACTURER NodeLabel = "karpenter.k8s.aws/instance-accelerator-manufacturer"
	NodeLabel_INSTANCE_ACCELERATOR_NAME         NodeLabel = "karpenter.k8s.aws/instance-accelerator-name"

	NodeLabel_CAPACITY_RESERVATION_ID            NodeLabel = "karpenter.k8s.aws/capacity-reservation-id"
	NodeLabel_CAPACITY_RESERVATION_TYPE          NodeLabel = "karpenter.k8s.aws/capacity-reservation-type"
	NodeLabel_CAPACITY_RESERVATION_INTERRUPTIBLE NodeLabel = "karpenter.k8s.aws/capacity-reservation-interruptible"
	NodeLabel_PLACEMENT_GROUP_ID                 NodeLabel = "karpenter.k8s.aws/placement-group-id"
	NodeLabel_PLACEMENT_GROUP_PARTITION          NodeLabel = "karpenter.k8s.aws/placement-group-partition"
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
		Key: valueOf(r.Key), Operator: string(r.Operator), Values: c.texts(at.Child("values"), r.Values), MinValues: copyOf(r.MinValues),
	}
}
