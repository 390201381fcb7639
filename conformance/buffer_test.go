package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coreapis "sigs.k8s.io/karpenter/pkg/apis"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

func TestABufferIsRefusedExactlyWhenItsCRDRefusesIt(t *testing.T) {
	const template, workload = "podTemplateRef: {name: worker}", "scalableRef: {apiGroup: apps, kind: Deployment, name: web}"
	subjects := []string{
		template, workload, template + ", " + workload, "podTemplateRef: {}",
		"scalableRef: {kind: Deployment, name: web}", "scalableRef: {apiGroup: '', kind: Job, name: web}", "scalableRef: {kind: Deployment}", "scalableRef: {name: web}",
	}
	sizes := []string{
		"", "replicas: 0", "replicas: -1", "replicas: 1.5", "replicas: 2147483647", "percentage: 0", "percentage: 150", "percentage: -1",
		"limits: {}", "limits: {cpu: 8, memory: 32Gi}", "limits: {cpu: 0.5}", "limits: {memory: 32GB}",
		"replicas: 2, percentage: 20, limits: {nvidia.com/gpu: 1}, provisioningStrategy: buffer.x-k8s.io/active-capacity",
	}
	server := newAPIServer(coreapis.CRDs) // the provider's own list lacks this one
	var admitted, refused int
	for _, subject := range subjects {
		for _, size := range sizes {
			text := "{apiVersion: autoscaling.x-k8s.io/v1beta1, kind: CapacityBuffer, metadata: {name: spare, namespace: web}, spec: {" + subject + ", " + size + "}}"
			read := migrate.Read("", []byte(text), migrate.Options{})
			require.Len(t, read.Objects, 1, text)
			buffer := read.Objects[0]
			document, err := manifest.Render(buffer.Object)
			require.NoError(t, err)
			received, err := asReceived(document)
			require.NoError(t, err)

			ours := slices.Concat(read.Problems, buffer.Problems, validate.Object(buffer.Object, release.Target{Karpenter: release.Newest()})).Only(field.Error)
			theirs := server.admit(received)
			assert.Equal(t, len(theirs) > 0, len(ours) > 0, "%s\nthe CRD: %v\nours: %v", text, theirs, ours)
			if len(theirs) > 0 {
				refused++
			} else {
				admitted++
			}
		}
	}
	t.Logf("the CRD admitted %d buffers and refused %d", admitted, refused)
	assert.Positive(t, min(admitted, refused))
}
