// Package requirement names the well-known node labels, and works out what requirements on a label leave to choose from.
package requirement

// The keys of the well-known labels.
const (
	LabelArch         = "kubernetes.io/arch"
	LabelOS           = "kubernetes.io/os"
	LabelWindowsBuild = "node.kubernetes.io/windows-build"
	LabelCapacityType = "karpenter.sh/capacity-type"
	LabelNodePool     = "karpenter.sh/nodepool"
	LabelRegion       = "topology.kubernetes.io/region"
	LabelZone         = "topology.kubernetes.io/zone"
	LabelZoneID       = "topology.k8s.aws/zone-id"

	LabelInstanceType        = "node.kubernetes.io/instance-type"
	LabelInstanceCategory    = "karpenter.k8s.aws/instance-category"
	LabelInstanceFamily      = "karpenter.k8s.aws/instance-family"
	LabelInstanceGeneration  = "karpenter.k8s.aws/instance-generation"
	LabelInstanceSize        = "karpenter.k8s.aws/instance-size"
	LabelInstanceCPU         = "karpenter.k8s.aws/instance-cpu"
	LabelInstanceMemory      = "karpenter.k8s.aws/instance-memory"
	LabelCPUManufacturer     = "karpenter.k8s.aws/instance-cpu-manufacturer"
	LabelCPUClockSpeed       = "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz"
	LabelHypervisor          = "karpenter.k8s.aws/instance-hypervisor"
	LabelTenancy             = "karpenter.k8s.aws/instance-tenancy"
	LabelCapabilityFlex      = "karpenter.k8s.aws/instance-capability-flex"
	LabelLocalNVMe           = "karpenter.k8s.aws/instance-local-nvme"
	LabelNetworkBandwidth    = "karpenter.k8s.aws/instance-network-bandwidth"
	LabelEBSBandwidth        = "karpenter.k8s.aws/instance-ebs-bandwidth"
	LabelEncryptionInTransit = "karpenter.k8s.aws/instance-encryption-in-transit-supported"

	LabelGPUCount                = "karpenter.k8s.aws/instance-gpu-count"
	LabelGPUManufacturer         = "karpenter.k8s.aws/instance-gpu-manufacturer"
	LabelGPUName                 = "karpenter.k8s.aws/instance-gpu-name"
	LabelGPUMemory               = "karpenter.k8s.aws/instance-gpu-memory"
	LabelAcceleratorCount        = "karpenter.k8s.aws/instance-accelerator-count"
	LabelAcceleratorManufacturer = "karpenter.k8s.aws/instance-accelerator-manufacturer"
	LabelAcceleratorName         = "karpenter.k8s.aws/instance-accelerator-name"

	LabelReservationID            = "karpenter.k8s.aws/capacity-reservation-id"
	LabelReservationType          = "karpenter.k8s.aws/capacity-reservation-type"
	LabelReservationInterruptible = "karpenter.k8s.aws/capacity-reservation-interruptible"
	LabelPlacementGroupID         = "karpenter.k8s.aws/placement-group-id"
	LabelPlacementGroupPartition  = "karpenter.k8s.aws/placement-group-partition"
)

// The keys of labels that each node gets as it launches, and that no pool or overlay may use.
const (
	LabelHostname  = "kubernetes.io/hostname"
	LabelNodeClass = "karpenter.k8s.aws/ec2nodeclass"
)

// aliases are the older keys that Karpenter reads as well-known ones.
var aliases = map[string]string{
	"beta.kubernetes.io/arch":                  LabelArch,
	"beta.kubernetes.io/os":                    LabelOS,
	"beta.kubernetes.io/instance-type":         LabelInstanceType,
	"failure-domain.beta.kubernetes.io/zone":   LabelZone,
	"failure-domain.beta.kubernetes.io/region": LabelRegion,
	"topology.ebs.csi.aws.com/zone":            LabelZone,
}

// Canonical returns the key that Karpenter reads a key as. Only a few older keys change.
func Canonical(key string) string {
	if stable, ok := aliases[key]; ok {
		return stable
	}
	return key
}
