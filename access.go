package cdkkarpenter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// nodeAccess lets one role's nodes join the cluster. It is granted at synthesis, and once: a role can have a single
// access entry, and a node group that is added later makes its own.
type nodeAccess struct {
	role        awsiam.IRole
	roleID, key string
	isDefault   bool // one of the installation's own node roles
	windows     bool
	classes     []*object

	// wanted says that some user needs access made, and refused that one knows it to exist.
	wanted, refused bool
	// assumed says that an adopted user takes it to exist, and stated that some user set GrantNodeAccess.
	assumed, stated bool
}

func (k *karpenter) accessFor(role awsiam.IRole) *nodeAccess {
	key := k.roleKey(role)
	if i := slices.IndexFunc(k.nodeAccess, func(a *nodeAccess) bool { return a.key == key }); i >= 0 {
		return k.nodeAccess[i]
	}
	k.nodeAccess = append(k.nodeAccess, &nodeAccess{role: role, roleID: k.roleID(*role.RoleArn()), key: key})
	return k.nodeAccess[len(k.nodeAccess)-1]
}

// request records one user's GrantNodeAccess. A "no" outweighs the rest. An adopted user only assumes that there is
// access, which must not take away the entry that we keep for another.
func (a *nodeAccess) request(grant *bool, adopted bool) {
	a.refused = a.refused || !valueOr(grant, true)
	a.wanted = a.wanted || valueOr(grant, !adopted)
	a.assumed, a.stated = a.assumed || adopted, a.stated || grant != nil
}

// use adds a class to the role's users.
func (a *nodeAccess) use(class *object, windows bool) {
	if !a.isDefault && len(a.classes) == 0 {
		a.windows = windows
	}
	if a.windows != windows {
		class.problems.Errorf(ruleNodeAccess, "spec.role", "%s would serve both Linux and Windows nodes, but its cluster access "+
			"can be for only one; give Windows classes a role of their own, or none", *a.role.Node().Path())
	}
	a.classes = append(a.classes, class)
}

// accessOf returns nil for a role that none of our nodes have.
func (k *karpenter) accessOf(roleArn string) *nodeAccess {
	if i := slices.IndexFunc(k.nodeAccess, func(a *nodeAccess) bool { return roleArn != "" && a.roleID == k.roleID(roleArn) }); i >= 0 {
		return k.nodeAccess[i]
	}
	return nil
}

func (k *karpenter) grantNodeAccess(admitted []admission) {
	for _, a := range k.nodeAccess {
		existing := slices.IndexFunc(admitted, func(other admission) bool { return k.accessOf(other.roleArn) == a })
		switch {
		case a.refused:
		case existing >= 0:
			k.checkAdmission(a, admitted[existing])
		case k.cluster.usesAwsAuth():
			// Also for an adopted role: the app writes the whole ConfigMap, so a mapping that it leaves out is lost.
			k.mapRole(a)
		case !a.wanted:
			if k.cluster.writesAwsAuth() && k.clusterStackCanName(a.role) {
				k.mapRole(a) // a mapping may be all that the adopted role has
			}
		case k.cluster.authentication == awseks.AuthenticationMode_CONFIG_MAP:
			k.problems.Warnf(ruleNodeAccess, "AuthenticationMode", "an imported cluster's aws-auth is not ours to write; map %s there "+
				"with username %s and groups %s, then set GrantNodeAccess to false",
				*a.role.Node().Path(), nodeUsername, strings.Join(nodeGroups(a.windows), ", "))
		default:
			if a.assumed && !a.stated {
				k.problems.Warnf(ruleNodeAccess, field.Path(*a.role.Node().Path()), "adopted nodes have this role, so it may have an access "+
					"entry already, and a second would fail the deploy; set GrantNodeAccess where the role is used, to say whether to make one")
			}
			k.addAccessEntry(a)
		}
	}
}

func entryType(windows bool) string {
	if windows {
		return "EC2_WINDOWS"
	}
	return "EC2_LINUX"
}

