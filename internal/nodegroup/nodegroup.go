// Package nodegroup turns the options of an EKS managed node group into a pool and its class.
package nodegroup

import (
	"cmp"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Options are those that do not map one to one. Enums have the names of the CDK's Go constants, such as "AL2023_ARM_64_STANDARD".
// Problems are at the paths of these fields.
type Options struct {
	AmiType, ReleaseVersion, CapacityType    string
	InstanceTypes                            []string
	DiskSize                                 *float64
	MinSize, MaxSize, DesiredSize            *float64
	MaxUnavailable, MaxUnavailablePercentage *float64
	ForceUpdate                              *bool

	// Kubernetes is the cluster's version.
	Kubernetes release.Kubernetes
	// NumberText spells a number, which may be a deploy-time one.
	NumberText func(float64) string
}

// Convert returns the specs, less what maps one to one: labels, taints, tags, subnets and role.
func Convert(o Options) (pool manifest.NodePoolSpec, class manifest.EC2NodeClassSpec, problems field.Problems) {
	if len(o.InstanceTypes) == 0 {
		o.InstanceTypes = []string{"t3.medium"}
		problems.Notef(rule.Nodegroup, "InstanceTypes", "a node group's default, t3.medium, is the only type allowed; list more to give Karpenter a choice")
	}
	image := readImage(o, &problems)
	class = manifest.EC2NodeClassSpec{AMISelectorTerms: image.terms(o, &problems), BlockDeviceMappings: image.volumes(o)}

	pool.Template.Spec = manifest.NodeSpec{
		Requirements: append(manifest.Requirements{
			manifest.OneOf(requirement.LabelInstanceType, o.InstanceTypes...),
			manifest.OneOf(requirement.LabelCapacityType, capacityType(o.CapacityType, &problems)),
		}, image.requirements()...),
		ExpireAfter: manifest.Never,
	}
	if o.ForceUpdate == nil {
		problems.Notef(rule.Nodegroup, "ForceUpdate", "a node group forces its updates by default, but this pool waits for as long as a pod "+
			"blocks a drain; set it to true for a limit of 15 minutes")
	} else if *o.ForceUpdate {
		pool.Template.Spec.TerminationGracePeriod = "15m"
		problems.Notef(rule.Nodegroup, "ForceUpdate", "it became a termination grace period of 15 minutes, which applies to every drain")
	}
	pool.Disruption = &manifest.Disruption{
		ConsolidationPolicy: manifest.WhenEmpty, ConsolidateAfter: "5m", Budgets: []manifest.Budget{budget(o, &problems)},
	}
	setSize(&pool, o, &problems)
	return pool, class, problems
}

func capacityType(name string, problems *field.Problems) string {
	switch name {
	case "SPOT":
		return manifest.Spot
	case "", "ON_DEMAND":
	case "CAPACITY_BLOCK":
		problems.Errorf(rule.Nodegroup, "CapacityType", "a capacity block is named in a launch template, which cannot be read; use AddNodePool "+
			"with CapacityType_RESERVED and a class with CapacityReservationSelectorTerms")
	default:
		problems.Invalid(rule.Nodegroup, "CapacityType", strconv.Quote(name), "SPOT or ON_DEMAND")
	}
	return manifest.OnDemand
}

func budget(o Options, problems *field.Problems) manifest.Budget {
	switch {
	case o.MaxUnavailable != nil && o.MaxUnavailablePercentage != nil:
		problems.Errorf(rule.Nodegroup, "MaxUnavailablePercentage", "MaxUnavailable is set too; keep one")
	case o.MaxUnavailable != nil:
		return manifest.Budget{Nodes: o.NumberText(*o.MaxUnavailable)}
	case o.MaxUnavailablePercentage != nil:
		return manifest.Budget{Nodes: o.NumberText(*o.MaxUnavailablePercentage) + "%"}
	}
	return manifest.Budget{Nodes: "1"} // as a node group updates
}

// setSize makes a group of fixed size a static pool, and any other a pool that follows demand up to its maximum.
func setSize(pool *manifest.NodePoolSpec, o Options, problems *field.Problems) {
	// These are the CDK's defaults.
	desired := *cmp.Or(o.DesiredSize, o.MinSize, new(2.0))
	least, most := *cmp.Or(o.MinSize, new(1.0)), *cmp.Or(o.MaxSize, &desired)
	literal := !token.IsNumber(least) && !token.IsNumber(most) && !token.IsNumber(desired)
	if literal && (desired < least || desired > most) {
		problems.Errorf(rule.Nodegroup, "DesiredSize", "got %g, want a size from MinSize, %g, to MaxSize, %g", desired, least, most)
	}
	if least == most {
		pool.Replicas = &most
		pool.Disruption.ConsolidationPolicy, pool.Disruption.ConsolidateAfter = "", manifest.Never
		problems.Notef(rule.Nodegroup, "MinSize", "it equals MaxSize, so this is a static pool; once deployed it cannot become a dynamic one")
		return
	}
	pool.Limits = map[string]string{"nodes": o.NumberText(most)}
	problems.Notef(rule.Nodegroup, "MaxSize", "it became a limit of %s nodes; MinSize and DesiredSize have no counterpart, as the pool "+
		"launches nodes for pending pods and removes those that are empty for 5 minutes", o.NumberText(most))
}
