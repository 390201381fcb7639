//go:build e2e

package rehearsal

import (
	"path"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter"
	"github.com/cdkkarpenter/cdkkarpenter/conformance/rehearsal/sample"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// addTeamPool adds a pool whose nodes have the role TeamRole.
func addTeamPool(stack awscdk.Stack, k cdkkarpenter.Karpenter, name string) {
	role := awsiam.NewRole(stack, new("TeamRole"), &awsiam.RoleProps{AssumedBy: awsiam.NewServicePrincipal(new("ec2.amazonaws.com"), nil)})
	k.AddNodePool(&name, &cdkkarpenter.NodePoolProps{NodeClass: k.AddEC2NodeClass(&name, &cdkkarpenter.EC2NodeClassProps{Role: role})})
}

func TestPoolsOfOtherApps(t *testing.T) {
	w := newWorld(t).startKubernetes()
	ctx, platform := t.Context(), w.newStack()
	teams := map[string]*stack{"by-attributes": w.newStack(), "by-name": w.newStack()}
	instances := map[string]string{} // by pool

	w.step("the platform", func(t *testing.T) {
		require.NoError(t, platform.deploy(ctx, w.synth(t, func(stack awscdk.Stack, cluster awseks.ICluster) {
			k := install(stack, cluster)
			k.AddProvisioner(new("platform"), nil)
			k.Publish(new("shared"))
		})))
		instances["platform"] = must(w.runPod(ctx, "platform", "platform"))(t)
	})

	join := func(t *testing.T, pool string, team sample.App) {
		require.NoError(t, teams[pool].deploy(ctx, w.synthApp(t, team)[pool]))
		instances[pool] = must(w.runPod(ctx, pool, pool))(t)
		profile := must(w.account.instances(ctx))(t)[instances[pool]].IamInstanceProfile
		assert.Equal(t, teams[pool].find(t, "AWS::IAM::Role", "TeamRole").arn, must(w.account.roleOf(ctx, path.Base(*profile.Arn)))(t))
	}
	w.step("a team that has the attributes", func(t *testing.T) {
		controller, nodes := platform.find(t, "AWS::IAM::Role", "KarpenterControllerRole"), platform.find(t, "AWS::IAM::Role", "KarpenterNodeRole")
		profile := platform.find(t, "AWS::IAM::InstanceProfile", "")
		join(t, "by-attributes", func(root awscdk.App, network sample.Network) {
			stack := sample.NewStack(root, "by-attributes")
			addTeamPool(stack, cdkkarpenter.Karpenter_FromKarpenterAttributes(stack, new("Karpenter"), &cdkkarpenter.KarpenterAttributes{
				Cluster: network.ImportCluster(stack), Version: new(release.Default),
				ControllerRole:  awsiam.Role_FromRoleArn(stack, new("Controller"), &controller.arn, nil),
				NodeRole:        awsiam.Role_FromRoleArn(stack, new("Nodes"), &nodes.arn, nil),
				InstanceProfile: awsiam.InstanceProfile_FromInstanceProfileName(stack, new("Profile"), &profile.name),
			}), "by-attributes")
		})
	})
	w.step("a team that has the published name", func(t *testing.T) {
		join(t, "by-name", func(root awscdk.App, _ sample.Network) {
			stack := sample.NewStack(root, "by-name")
			props := &cdkkarpenter.PublishedKarpenterProps{Name: new("shared"), Version: new(release.Default)}
			addTeamPool(stack, cdkkarpenter.Karpenter_FromPublished(stack, new("Karpenter"), props), "by-name")
		})
		assert.ErrorContains(t, platform.destroy(ctx), "is in use")
	})

	for _, pool := range []string{"by-attributes", "by-name"} {
		w.step("destroying "+pool+" ends its instance alone", func(t *testing.T) {
			require.NoError(t, teams[pool].destroy(ctx))
			delete(instances, pool)
			assert.NoError(t, w.undisturbed(ctx, instances))
		})
	}

	w.step("the platform still launches, and can then go", func(t *testing.T) {
		must(w.runPod(ctx, "later", "platform"))(t)
		require.NoError(t, platform.destroy(ctx))
		assert.Empty(t, must(w.account.leftovers(ctx))(t))
	})
}
