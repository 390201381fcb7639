package nodes

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/set"
)

// Class is what the user said of a class's role, beside its manifest.
type Class struct {
	// Role is nil unless the user gave the role as a construct.
	Role        awsiam.IRole
	GrantAccess *bool
}

// Equip completes an EC2NodeClass with the installation's defaults, notes the cluster access that its role needs, and
// grants the controller's role what the class refers to. It returns the nodes' role, or nil if that is unknown.
func (n *Nodes) Equip(class *stacks.Object, given Class, network cluster.Network, controllerRole awsiam.IRole) awsiam.IRole {
	role, spec := given.Role, class.ClassSpec()
	n.checkEnvironment(class, role)
	class.Problems = append(class.Problems, roles.CheckListedName(spec.Role, role)...)
	class.CompleteClass(set.Installed{SubnetIDs: network.SubnetIDs, SubnetTag: network.SubnetTag, SecurityGroupIDs: network.SecurityGroupIDs, Profile: func() string {
		if role == nil {
			role = n.defaultRole(spec.IsWindows())
		}
		return n.profileFor(class, role)
	}})
	if role == nil && spec.InstanceProfile == n.profileName {
		role = n.Role
	}
	if role != nil {
		n.grant(class, n.admit(class, role, given.GrantAccess), controllerRole)
	} else {
		n.grant(class, n.namedRoleArn(class), controllerRole)
	}
	return role
}

// admit notes that a class uses a role, and returns the role's ARN if the controller needs a grant to pass it.
func (n *Nodes) admit(class *stacks.Object, role awsiam.IRole, grantAccess *bool) (arn string) {
	a := n.accessFor(role)
	a.addClass(class, class.ClassSpec().IsWindows())
	if a.isDefault && grantAccess != nil && !*grantAccess && !a.Refused {
		class.Problems.Errorf(rule.NodeAccess, "GrantNodeAccess", "got false, which would take access from all nodes of the "+
			"installation's own role; give this class a Role, or set it in KarpenterProps")
	} else if !a.isElsewhere && (!a.isDefault || grantAccess != nil) {
		a.Request(grantAccess, class.Lifecycle.Adopt)
	}
	if a.name == stacks.NodeRole {
		return "" // the controller's own policy has it
	}
	return n.arnOf(role)
}

// namedRoleArn is for a class whose YAML names a role or profile of which the app knows nothing more.
func (n *Nodes) namedRoleArn(class *stacks.Object) string {
	spec := class.ClassSpec()
	if spec.Role == "" {
		class.Problems.Warnf(rule.ProfileRole, "spec.instanceProfile", "the controller cannot pass the role in profile %q, and so "+
			"launches nothing, until you name that role in YamlOptions.NodeRoles", spec.InstanceProfile)
		return ""
	}
	if cdkx.IsForgedToken(spec.Role) {
		return "" // the class's own checks report it
	}
	// An adopted role has access, unless that is a mapping in the aws-auth that this app overwrites.
	if !class.Lifecycle.Adopt || n.Cluster.UsesAwsAuth() || n.Cluster.WritesAwsAuth() {
		class.Problems.Warnf(rule.NodeAccess, "spec.role", "the controller may pass your role %q, but its nodes cannot join without "+
			"cluster access; give it an access entry, or list it in YamlOptions.NodeRoles", spec.Role)
	}
	if strings.HasPrefix(spec.Role, "arn:") {
		return spec.Role
	}
	return roles.Account().ARN("iam", "role/"+strings.TrimPrefix(spec.Role, "/"))
}

type profileKey struct {
	stack *stacks.Stack
	role  stacks.Name
}

// profileFor returns the name of a profile that holds the role, made in the class's stack unless it is the default.
func (n *Nodes) profileFor(class *stacks.Object, role awsiam.IRole) string {
	key := profileKey{class.Stack, n.nameOf(role)}
	if key.role == stacks.NodeRole {
		n.MustReach(class, n.profileName)
		return n.profileName
	}
	profile := n.profiles[key]
	if profile == nil {
		profile = awsiam.NewCfnInstanceProfile(n.SharedScope(class.Stack), new("Profile-"+string(key.role)), &awsiam.CfnInstanceProfileProps{
			Roles: &[]any{role.RoleName()}, Path: n.roles.Path,
		})
		n.Pin(profile, stacks.Profile(key.role))
		n.profiles[key] = profile
	}
	n.usedBy[class] = append(n.usedBy[class], profile)
	return *profile.Ref()
}

// checkEnvironment looks at each role of the user's once.
func (n *Nodes) checkEnvironment(class *stacks.Object, role awsiam.IRole) {
	if role != nil && role != n.Role && !n.seenRoles[role] {
		n.seenRoles[role] = true
		class.CheckOwnRole(n.arnOf(role))
	}
}
