package manifest

import (
	"maps"
	"slices"
)

// UnrenderedEmpties returns the dotted paths, below the spec, of the empty lists and maps that Render leaves out
// although Karpenter's drift hash tells them from none.
func UnrenderedEmpties(o Object) []string {
	var empty map[string]bool
	switch o := o.(type) {
	case *NodePool:
		t := o.Spec.Template
		empty = map[string]bool{
			"template.metadata.labels":      isEmptyMap(t.Metadata.Labels),
			"template.metadata.annotations": isEmptyMap(t.Metadata.Annotations),
			"template.spec.taints":          isEmptyList(t.Spec.Taints),
			"template.spec.startupTaints":   isEmptyList(t.Spec.StartupTaints),
		}
	case *EC2NodeClass:
		empty = map[string]bool{
			"tags":                isEmptyMap(o.Spec.Tags),
			"blockDeviceMappings": isEmptyList(o.Spec.BlockDeviceMappings),
			"networkInterfaces":   isEmptyList(o.Spec.NetworkInterfaces),
		}
		if k := o.Spec.Kubelet; k != nil {
			empty["kubelet.clusterDNS"] = isEmptyList(k.ClusterDNS)
			empty["kubelet.systemReserved"] = isEmptyMap(k.SystemReserved)
			empty["kubelet.kubeReserved"] = isEmptyMap(k.KubeReserved)
			empty["kubelet.evictionHard"] = isEmptyMap(k.EvictionHard)
			empty["kubelet.evictionSoft"] = isEmptyMap(k.EvictionSoft)
			empty["kubelet.evictionSoftGracePeriod"] = isEmptyMap(k.EvictionSoftGracePeriod)
		}
	}
	maps.DeleteFunc(empty, func(_ string, isEmpty bool) bool { return !isEmpty })
	return slices.Sorted(maps.Keys(empty))
}

func isEmptyMap(entries map[string]string) bool { return entries != nil && len(entries) == 0 }

func isEmptyList[T any](list []T) bool { return list != nil && len(list) == 0 }
