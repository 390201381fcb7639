package cdkkarpenter

import (
	"fmt"
	"strings"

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
	if k.cluster.usesAwsAuth() && k.clusterStack != k.home {
		scope = k.cluster.scope() // aws-auth can name only roles of its own stack
	}
	role, resource := k.newRole(scope, job, &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(new("ec2.amazonaws.com"), nil),
		ManagedPolicies: awsManagedPolicies("AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy",
			"AmazonEC2ContainerRegistryPullOnly", "AmazonSSMManagedInstanceCore"),
	})
	if k.cluster.ipv6 {
		setInlinePolicy(resource, policy.IPv6Nodes(account()))
		explain(resource, findingNodePolicies, findingIPv6Wildcards)
	} else {
		explain(resource, findingNodePolicies)
	}
	return role
}

// roleKey is a role's part in the logical ids of its profile and access.
func (k *karpenter) roleKey(role awsiam.IRole) string {
	if role == k.nodeRole {
		return nodeRoleJob // the usual case, without a round trip
	}
	id := k.roleID(*role.RoleArn())
	switch {
	case id == k.roleID(*k.nodeRole.RoleArn()):
		return nodeRoleJob
	case k.windowsRole != nil && id == k.roleID(*k.windowsRole.RoleArn()):
		return windowsRoleJob
	}
	return "Role/" + id
}

// roleID tells roles apart by what they are, not by the construct through which they came: by name where that is
// known, else by the resource that defines them, else by the expression that yields their ARN.
func (k *karpenter) roleID(arn string) string {
	if k.roleIDs[arn] != "" {
		return k.roleIDs[arn]
	}
	id := arn[strings.LastIndex(arn, "/")+1:]
	if role, defined := referenced(id).(awsiam.CfnRole); defined {
		if id = valueOf(role.RoleName()); id == "" || token.InString(id) {
			stack := k.stackOf(role)
			id = stack.lastingPath + "/" + fmt.Sprint(stack.Resolve(role.LogicalId()))
		}
	} else if token.InString(id) {
		id = fmt.Sprint(k.home.Resolve(id))
	}
	k.roleIDs[arn] = id
	return id
}

// profileFor returns the name of a profile that holds the role, made in the class's stack unless it is the default.
func (k *karpenter) profileFor(class *object, role awsiam.IRole) string {
	key := k.roleKey(role)
	if key == nodeRoleJob {
		return k.profileName
	}
	profile := class.stack.profiles[key]
	if profile == nil {
		profile = awsiam.NewCfnInstanceProfile(k.sharedScope(class.stack), new("Profile-"+key), &awsiam.CfnInstanceProfileProps{Roles: &[]any{role.RoleName()}})
		k.pin(profile, "Profile/"+key)
		class.stack.profiles[key] = profile
	}
	k.keepFor(class, profile)
	return *profile.Ref()
}
