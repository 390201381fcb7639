package manifest

import "strings"

// The well-known node labels that more than one package names.
const (
	LabelArch               = "kubernetes.io/arch"
	LabelOS                 = "kubernetes.io/os"
	LabelInstanceType       = "node.kubernetes.io/instance-type"
	LabelZone               = "topology.kubernetes.io/zone"
	LabelCapacityType       = CoreGroup + "/capacity-type"
	LabelNodePool           = CoreGroup + "/nodepool"
	LabelInstanceCategory   = AWSGroup + "/instance-category"
	LabelInstanceFamily     = AWSGroup + "/instance-family"
	LabelInstanceGeneration = AWSGroup + "/instance-generation"
	LabelInstanceSize       = AWSGroup + "/instance-size"
	LabelInstanceCPU        = AWSGroup + "/instance-cpu"
	LabelInstanceMemory     = AWSGroup + "/instance-memory"
	LabelCPUManufacturer    = AWSGroup + "/instance-cpu-manufacturer"
	LabelGPUCount           = AWSGroup + "/instance-gpu-count"
	LabelGPUManufacturer    = AWSGroup + "/instance-gpu-manufacturer"
	LabelGPUName            = AWSGroup + "/instance-gpu-name"
)

// The values of LabelArch, LabelOS and LabelCapacityType.
const (
	AMD64 = "amd64"
	ARM64 = "arm64"

	Linux   = "linux"
	Windows = "windows"

	Spot     = "spot"
	OnDemand = "on-demand"
	Reserved = "reserved"
)

// EarlyAzureDomain is the label domain of Azure's first Karpenter provider.
const EarlyAzureDomain = "karpenter.k8s.azure"

// IsAzureLabel reports whether a key belongs to a provider for Azure, or to AKS. On AWS it would constrain nothing.
func IsAzureLabel(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	return domain == EarlyAzureDomain || domain == "karpenter.azure.com" || domain == "kubernetes.azure.com"
}
