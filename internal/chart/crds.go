package chart

const resourcePolicy = "helm.sh/resource-policy"

// CRDValues returns the CRD chart's values. They keep the CRDs on an uninstall, because deleting the CRDs would terminate every node.
func CRDValues() map[string]any {
	return map[string]any{"additionalAnnotations": map[string]any{resourcePolicy: "keep"}}
}

// CRDOwnershipPatch returns a merge patch that marks a CRD as part of a release, and gives those marks a field manager
// other than Helm. All of Helm's releases share one manager, and an apply removes only fields that no other has.
func CRDOwnershipPatch(release, namespace string) map[string]any {
	labels := map[string]any{"app.kubernetes.io/managed-by": "Helm"}
	annotations := map[string]any{"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": namespace, resourcePolicy: "keep"}
	manager := map[string]any{
		"manager": "cdkkarpenter", "operation": "Apply", "apiVersion": "apiextensions.k8s.io/v1", "fieldsType": "FieldsV1",
		"fieldsV1": map[string]any{"f:metadata": map[string]any{"f:labels": fieldSet(labels), "f:annotations": fieldSet(annotations)}},
	}
	return map[string]any{"metadata": map[string]any{"labels": labels, "annotations": annotations, "managedFields": []any{manager}}}
}

// fieldSet names a map's keys as managedFields does.
func fieldSet(m map[string]any) map[string]any {
	fields := map[string]any{}
	for key := range m {
		fields["f:"+key] = map[string]any{}
	}
	return fields
}
