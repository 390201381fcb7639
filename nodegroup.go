package cdkkarpenter

import (
	"cmp"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/nodes"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/nodegroup"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

var nodegroupOrigins = field.Origins{
	atRequirements + "[1]":             {Field: "CapacityType"},
	atRequirements + "[2]":             {Field: "AmiType"},
	atRequirements + "[3]":             {Field: "AmiType"},
	"metadata.name":                    {Field: "id"},
	"spec.template.metadata":           {Field: "spec"},
	atNode:                             {Field: "spec"},
	atRequirements + "[0]":             {Field: "InstanceTypes"},
	atRequirements + "[0].values":      {Field: "InstanceTypes"},
	"spec.disruption.budgets[0].nodes": {Field: "MaxUnavailable (or MaxUnavailablePercentage)"},
	`spec.limits["nodes"]`:             {Field: "MaxSize"},
	"spec.replicas":                    {Field: "MaxSize"},
	atImages + "[0].alias":             {Field: "AmiType (with ReleaseVersion)"},
	atDevices + "[0].ebs.volumeSize":   {Field: "DiskSize"},
	atDevices + "[1].ebs.volumeSize":   {Field: "DiskSize"},
	"spec.role":                        {Field: "NodeRole"},
}

var taintEffects = map[awseks.TaintEffect]TaintEffect{
	awseks.TaintEffect_NO_SCHEDULE:        TaintEffect_NO_SCHEDULE,
	awseks.TaintEffect_PREFER_NO_SCHEDULE: TaintEffect_PREFER_NO_SCHEDULE,
	awseks.TaintEffect_NO_EXECUTE:         TaintEffect_NO_EXECUTE,
}

func (in *installation) AddNodegroupPool(id *string, options *awseks.NodegroupOptions) NodePool {
	o, name := opt.Value(options), opt.Value(id)
	forPool, forClass := newConverter(nodegroupOrigins, nil), newConverter(nodegroupOrigins, nil)
	forClass.knowSubnet = in.objects.KnowSubnet

	poolSpec, classSpec, problems := nodegroup.Convert(nodegroup.Options{
		AmiType: string(o.AmiType), ReleaseVersion: opt.Value(o.ReleaseVersion), CapacityType: string(o.CapacityType),
		InstanceTypes: each(forPool, atRequirements.Index(0).Child("values"), o.InstanceTypes, instanceTypeName),
		DiskSize:      o.DiskSize, MinSize: o.MinSize, MaxSize: o.MaxSize, DesiredSize: o.DesiredSize,
		MaxUnavailable: o.MaxUnavailable, MaxUnavailablePercentage: o.MaxUnavailablePercentage, ForceUpdate: o.ForceUpdate,
		Kubernetes: in.target.Kubernetes, NumberText: numberText,
	})
	forPool.problems = slices.Concat(forPool.problems, problems, optionsLeftBehind(&o, in.layout.Cluster.HasAccessEntries()))

	forPool.implied.AddIf(true, migrate.ImpliedExpiry)
	forPool.implied.AddIf(poolSpec.Replicas == nil, migrate.ImpliedPolicy, migrate.ImpliedConsolidateAfter)
	forPool.implied.AddIf(o.MaxUnavailable == nil && o.MaxUnavailablePercentage == nil, migrate.ImpliedBudgets)
	forPool.implied.AddIf(o.CapacityType == "", migrate.ImpliedRequirement(requirement.LabelCapacityType))
	forClass.implied.AddIf(o.ReleaseVersion == nil, migrate.ImpliedImageVersion)

	poolSpec.Template.Spec.NodeClassRef = manifest.ClassRef(name)
	poolSpec.Template.Metadata.Labels = forPool.textMap(atNodeLabels, o.Labels)
	poolSpec.Template.Spec.Taints = each(forPool, atNode.Child("taints"), o.Taints, func(_ field.Path, t *awseks.TaintSpec) manifest.Taint {
		return manifest.Taint{Key: opt.Value(t.Key), Value: opt.Value(t.Value), Effect: cmp.Or(string(taintEffects[t.Effect]), string(t.Effect))}
	})

	classSpec.Tags = forClass.textMap("spec.tags", o.Tags)
	if o.Subnets != nil && in.network.Vpc == nil {
		forClass.problems.Errorf(rule.Props, "Subnets", "a published installation has no VPC to select from; give Subnets to Karpenter_FromPublished")
	} else if o.Subnets != nil {
		var subnets *[]awsec2.ISubnet
		if err := cdkx.Attempt(func() { subnets = in.network.Vpc.SelectSubnets(o.Subnets).Subnets }); err != nil {
			forClass.problems.Errorf(rule.Props, "Subnets", "%v", err)
		}
		classSpec.SubnetSelectorTerms = forClass.subnetTerms(nil, subnets)
	}

	metadata := manifest.Metadata{Name: name}
	return in.addPair(
		classDraft{draft: forClass.draft(&manifest.EC2NodeClass{Metadata: metadata, Spec: classSpec}, false, o.RemovalPolicy), Class: nodes.Class{Role: o.NodeRole}},
		forPool.draft(&manifest.NodePool{Metadata: metadata, Spec: poolSpec}, false, o.RemovalPolicy),
	)
}

// optionsLeftBehind reports the options that have no counterpart, or one that behaves otherwise.
func optionsLeftBehind(o *awseks.NodegroupOptions, hasAccessEntries bool) (problems field.Problems) {
	if o.LaunchTemplateSpec != nil {
		problems.Errorf(rule.Nodegroup, "LaunchTemplateSpec", "Karpenter writes its own launch templates; put this one's settings in AddEC2NodeClass")
	}
	if o.NodeRole != nil && hasAccessEntries {
		problems.Warnf(rule.Nodegroup, "NodeRole", "if a deployed node group has this role, EKS owns its access entry, and the deploy "+
			"that removes the group fails or locks the nodes out; leave NodeRole out, or give a new role")
	}
	if o.RemoteAccess != nil {
		problems.Warnf(rule.Nodegroup, "RemoteAccess", "Karpenter sets no SSH key and opens no port; use Session Manager, which the default node role allows")
	}
	if opt.Value(o.EnableNodeAutoRepair) {
		problems.Warnf(rule.Nodegroup, "EnableNodeAutoRepair", "Karpenter repairs the nodes of all pools or none; set settings.featureGates.nodeRepair in HelmValues")
	}
	if o.NodegroupName != nil {
		problems.Notef(rule.Nodegroup, "NodegroupName", "the pool is named by its id; pods that select on eks.amazonaws.com/nodegroup must use %s", requirement.LabelNodePool)
	}
	if len(opt.Value(o.Tags)) > 0 {
		problems.Notef(rule.Nodegroup, "Tags", "they go on the instances and volumes, which a node group's tags do not")
	}
	return problems
}
