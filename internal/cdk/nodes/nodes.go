// Package nodes gives nodes their roles, instance profiles and cluster access, and lets the controller use what
// their classes refer to.
package nodes

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/nag"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
)

// Nodes keeps track of the node roles of one installation.
type Nodes struct {
	*stacks.Layout
	roles *roles.Factory

	// Role is the default role of Linux nodes, and Profile holds it.
	Role        awsiam.IRole
	Profile     awsiam.IInstanceProfile
	profileName string
	windowsRole awsiam.IRole

	// WithoutCniPolicy leaves the VPC CNI's permissions off all node roles.
	WithoutCniPolicy bool
	// assumesEntries is true if nothing has yet told the user that the cluster is taken to have access entries.
	assumesEntries bool

	arns     map[awsiam.IRole]string
	roleIDs  map[string]string // by ARN
	access   []*access
	profiles map[profileKey]awsiam.CfnInstanceProfile
	grants   map[*stacks.Stack]*stackGrants
	// grantsOf has the policy that each class with grants waits for.
	grantsOf  stacks.Needs
	seenRoles map[awsiam.IRole]bool
	// nodegroupRole is that of the controller's node group, while aws-auth has it by its own ARN.
	nodegroupRole awsiam.IRole
}

// New creates nothing yet.
func New(factory *roles.Factory) *Nodes {
	return &Nodes{
		Layout: factory.Layout, roles: factory, arns: map[awsiam.IRole]string{}, roleIDs: map[string]string{},
		profiles: map[profileKey]awsiam.CfnInstanceProfile{},
		grants:   map[*stacks.Stack]*stackGrants{}, grantsOf: stacks.Needs{}, seenRoles: map[awsiam.IRole]bool{},
	}
}

// AddDefaultRole creates the default role, unless one is given, and its instance profile.
// A given role of an adopted installation is taken to have cluster access, unless grantAccess says otherwise.
func (n *Nodes) AddDefaultRole(given awsiam.IRole, grantAccess *bool, adopted bool) {
	if n.Role = given; given == nil {
		n.Role = n.NewRole(stacks.NodeRole)
	}
	// A profile that the controller made would need a route to IAM, and would block the role's deletion.
	n.Profile = awsiam.NewInstanceProfile(n.Scope, new("NodeProfile"), &awsiam.InstanceProfileProps{
		Role: n.Role, Path: n.roles.Path, InstanceProfileName: n.roles.Names[stacks.NodeProfile],
	})
	n.Pin(n.Profile, stacks.NodeProfile)
	n.profileName = *n.Profile.InstanceProfileName()

	a := n.accessFor(n.Role)
	a.isDefault = true
	a.Request(grantAccess, adopted && given != nil)
}

// UseDefaultRole takes the role and profile of another app's installation, which has given that role its access.
func (n *Nodes) UseDefaultRole(role awsiam.IRole, profile awsiam.IInstanceProfile) {
	n.Role, n.Profile, n.profileName = role, profile, *profile.InstanceProfileName()
	n.assumesEntries = n.Cluster.Authentication == ""
	a := n.accessFor(role)
	a.isDefault, a.isElsewhere, a.Refused = true, true, true
}

// defaultRole gives Windows a role of its own, because a role has one access entry and that has one system's type.
func (n *Nodes) defaultRole(windows bool) awsiam.IRole {
	if !windows {
		return n.Role
	}
	if n.windowsRole == nil {
		n.windowsRole = n.NewRole(stacks.WindowsNodeRole)
		a := n.accessFor(n.windowsRole)
		a.isDefault, a.windows = true, true
		// Where the user maps the roles, what they said of the Linux role holds for this one too.
		linux := n.accessFor(n.Role)
		isMapped := linux.Refused && !linux.isElsewhere && !n.Cluster.Owned && !n.Cluster.HasAccessEntries()
		a.Refused, a.Wanted = isMapped, !isMapped
	}
	return n.windowsRole
}

// NewRole creates a role with the policies that EKS nodes need.
func (n *Nodes) NewRole(name stacks.Name) awsiam.Role {
	scope := n.Scope
	if (n.Cluster.UsesAwsAuth() || opt.Value(n.Cluster.KeepAwsAuth)) && n.ClusterStack != n.Home {
		scope = n.Cluster.Scope() // aws-auth can name only roles of its own stack
	}
	managed := []roles.NodePolicy{roles.WorkerPolicy, roles.CNIPolicy, roles.RegistryPolicy}
	if n.WithoutCniPolicy {
		managed = slices.Delete(managed, 1, 2)
	}
	role, resource := n.roles.New(scope, name, &awsiam.RoleProps{
		AssumedBy:       roles.Service("ec2.amazonaws.com"),
		ManagedPolicies: roles.AWSManaged(roles.Names(managed)...),
	})
	inline, findings := []policy.Document{policy.SessionManager()}, []nag.Finding{nag.NodePolicies, nag.SessionManager}
	if n.needsIPv6Policy(name == stacks.WindowsNodeRole) {
		inline, findings = append(inline, policy.IPv6Nodes(roles.Account())), append(findings, nag.IPv6Wildcards)
	}
	roles.SetInlinePolicies(resource, inline...)
	nag.Suppress(resource, findings...)
	return role
}

// needsIPv6Policy is true also where the address family is unknown, since pods get no address without that policy.
func (n *Nodes) needsIPv6Policy(windows bool) bool {
	return n.Cluster.MayBeIPv6 && !n.WithoutCniPolicy && !windows
}

// nameOf is a role's part in the logical ids of its profile and access entry.
func (n *Nodes) nameOf(role awsiam.IRole) stacks.Name {
	if role == n.Role {
		return stacks.NodeRole // the usual case, without a round trip
	}
	id := n.idOf(n.arnOf(role))
	switch {
	case id == n.idOf(n.arnOf(n.Role)):
		return stacks.NodeRole
	case n.windowsRole != nil && id == n.idOf(n.arnOf(n.windowsRole)):
		return stacks.WindowsNodeRole
	}
	return stacks.UsersRole(id)
}

func (n *Nodes) arnOf(role awsiam.IRole) string {
	if n.arns[role] == "" {
		n.arns[role] = *role.RoleArn()
	}
	return n.arns[role]
}

func (n *Nodes) idOf(roleArn string) string {
	if n.roleIDs[roleArn] == "" {
		n.roleIDs[roleArn] = n.RoleID(roleArn)
	}
	return n.roleIDs[roleArn]
}