// checkAdmission lets Linux nodes have Windows's type, which adds to their own, as a Windows node group's role must.
func (k *karpenter) checkAdmission(a *nodeAccess, existing admission) {
	if existing.byNodegroup && a.wanted && k.cluster.authentication != awseks.AuthenticationMode_CONFIG_MAP {
		k.problems.Notef(ruleNodeAccess, field.Path(*a.role.Node().Path()), "a node group has this role, so the stack makes no access entry for it. "+
			"If an earlier deploy made one, this one deletes it and cuts off the role's nodes; give a new group a role of its own")
	}
	if got, want := existing.entryType, entryType(a.windows); got != want && got != entryType(true) && !token.InString(got) {
		k.problems.Errorf(ruleNodeAccess, field.Path(*a.role.Node().Path()), "the app gives this role access of type %s, a role can "+
			"have only one, and its nodes cannot join without %s; remove that access, or give the nodes another role", got, want)
	}
}

// entryStack chooses among the stacks of a role's classes, whatever their order. An adopted class comes last, so that
// adopting one moves no entry. Every class can depend on the role's own stack, and on ours.
func (k *karpenter) entryStack(a *nodeAccess) *stackState {
	if a.isDefault {
		return k.home
	}
	roleStack := k.stackOf(a.role)
	rank := func(class *object) (n int) {
		if class.lifecycle.adopt {
			n += 4
		}
		if class.stack != k.home {
			n += 2
		}
		if class.stack != roleStack {
			n++
		}
		return n
	}
	return slices.MinFunc(a.classes, func(x, y *object) int {
		return cmp.Or(rank(x)-rank(y), strings.Compare(x.stack.path, y.stack.path))
	}).stack
}

func (k *karpenter) addAccessEntry(a *nodeAccess) {
	stack := k.entryStack(a)
	entry := awseks.NewCfnAccessEntry(k.sharedScope(stack), new("Access-"+a.key), &awseks.CfnAccessEntryProps{
		ClusterName: &k.cluster.ref, PrincipalArn: a.role.RoleArn(), Type: new(entryType(a.windows)),
	})
	k.pin(entry, "Access/"+a.key)
	if a.isDefault {
		k.require(entry)
		return
	}
	for _, class := range a.classes {
		// An adopted class may be in a stack that the entry's depends on.
		if !class.lifecycle.adopt || stack == class.stack || stack == k.home {
			class.dependOn(entry)
		}
		k.keepFor(class, entry)
	}
}

const nodeUsername = "system:node:{{EC2PrivateDNSName}}"

func nodeGroups(windows bool) []string {
	groups := []string{"system:bootstrappers", "system:nodes"}
	if windows {
		return append(groups, "eks:kube-proxy-windows")
	}
	return groups
}

func (k *karpenter) mapRole(a *nodeAccess) {
	role := a.role
	if !k.clusterStackCanName(role) {
		k.problems.Errorf(ruleNodeAccess, field.Path(*role.Node().Path()), "the cluster admits nodes only by aws-auth, which cannot "+
			"name a role from a stack that depends on it; define the role in %s, or give the cluster the AuthenticationMode API_AND_CONFIG_MAP",
			k.clusterStack.path)
		return
	}
	// aws-auth takes only roles of its own stack, and does not match an ARN that has a path.
	definition, defined := resourceOf(role).(awsiam.CfnRole)
	if !defined || k.stackOf(role) != k.clusterStack || valueOr(definition.Path(), "/") != "/" {
		role = awsiam.Role_FromRoleName(k.cluster.scope(), new("Karpenter-"+a.key), role.RoleName(), nil)
	}
	k.cluster.awsAuth().AddRoleMapping(role, &awseks.AwsAuthMapping{Username: new(nodeUsername), Groups: jsii.Strings(nodeGroups(a.windows)...)})
	k.require(k.cluster.awsAuth())
}
