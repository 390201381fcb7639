package cdkkarpenter

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// nodeAccess lets one role's nodes join the cluster. It is granted at synthesis, and once: a role can have a single
// access entry, and a node group that is added later makes its own.
type nodeAccess struct {
	role      awsiam.IRole
	key       string
	isDefault bool // one of the installation's own node roles
	windows   bool
	classes   []*object

	wanted, refused, adopted bool
}

func (k *karpenter) accessFor(role awsiam.IRole) *nodeAccess {
	key := k.roleKey(role)
	if i := slices.IndexFunc(k.nodeAccess, func(a *nodeAccess) bool { return a.key == key }); i >= 0 {
		return k.nodeAccess[i]
	}
	k.nodeAccess = append(k.nodeAccess, &nodeAccess{role: role, key: key})
	return k.nodeAccess[len(k.nodeAccess)-1]
}

// request records one user's GrantNodeAccess. A "no" outweighs the rest: it says that the role has access already.
func (a *nodeAccess) request(grant *bool, adopted bool) {
	a.refused = a.refused || !valueOr(grant, true)
	a.adopted = a.adopted || (adopted && grant == nil)
	a.wanted = a.wanted || valueOf(grant)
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

func (a *nodeAccess) isAmong(arns []string) bool {
	arn, name := *a.role.RoleArn(), *a.role.RoleName()
	return slices.ContainsFunc(arns, func(other string) bool {
		return other == arn || (!token.InString(name) && strings.HasSuffix(other, "/"+name))
	})
}

func (k *karpenter) grantNodeAccess(admitted []string) {
	for _, a := range k.nodeAccess {
		switch {
		case a.refused || a.isAmong(admitted):
		case k.cluster.usesAwsAuth():
			// Also for an adopted role: the app writes the whole ConfigMap, so a mapping that it leaves out is lost.
			k.mapRole(a)
		case a.adopted && !a.wanted:
		case k.cluster.authentication == awseks.AuthenticationMode_CONFIG_MAP:
			k.problems.Warnf(ruleNodeAccess, "AuthenticationMode", "an imported cluster's aws-auth is not ours to write; map %s there "+
				"with username %s and groups %s, then set GrantNodeAccess to false",
				*a.role.Node().Path(), nodeUsername, strings.Join(nodeGroups(a.windows), ", "))
		default:
			k.addAccessEntry(a)
		}
	}
}

func (k *karpenter) addAccessEntry(a *nodeAccess) {
	var scope constructs.Construct = k
	id := "Access-" + a.key
	if !a.isDefault {
		// Other stacks already depend on ours, so an entry there suits every class.
		owner := a.classes[max(0, slices.IndexFunc(a.classes, func(class *object) bool { return class.stack == k.home }))]
		scope, id = owner.self, "Access"
	}
	entryType := "EC2_LINUX"
	if a.windows {
		entryType = "EC2_WINDOWS"
	}
	entry := awseks.NewCfnAccessEntry(scope, &id, &awseks.CfnAccessEntryProps{
		ClusterName: &k.cluster.ref, PrincipalArn: a.role.RoleArn(), Type: &entryType,
	})
	k.pin(entry, "Access/"+a.key)
	if a.isDefault {
		k.require(entry)
		return
	}
	for _, class := range a.classes {
		class.dependOn(entry)
		class.lifecycle.apply(entry) // the nodes of a class that stays must stay in the cluster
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
	role, clusterStack := a.role, k.stackOf(k.cluster.Cluster)
	definition, defined := resourceOf(role).(awsiam.CfnRole)
	roleStack := k.stackOf(role)
	if defined && roleStack.top != clusterStack.top && (roleStack.top == k.home.top || roleStack.objects > 0) {
		k.problems.Errorf(ruleNodeAccess, field.Path(*role.Node().Path()), "the cluster admits nodes only by aws-auth, which cannot "+
			"name a role from a stack that depends on it; define the role in %s, or give the cluster the AuthenticationMode API_AND_CONFIG_MAP",
			clusterStack.path)
		return
	}
	// aws-auth takes only roles of its own stack, and does not match an ARN that has a path.
	if !defined || roleStack != clusterStack || valueOr(definition.Path(), "/") != "/" {
		role = awsiam.Role_FromRoleName(k.cluster.scope(), new("Karpenter-"+a.key), role.RoleName(), nil)
	}
	k.cluster.awsAuth().AddRoleMapping(role, &awseks.AwsAuthMapping{Username: new(nodeUsername), Groups: jsii.Strings(nodeGroups(a.windows)...)})
	k.require(k.cluster.awsAuth())
}
