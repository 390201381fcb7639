package roles

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Users are all the places where one node role is used, and what their GrantNodeAccess comes to.
type Users struct {
	Classes []*stacks.Object
	// Wanted is true if any of them asks for an access entry.
	Wanted bool
	// Refused is true if any of them sets GrantNodeAccess to false, which outweighs the rest.
	Refused bool
	// Adopted is true if any of them is adopted, so that the role may have an entry already.
	Adopted bool
	// HasNew is true if any of them is not adopted.
	HasNew bool
	// Explicit is true if any of them sets GrantNodeAccess.
	Explicit bool
	// Entry is the role's access entry, once AddEntry has made it.
	Entry awscdk.CfnResource
}

// Request records one GrantNodeAccess. An adopted class asks for no entry, but takes none away from another class.
func (r *Users) Request(grant *bool, adopted bool) {
	r.Refused = r.Refused || !opt.Or(grant, true)
	r.Wanted = r.Wanted || opt.Or(grant, !adopted)
	r.HasNew = r.HasNew || !adopted
	r.Adopted, r.Explicit = r.Adopted || adopted, r.Explicit || grant != nil
}

// AddEntry creates the role's one access entry in a stack. It returns the classes that can wait for the entry.
func (r *Users) AddEntry(layout *stacks.Layout, stack *stacks.Stack, role stacks.Name, props *awseks.CfnAccessEntryProps) (
	entry awscdk.CfnResource, waiting []*stacks.Object,
) {
	props.ClusterName = &layout.Cluster.Ref
	entry = layout.Pin(awseks.NewCfnAccessEntry(layout.SharedScope(stack), new("Access-"+string(role)), props), stacks.Access(role))
	r.Entry = entry
	for _, class := range r.Classes {
		class.Uses = append(class.Uses, entry)
		if layout.CanWaitForEntry(class, stack) {
			waiting = append(waiting, class)
		}
	}
	return entry, waiting
}

// CheckAgreement reports users that contradict each other, since the role can only have access for all or for none.
func (r *Users) CheckAgreement(at field.Path) (problems field.Problems) {
	if r.Refused && r.Wanted {
		problems.Errorf(rule.NodeAccess, at, "GrantNodeAccess is false in one place where this role is used and not in another, and "+
			"all its nodes share its cluster access; leave GrantNodeAccess unset everywhere, or set it to false everywhere")
	}
	return problems
}

// CheckListedName reports a class whose spec.role is not the name of the role that gets the access. The role may be nil.
func CheckListedName(written string, role awsiam.IRole) (problems field.Problems) {
	if role == nil || written == "" || token.InString(written) {
		return nil
	}
	name := *role.RoleArn()
	if defined, ok := cdkx.ResourceOf(role).(awsiam.CfnRole); ok {
		name = givenName(defined, defined.RoleName())
	}
	lastPart := func(text string) string { return text[strings.LastIndex(text, "/")+1:] }
	if name = lastPart(name); !token.InString(name) && !strings.EqualFold(name, lastPart(written)) {
		problems.Errorf(rule.NodeAccess, "spec.role", "the class keeps the role %q, but NodeRoles lists %s for it, which has another name. "+
			"The access goes to the wrong role; give that role this name, or write a placeholder and fill it with the role's RoleName() in Values",
			written, cdkx.Path(role))
	}
	return problems
}

// givenName returns the name that a role or profile has in its props, and "" if CloudFormation generates one.
func givenName(resource awscdk.CfnResource, prop *string) string {
	name := opt.Value(prop)
	isGenerated := false // the CDK then passes a token that resolves to nothing
	_ = cdkx.Attempt(func() { isGenerated = token.InString(name) && resource.Stack().Resolve(name) == nil })
	if isGenerated {
		return ""
	}
	return name
}
