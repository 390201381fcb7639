package launch

import (
	"context"
	"slices"
	"testing"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/aws/karpenter-provider-aws/pkg/providers/instance/filter"
	"github.com/awslabs/operatorpkg/status"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/apis/v1alpha1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/controllers/nodeoverlay"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/controllers/state"
	"sigs.k8s.io/karpenter/pkg/events"
	"sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/utils/daemonset"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// cluster is Karpenter's provisioner in a cluster that has pools, overlays and DaemonSets, and no node.
type cluster struct {
	*world
	api         *stubAPI
	cloud       *stubCloud
	provisioner *provisioning.Provisioner
}

func (w *world) newCluster(t testing.TB, objects []manifest.Object, daemonSets []appsv1.DaemonSet) *cluster {
	c := &cluster{world: w, api: &stubAPI{daemonSets: daemonSets}, cloud: &stubCloud{types: map[string][]*cloudprovider.InstanceType{}}}
	for _, o := range objects {
		if o.Kind() == manifest.KindNodeOverlay {
			c.api.overlays = append(c.api.overlays, *convert[v1alpha1.NodeOverlay](t, o))
			continue
		}
		pool := convert[karpv1.NodePool](t, o)
		require.NoError(t, pool.RuntimeValidate(w.ctx))
		pool.StatusConditions().SetTrue(karpv1.ConditionTypeValidationSucceeded)
		pool.StatusConditions().SetTrue(karpv1.ConditionTypeNodeClassReady)
		c.api.pools, c.cloud.types[pool.Name] = append(c.api.pools, *pool), w.types[pool.Spec.Template.Spec.NodeClassRef.Name]
	}
	nodes := state.NewCluster(clock.RealClock{}, c.api, c.cloud)
	if len(c.api.overlays) > 0 {
		store := nodeoverlay.NewInstanceTypeStore()
		_, err := nodeoverlay.NewController(clock.RealClock{}, c.api, c.cloud, store, nodes).Reconcile(w.ctx, reconcile.Request{})
		require.NoError(t, err)
		for pool, types := range c.cloud.types {
			c.cloud.types[pool], err = store.ApplyAll(pool, types)
			require.NoError(t, err)
		}
	}
	c.provisioner = provisioning.NewProvisioner(c.api, discardEvents{}, c.cloud, nodes, clock.RealClock{}, nil, nil)
	return c
}

// schedule returns the claim that the scheduler makes for a pod, or nil.
func (c *cluster) schedule(t testing.TB, spec corev1.PodSpec) *scheduling.NodeClaim {
	// This helper of Karpenter's copies limits to missing requests, as the API server does.
	pod := daemonset.PodForDaemonSet(&appsv1.DaemonSet{Spec: appsv1.DaemonSetSpec{Template: corev1.PodTemplateSpec{Spec: *spec.DeepCopy()}}})
	pod.Name, pod.UID = "pod", "pod"
	if c.provisioner.Validate(c.ctx, pod) != nil {
		return nil
	}
	policies := []scheduling.Options{scheduling.MinValuesPolicy(options.FromContext(c.ctx).MinValuesPolicy)}
	if options.FromContext(c.ctx).PreferencePolicy == options.PreferencePolicyIgnore {
		policies = append(policies, scheduling.IgnorePreferences)
	}
	scheduler, err := c.provisioner.NewScheduler(c.ctx, []*corev1.Pod{pod}, nil, nil, policies...)
	if err != nil {
		require.ErrorIs(t, err, provisioning.ErrNodePoolsNotFound)
		return nil
	}
	results, err := scheduler.Solve(c.ctx, []*corev1.Pod{pod})
	require.NoError(t, err)
	if len(results.NewNodeClaims) == 0 {
		return nil
	}
	return results.NewNodeClaims[0]
}

// launchable returns the types of a claim that the provider would ask EC2 for, were there no limit to their number.
func (c *cluster) launchable(claim *scheduling.NodeClaim) []*cloudprovider.InstanceType {
	types, _ := filter.ExoticInstanceTypeFilter(claim.Requirements).FilterReject(claim.InstanceTypeOptions)
	return c.withImage(claim.Spec.NodeClassRef.Name, types)
}

// stubAPI lists what the cluster has, and drops the statuses that it is sent.
type stubAPI struct {
	client.Client
	pools      []karpv1.NodePool
	overlays   []v1alpha1.NodeOverlay
	daemonSets []appsv1.DaemonSet
}

func (a *stubAPI) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	switch list := list.(type) {
	case *karpv1.NodePoolList:
		list.Items = slices.Clone(a.pools)
	case *v1alpha1.NodeOverlayList:
		list.Items = slices.Clone(a.overlays)
	case *appsv1.DaemonSetList:
		(&appsv1.DaemonSetList{Items: a.daemonSets}).DeepCopyInto(list)
	}
	return nil
}

func (*stubAPI) Status() client.SubResourceWriter { return discardStatus{} }

type discardStatus struct{ client.SubResourceWriter }

func (discardStatus) Patch(context.Context, client.Object, client.Patch, ...client.SubResourcePatchOption) error {
	return nil
}

type discardEvents struct{}

func (discardEvents) Publish(...events.Event) {}

// stubCloud hands each pool the types that the provider made for its class.
type stubCloud struct {
	cloudprovider.CloudProvider
	types map[string][]*cloudprovider.InstanceType
}

func (c *stubCloud) GetInstanceTypes(_ context.Context, pool *karpv1.NodePool) ([]*cloudprovider.InstanceType, error) {
	return c.types[pool.Name], nil
}

func (*stubCloud) GetSupportedNodeClasses() []status.Object {
	return []status.Object{&awsv1.EC2NodeClass{}}
}
