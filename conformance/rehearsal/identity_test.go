//go:build e2e

package rehearsal

import (
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter"
	"github.com/cdkkarpenter/cdkkarpenter/conformance/rehearsal/sample"
)

const ownControllerRole = "OwnControllerRole"

// withIdentity has one pool. If ownRole is set, the controller has a role of the app's that suits both identities.
func withIdentity(kind cdkkarpenter.Identity, ownRole bool) app {
	return func(stack awscdk.Stack, cluster awseks.ICluster) {
		props := &cdkkarpenter.KarpenterProps{Cluster: cluster, Identity: kind}
		if ownRole {
			props.ControllerRole = awsiam.NewRole(stack, new(ownControllerRole), &awsiam.RoleProps{AssumedBy: awsiam.NewCompositePrincipal(
				awsiam.NewServicePrincipal(new("pods.eks.amazonaws.com"), nil).WithSessionTags(),
				awsiam.NewWebIdentityPrincipal(new(sample.OIDCProvider), &map[string]any{
					"StringEquals": map[string]any{sample.Issuer + ":sub": "system:serviceaccount:kube-system:karpenter"},
				}),
			)})
		}
		cdkkarpenter.NewKarpenter(stack, new("Karpenter"), props).AddProvisioner(new("default"), nil)
	}
}

func TestChangeOfIdentity(t *testing.T) {
	w := newWorld(t).startKubernetes()
	ctx, s := t.Context(), w.newStack()
	const irsa, podIdentity = cdkkarpenter.Identity_IRSA, cdkkarpenter.Identity_POD_IDENTITY

	expect := func(t *testing.T, kind cdkkarpenter.Identity, role string) {
		assert.Equal(t, kind, w.controller.identity.kind)
		assert.Equal(t, s.find(t, "AWS::IAM::Role", role).arn, w.controller.identity.role)
	}
	change := func(t *testing.T, to app) {
		// The old pods lose their permissions before the chart's update replaces them.
		w.proxy.excuse(w.controller.identity.accessKey())
		assert.Empty(t, s.update(t, w.synth(t, to), "default"))
	}

	w.step("IRSA", func(t *testing.T) {
		require.NoError(t, s.deploy(ctx, w.synth(t, withIdentity(irsa, false))))
		must(w.runPod(ctx, "first", "default"))(t)
		expect(t, irsa, "KarpenterControllerRole")
	})
	w.step("to another role", func(t *testing.T) {
		change(t, withIdentity(irsa, true))
		expect(t, irsa, ownControllerRole)
	})
	w.step("to Pod Identity", func(t *testing.T) {
		change(t, withIdentity(podIdentity, true))
		expect(t, podIdentity, ownControllerRole)
	})
	w.step("to another role under Pod Identity", func(t *testing.T) {
		change(t, withIdentity(podIdentity, false))
		expect(t, podIdentity, "KarpenterControllerRole")
	})
	// The association is still there when the new pods start, since CloudFormation deletes it last.
	w.step("back to IRSA", func(t *testing.T) {
		change(t, withIdentity(irsa, false))
		expect(t, irsa, "KarpenterControllerRole")
	})
}
