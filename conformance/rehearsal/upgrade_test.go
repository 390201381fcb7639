//go:build e2e

package rehearsal

import (
	"testing"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/cdkkarpenter/cdkkarpenter/conformance/rehearsal/sample"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// physicalIDs returns those of the stack's resources, by logical id.
func (s *stack) physicalIDs() map[string]string {
	ids := map[string]string{}
	for id, r := range s.resources {
		ids[id] = r.ref
	}
	return ids
}

func TestUpgrade(t *testing.T) {
	w := newWorld(t).startKubernetes()
	ctx, s := t.Context(), w.newStack()
	released, current := w.synthBoth(t, "three ways in")
	var resources map[string]string

	w.step("deploy with the released library", func(t *testing.T) {
		require.NoError(t, s.deploy(ctx, released))
		for _, pool := range []string{"provisioner", "typed", "migrated"} {
			must(w.runPod(ctx, pool, pool))(t)
		}
		resources = s.physicalIDs()
	})

	w.step("upgrade the library", func(t *testing.T) {
		assert.Empty(t, s.update(t, current, "typed"))
		assert.Subset(t, s.physicalIDs(), resources, "no resource should be replaced or deleted")
		assert.Equal(t, release.Default, w.controller.version)
	})

	w.step("upgrade Karpenter", func(t *testing.T) {
		next := w.synthApp(t, sample.ThreeWaysIn("Karpenter", "4", nextVersion))[sample.StackName]
		assert.Empty(t, s.update(t, next, "typed"))
		assert.Subset(t, s.physicalIDs(), resources, "no resource should be replaced or deleted")
		assert.Equal(t, *nextVersion, w.controller.version)

		// 1.15 brings this field, and hashes classes in a new way.
		assert.Equal(t, "object", w.cluster.schemaOf(t, "ec2nodeclasses.karpenter.k8s.aws", "properties.spec.properties.enclaveOptions.type"))
		var claims karpv1.NodeClaimList
		require.NoError(t, w.cluster.List(ctx, &claims))
		assert.Len(t, claims.Items, 5)
		for _, claim := range claims.Items {
			assert.Equal(t, "v6", claim.Annotations[awsv1.AnnotationEC2NodeClassHashVersion], claim.Name)
		}
	})

	w.step("the alert rules' metrics exist", func(t *testing.T) { w.checkMetrics(t, "typed") })

	w.step("destroy", func(t *testing.T) {
		require.NoError(t, s.destroy(ctx))
		assert.Empty(t, must(w.account.leftovers(ctx))(t))
	})
}
