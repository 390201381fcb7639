package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/apis/v1alpha1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	provisioning "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	_ "github.com/aws/karpenter-provider-aws/pkg/operator" // It registers the EBS driver's alias for the zone label.
)

// reconcile runs the controller's own code on an admitted object, as far as it goes without AWS.
func reconcile(object map[string]any) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	ctx := logr.NewContext(context.Background(), logr.Discard())
	switch object["kind"] {
	case "NodePool":
		return decodeAnd(ctx, object, reconcilePool)
	case "EC2NodeClass":
		return decodeAnd(ctx, object, reconcileClass)
	case "NodeOverlay":
		return decodeAnd(ctx, object, func(ctx context.Context, overlay *v1alpha1.NodeOverlay) error { return overlay.RuntimeValidate(ctx) })
	default:
		return fmt.Errorf("users do not write a %v", object["kind"])
	}
}

func decodeAnd[T any](ctx context.Context, object map[string]any, check func(context.Context, *T) error) error {
	text, err := json.Marshal(object)
	if err != nil {
		return err
	}
	var typed T
	if err := json.Unmarshal(text, &typed); err != nil {
		return fmt.Errorf("decoding: %w", err)
	}
	return check(ctx, &typed)
}

func reconcilePool(ctx context.Context, pool *karpv1.NodePool) error {
	if err := pool.RuntimeValidate(ctx); err != nil {
		return err
	}
	for _, budget := range pool.Spec.Disruption.Budgets {
		if _, err := budget.IsActive(clock.RealClock{}); err != nil {
			return err
		}
	}
	return createNodeClaim(pool)
}

func reconcileClass(ctx context.Context, class *awsv1.EC2NodeClass) error {
	for _, term := range class.Spec.AMISelectorTerms {
		if strings.Count(term.Alias, "@") > 1 { // Upstream's code would end the process, and a test with it.
			return fmt.Errorf("exits on the alias %q", term.Alias)
		}
	}
	options := &amifamily.Options{ClusterName: "demo", ClusterEndpoint: "https://cluster.invalid", ClusterCIDR: new("10.100.0.0/16")}
	boot := amifamily.GetAMIFamily(class.AMIFamily(), options).
		UserData(cmp.Or(class.Spec.Kubelet, &awsv1.KubeletConfiguration{}), nil, nil, nil, nil, class.Spec.UserData, class.Spec.InstanceStorePolicy)
	if _, err := boot.Script(ctx); err != nil {
		return err
	}
	var pool karpv1.NodePool
	pool.Name = "plain"
	pool.Spec.Template.Spec.NodeClassRef = &karpv1.NodeClassReference{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass", Name: class.Name}
	return createNodeClaim(&pool)
}

// createNodeClaim has the scheduler make the pool's first NodeClaim, and the API server admit it.
func createNodeClaim(pool *karpv1.NodePool) error {
	pool.UID = "00000000-0000-4000-8000-000000000000"
	template := provisioning.NewNodeClaimTemplate(pool)
	template.InstanceTypeOptions = standInInstanceTypes()
	claim := template.ToNodeClaim()
	claim.APIVersion, claim.Kind, claim.Name = "karpenter.sh/v1", "NodeClaim", "first"
	object, err := asReceived(claim)
	if err != nil {
		return err
	}
	if refusals := defaultServer().admit(object); len(refusals) > 0 {
		return errors.New("creating a NodeClaim: " + strings.Join(refusals, "; "))
	}
	return nil
}

// standInInstanceTypes take the place of EC2's: as many as one launch holds, in every capacity type.
func standInInstanceTypes() []*cloudprovider.InstanceType {
	var offerings cloudprovider.Offerings
	for _, capacityType := range []string{karpv1.CapacityTypeSpot, karpv1.CapacityTypeOnDemand, karpv1.CapacityTypeReserved} {
		requirement := scheduling.NewRequirement(karpv1.CapacityTypeLabelKey, corev1.NodeSelectorOpIn, capacityType)
		offerings = append(offerings, &cloudprovider.Offering{Requirements: scheduling.NewRequirements(requirement), Available: true})
	}
	types := make([]*cloudprovider.InstanceType, 60)
	for i := range types {
		types[i] = &cloudprovider.InstanceType{Name: fmt.Sprintf("standin%d.large", i), Offerings: offerings}
	}
	return types
}
