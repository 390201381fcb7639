package controller

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/nag"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
)

// AddFargateProfile runs the controller's pods on Fargate. The survey finds the profile, as it does the user's own.
func (c *Config) AddFargateProfile() {
	scope := c.Scope
	if c.Cluster.Owned {
		scope = c.Cluster.Scope()
	}
	role, resource := c.Roles.New(scope, stacks.FargateRole, &awsiam.RoleProps{
		AssumedBy:       roles.Service("eks-fargate-pods.amazonaws.com"),
		ManagedPolicies: roles.AWSManaged("AmazonEKSFargatePodExecutionRolePolicy"),
	})
	nag.Suppress(resource, nag.NodePolicies)

	// HelmValues can change the pods' other labels, and the release's name is enough.
	if c.Cluster.Owned {
		pods := cluster.PodSelector{Namespace: c.Helm.Namespace, Labels: cluster.Labels{releaseLabel: c.Helm.Release}}
		c.Pin(c.Cluster.AddFargateProfile("karpenter-controller", role, c.Network, pods), stacks.FargateProfile)
		return
	}
	c.Pin(awseks.NewCfnFargateProfile(c.Scope, new("FargateProfile"), &awseks.CfnFargateProfileProps{
		ClusterName:         &c.Cluster.Ref,
		PodExecutionRoleArn: role.RoleArn(),
		Subnets:             jsii.Strings(c.Network.SubnetIDs...),
		Selectors: []any{&awseks.CfnFargateProfile_SelectorProperty{
			Namespace: &c.Helm.Namespace,
			Labels:    []any{&awseks.CfnFargateProfile_LabelProperty{Key: new(releaseLabel), Value: &c.Helm.Release}},
		}},
	}), stacks.FargateProfile)
}
