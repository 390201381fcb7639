package controller

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/nag"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// addRole gives the controller a role, unless it has the user's, and that role its policies.
func (c *Config) addRole(nodeRole awsiam.IRole, queueArn *string) (awsiam.IRole, needs) {
	role := c.GivenRole
	if role == nil {
		role = c.newRole()
	}
	made := needs{role}
	c.keep(role)

	// The cluster's name is part of condition keys, where only Fn::Sub can put a deploy-time value without a Lambda.
	variables := map[string]*string{"ClusterName": new(c.Cluster.Name()), "NodeRoleArn": nodeRole.RoleArn()}
	if queueArn != nil {
		variables["QueueArn"] = queueArn
	}
	if c.QueueKey != nil {
		variables["QueueKeyArn"] = c.QueueKey.KeyArn()
	}
	options := policy.Options{Version: c.Target.Karpenter, Queue: queueArn != nil, QueueKey: c.QueueKey != nil, ZonalShift: c.ZonalShift}
	attachTo := []any{role.RoleName()}
	for _, document := range policy.Controller(options) {
		name := stacks.ControllerPolicy(document.Name)
		managed := awsiam.NewCfnManagedPolicy(c.Scope, new(string(name)), &awsiam.CfnManagedPolicyProps{
			PolicyDocument: roles.Substitute(document.JSON(), variables),
			Roles:          &attachTo,
			Path:           c.Roles.Path,
		})
		c.Pin(managed, name)
		nag.Suppress(managed, nag.UpstreamWildcards)
		roles.AllowPolicyText(managed)
		made = append(made, managed)
		c.keep(managed)
	}

	if !c.IRSA && c.CreateAssociation {
		association := awseks.NewCfnPodIdentityAssociation(c.Scope, new("PodIdentity"), &awseks.CfnPodIdentityAssociationProps{
			ClusterName:    &c.Cluster.Ref,
			Namespace:      &c.Helm.Namespace,
			ServiceAccount: &c.Helm.ServiceAccount,
			RoleArn:        role.RoleArn(),
		})
		c.association = c.Pin(association, stacks.PodIdentity)
		made = append(made, c.association)
		c.keep(association)
	}
	return role, made
}

func (c *Config) newRole() awsiam.Role {
	role, resource := c.Roles.New(c.Scope, stacks.ControllerRole, &awsiam.RoleProps{
		AssumedBy: roles.Service("pods.eks.amazonaws.com").WithSessionTags(),
	})
	if c.IRSA {
		provider := c.Cluster.OpenIdConnectProvider()
		resource.SetAssumeRolePolicyDocument(roles.Substitute(
			policy.IRSATrust(c.Helm.Namespace, c.Helm.ServiceAccount),
			map[string]*string{"ProviderArn": provider.OpenIdConnectProviderArn(), "Issuer": provider.OpenIdConnectProviderIssuer()},
		))
		roles.AllowPolicyText(role)
		if c.Cluster.Owned {
			c.keep(provider)
		}
	}
	return role
}

// oidcProvider is what a role of the user's own needs under IRSA. Our role refers to the provider, and so waits for it.
func (c *Config) oidcProvider() (_ needs, problems field.Problems) {
	if !c.IRSA || c.GivenRole == nil || !c.Cluster.Owned {
		return nil, nil
	}
	if provider := c.Cluster.ExistingOidcProvider(); provider != nil {
		c.keep(provider)
		return needs{provider}, nil
	}
	if c.Lifecycle.Adopt {
		problems.Warnf(rule.Adopt, "Identity", "nothing in the app uses the cluster's OIDC provider; if the construct that you "+
			"removed did, this deploy deletes it and the controller loses its role, so call the cluster's OpenIdConnectProvider()")
	}
	return nil, problems
}

// addPodIdentityAgent waits for synthesis, since a second copy of the add-on, defined later, would fail the deploy.
func (c *Config) addPodIdentityAgent(app cluster.Contents) needs {
	var agent constructs.IConstruct
	switch {
	case c.IRSA || app.PodIdentityAgent != nil || !c.InstallAgent:
		return nil
	case c.Cluster.Owned:
		agent = c.Cluster.PodIdentityAgent()
	default:
		props := &awseks.CfnAddonProps{ClusterName: &c.Cluster.Ref, AddonName: new(cluster.PodIdentityAgent)}
		agent = c.Pin(awseks.NewCfnAddon(c.Scope, new("PodIdentityAgent"), props), stacks.PodIdentityAgent)
	}
	c.keep(agent)
	return needs{agent}
}

// checkTrust is for a role of the user's own that the app defines.
func (c *Config) checkTrust() (problems field.Problems) {
	if c.GivenRole == nil {
		return nil
	}
	switch definition := c.Roles.Read(c.GivenRole); {
	case definition == nil:
	case c.IRSA && !definition.Trusts("sts:AssumeRoleWithWebIdentity"):
		problems.Errorf(rule.RolePolicies, "ControllerRole", "with IRSA the role must trust the cluster's OIDC provider, and this one does not, "+
			"so the controller cannot start; give it an OpenIdConnectPrincipal")
	case !c.IRSA && (!definition.Trusts("pods.eks.") || !definition.Trusts("sts:TagSession")):
		problems.Errorf(rule.RolePolicies, "ControllerRole", "with Pod Identity the role must let pods.eks.amazonaws.com assume it and tag the "+
			"session, and this one does not, so the controller cannot start; give it that ServicePrincipal, WithSessionTags")
	}
	return problems
}
