package automode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Auto Mode's nodes join with an access entry of this type that has this policy.
const (
	entryType  = "EC2"
	nodePolicy = "AmazonEKSAutoNodePolicy"
	wantEntry  = "an access entry of type " + entryType + " with " + nodePolicy
)

// nodeRole is one role, and all the classes that use it, by whichever construct or name.
type nodeRole struct {
	id string
	// arn is "" for a role of which only the name is known.
	arn string
	// definition is nil for a role that the app does not define.
	definition awscdk.CfnResource
	classes    []class
}

// admit gives each role its one access entry, unless EKS or the app has given it one.
func (c *Controller) admit(existing []cluster.RoleAccess) (problems field.Problems) {
	layout := c.Roles.Layout
	byRole, builtIn := map[string]cluster.RoleAccess{}, ""
	for _, access := range existing {
		byRole[layout.RoleID(access.RoleArn)] = access
	}
	if c.builtInRoleArn != "" {
		builtIn = layout.RoleID(c.builtInRoleArn)
		if second, ok := byRole[builtIn]; ok {
			problems.Errorf(rule.NodeAccess, "Cluster", "EKS makes the access entry of the built-in pools' role itself, so a second one from %s "+
				"would fail the deploy; remove that, or give it another role", describe(second))
		}
	}
	for _, role := range c.nodeRoles() {
		role.comesBefore(role.definition) // EKS keeps the role in an instance profile until the class is gone
		switch access, hasAccess := byRole[role.id]; {
		case role.id == builtIn:
		case hasAccess:
			role.useExisting(access)
		case !role.wantsEntry():
		case role.arn == "":
			role.classes[0].Problems.Warnf(rule.NodeAccess, "spec.role", "the nodes of %q cannot join without %s, and the library cannot "+
				"create one from a name alone; unless the role has that entry, list it in YamlOptions.NodeRoles", role.classes[0].text("role")+role.classes[0].text("instanceProfile"), wantEntry)
		default:
			role.comesBefore(c.addEntry(role))
		}
	}
	return problems
}

func (c *Controller) nodeRoles() (all []*nodeRole) {
	byID := map[string]*nodeRole{}
	for _, class := range c.classes {
		found := &nodeRole{}
		name := class.text("role")
		switch defined, isDefined := cdkx.Referenced(name).(awsiam.CfnRole); {
		case class.Role != nil && name+class.text("instanceProfile") == class.named:
			found.arn, found.definition = *class.Role.RoleArn(), cdkx.ResourceOf(class.Role)
		case isDefined:
			found.arn, found.definition = *defined.AttrArn(), defined
		}
		found.id = "profile/" + class.text("instanceProfile")
		if known := cmp.Or(found.arn, name); known != "" {
			found.id = c.Roles.Layout.RoleID(known)
		}
		role := byID[found.id]
		if role == nil {
			role, byID[found.id], all = found, found, append(all, found)
		}
		role.arn, role.definition = cmp.Or(role.arn, found.arn), cmp.Or(role.definition, found.definition)
		role.classes = append(role.classes, class)
	}
	return all
}

func (r *nodeRole) comesBefore(needed awscdk.CfnResource) {
	for _, class := range r.classes {
		waitFor(class.Object, needed)
	}
}

// wantsEntry lets one GrantNodeAccess of false outweigh the rest. The role of an adopted class is taken to have its entry.
func (r *nodeRole) wantsEntry() bool {
	return slices.ContainsFunc(r.classes, func(c class) bool { return opt.Or(c.GrantAccess, !c.Lifecycle.Adopt) }) &&
		!slices.ContainsFunc(r.classes, func(c class) bool { return !opt.Or(c.GrantAccess, true) })
}

func (r *nodeRole) useExisting(access cluster.RoleAccess) {
	problems := &r.classes[0].Problems
	entry, isEntry := access.Entry.(interface{ AccessPolicies() any })
	switch {
	case !isEntry || access.EntryType != entryType && !token.InString(access.EntryType):
		problems.Errorf(rule.NodeAccess, "spec.role", "%s gives this role access of type %s, and a role can have only one entry. Auto "+
			"Mode's nodes cannot join without %s; remove that access, or give the class another role", describe(access), access.EntryType, wantEntry)
	case entry.AccessPolicies() == nil || !strings.Contains(fmt.Sprint(access.Entry.Stack().Resolve(entry.AccessPolicies())), nodePolicy):
		problems.Errorf(rule.NodeAccess, "spec.role", "%s is this role's access entry, and lacks %s, without which its nodes cannot work; "+
			"add the policy, or remove the entry and let this construct make it", describe(access), nodePolicy)
	default:
		r.comesBefore(access.Entry)
	}
}

func describe(access cluster.RoleAccess) string {
	if access.Entry == nil {
		return "a node group"
	}
	return *cdkx.Node(access.Entry).Path()
}

func (c *Controller) addEntry(role *nodeRole) awscdk.CfnResource {
	layout := c.Roles.Layout
	mayHaveOne := role.definition == nil && !layout.Cluster.Owned || slices.ContainsFunc(role.classes, func(c class) bool { return c.Lifecycle.Adopt })
	if mayHaveOne && !slices.ContainsFunc(role.classes, func(c class) bool { return c.GrantAccess != nil }) {
		role.classes[0].Problems.Warnf(rule.NodeAccess, "spec.role", "this role may have an access entry already, as the role of the "+
			"built-in pools has, and a second would fail the deploy; set GrantNodeAccess to false if it has one, and otherwise to true")
	}
	name, stack := stacks.AutoModeNodeRole, layout.Home
	if role.id != c.ownRoleID {
		name, stack = stacks.UsersRole(role.id), c.entryStack(role)
	}
	entry := awseks.NewCfnAccessEntry(layout.SharedScope(stack), new("Access-"+string(name)), &awseks.CfnAccessEntryProps{
		ClusterName: &layout.Cluster.Ref, PrincipalArn: &role.arn, Type: new(entryType),
		AccessPolicies: []any{&awseks.CfnAccessEntry_AccessPolicyProperty{
			PolicyArn:   new("arn:" + roles.Account().Partition + ":eks::aws:cluster-access-policy/" + nodePolicy),
			AccessScope: &awseks.CfnAccessEntry_AccessScopeProperty{Type: new("cluster")},
		}},
	})
	for _, class := range role.classes {
		if lifecycle := class.FinalLifecycle(); lifecycle.Retains() {
			lifecycle.Apply(entry)
		}
	}
	return layout.Pin(entry, stacks.Access(name))
}

// entryStack chooses among the stacks of a role's classes, whatever their order. The others can depend on the role's
// own stack, and on ours.
func (c *Controller) entryStack(role *nodeRole) *stacks.Stack {
	layout := c.Roles.Layout
	candidates := make([]*stacks.Stack, len(role.classes))
	for i, class := range role.classes {
		candidates[i] = class.Stack
	}
	switch {
	case slices.Contains(candidates, layout.Home):
		return layout.Home
	case role.definition != nil && slices.Contains(candidates, layout.StackOf(role.definition)):
		return layout.StackOf(role.definition)
	}
	return slices.MinFunc(candidates, func(a, b *stacks.Stack) int { return strings.Compare(a.Path, b.Path) })
}
