package manifest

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
