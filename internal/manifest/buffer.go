package manifest

// KindCapacityBuffer is the one kind that has a namespace.
const KindCapacityBuffer Kind = "CapacityBuffer"

// BufferGroup is the API group of CapacityBuffer, which Karpenter shares with the Cluster Autoscaler.
const BufferGroup = "autoscaling.x-k8s.io"

// CapacityBuffer keeps spare capacity for pods that do not exist yet.
type CapacityBuffer struct {
	Metadata Metadata           `json:"metadata"`
	Spec     CapacityBufferSpec `json:"spec"`
}

// Kind implements Object.
func (*CapacityBuffer) Kind() Kind { return KindCapacityBuffer }

// Meta implements Object.
func (b *CapacityBuffer) Meta() *Metadata { return &b.Metadata }

// CapacityBufferSpec is a CapacityBuffer's spec.
type CapacityBufferSpec struct {
	ProvisioningStrategy string            `json:"provisioningStrategy,omitzero"`
	PodTemplateRef       *PodTemplateRef   `json:"podTemplateRef,omitzero"`
	ScalableRef          *ScalableRef      `json:"scalableRef,omitzero"`
	Replicas             *float64          `json:"replicas,omitzero"`
	Percentage           *float64          `json:"percentage,omitzero"`
	Limits               map[string]string `json:"limits,omitzero"`
}

// PodTemplateRef names a PodTemplate in the buffer's namespace.
type PodTemplateRef struct {
	Name string `json:"name"`
}

// ScalableRef names a workload in the buffer's namespace.
type ScalableRef struct {
	APIGroup string `json:"apiGroup,omitzero" empty:"ok"`
	Kind     string `json:"kind"`
	Name     string `json:"name"`
}
