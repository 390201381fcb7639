package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

const (
	nodeRoleJob    = "NodeRole"
	windowsRoleJob = "WindowsNodeRole"
)

func (k *karpenter) addNodeRole() {
	if k.nodeRole = k.props.NodeRole; k.nodeRole == nil {
		k.nodeRole = k.newNodeRole(nodeRoleJob)
	}
	// A profile that the controller made would need a route to IAM, and would block the role's deletion.
	k.profile = awsiam.NewInstanceProfile(k, new("NodeProfile"), &awsiam.InstanceProfileProps{Role: k.nodeRole})
	k.pin(k.profile, "NodeProfile")
	k.profileName = *k.profile.InstanceProfileName()
	k.require(k.nodeRole, k.profile)

	access := k.accessFor(k.nodeRole)
	access.isDefault = true
	access.request(k.props.GrantNodeAccess, k.lifecycle.adopt && k.props.NodeRole != nil)
}

// defaultRole gives Windows a role of its own, because a role has one access entry and that has one system's type.
func (k *karpenter) defaultRole(windows bool) awsiam.IRole {
	if !windows {
		return k.nodeRole
	}
	if k.windowsRole == nil {
		k.windowsRole = k.newNodeRole(windowsRoleJob)
		access := k.accessFor(k.windowsRole)
		access.isDefault, access.windows = true, true
		access.request(nil, false)
	}
	return k.windowsRole
}

func (k *karpenter) newNodeRole(job string) awsiam.Role {
	var scope constructs.Construct = k
	if k.cluster.usesAwsAuth() && k.stackOf(k.cluster.Cluster) != k.home {
		scope = k.cluster.scope() // aws-auth can name only roles of its own stack
	}
	role := k.newRole(scope, job, &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(new("ec2.amazonaws.com"), nil),
		ManagedPolicies: awsManagedPolicies("AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy",
			"AmazonEC2ContainerRegistryPullOnly", "AmazonSSMManagedInstanceCore"),
	})
	if k.cluster.ipv6 {
		setInlinePolicy(role, policy.IPv6Nodes(account()))
		explain(role, findingNodePolicies, findingIPv6Wildcards)
	} else {
		explain(role, findingNodePolicies)
	}
	return role
}

// roleKey tells roles apart, and stays the same from one synthesis to the next.
func (k *karpenter) roleKey(role awsiam.IRole) string {
	if role == k.nodeRole {
		return nodeRoleJob
	}
	if role == k.windowsRole {
		return windowsRoleJob
	}
	name := *role.RoleName()
	if k.props.NodeRole != nil && name == *k.props.NodeRole.RoleName() {
		return nodeRoleJob
	}
	if token.InString(name) {
		return "Role/" + *role.Node().Path()
	}
	return "Role/" + name
}

// profileFor returns the name of a profile that holds the role, made in the class's stack unless it is the default.
func (k *karpenter) profileFor(class *object, role awsiam.IRole) string {
	key := k.roleKey(role)
	if key == nodeRoleJob {
		return k.profileName
	}
	profile := class.stack.profiles[key]
	if profile == nil {
		profile = awsiam.NewCfnInstanceProfile(class.self, new("Profile"), &awsiam.CfnInstanceProfileProps{Roles: &[]any{role.RoleName()}})
		k.pin(profile, "Profile/"+key)
		class.stack.profiles[key] = profile
	}
	class.lifecycle.apply(profile) // a class that stays needs its profile
	return *profile.Ref()
}
