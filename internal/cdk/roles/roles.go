// Package roles creates the library's IAM roles, and hands its policy documents to the CDK.
package roles

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/report"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
)

// Factory creates the roles of one installation.
type Factory struct {
	Layout *stacks.Layout
	// Boundary goes on every role. It may be nil.
	Boundary awsiam.IManagedPolicy
	Naming

	created []namedRole
	// policies has those of each stage that Read has looked through.
	policies map[awscdk.Stage][]attachment
}

// Naming is what the user chose for the IAM resources. Its zero value leaves all to CloudFormation.
type Naming struct {
	// Path goes on every role, instance profile and managed policy.
	Path  *string
	Names map[stacks.Name]*string
}

type namedRole struct {
	awsiam.Role
	name     stacks.Name
	resource awsiam.CfnRole
}

// New creates a role below the installation or, where the cluster's stack must refer to the role, below the cluster.
func (f *Factory) New(scope constructs.Construct, name stacks.Name, props *awsiam.RoleProps) (awsiam.Role, awsiam.CfnRole) {
	props.PermissionsBoundary, props.Path, props.RoleName = f.Boundary, f.Path, f.Names[name]
	id, _, _ := strings.Cut(string(name), "/")
	if scope != f.Layout.Scope {
		f.checkBoundaryReachesClusterStack(id)
		id = "Karpenter" + id
	}
	role := awsiam.NewRole(scope, &id, props)
	resource, created := cdkx.ResourceOf(role).(awsiam.CfnRole)
	if !created {
		report.Panic("%s: Role_CustomizeRoles keeps it from creating its %s. Pass your own roles as NodeRole, as ControllerRole and to "+
			"Windows classes. Do not set ControllerCapacity, and set TagSubnets to false if the subnets are imported", f.Layout.Path, id)
	}
	f.Layout.Pin(resource, name)
	f.created = append(f.created, namedRole{role, name, resource})
	return role, resource
}

// checkBoundaryReachesClusterStack panics, since the CDK would find the cycle before synthesis gets to our errors.
func (f *Factory) checkBoundaryReachesClusterStack(role string) {
	if f.Boundary == nil {
		return
	}
	if boundary := cdkx.Referenced(*f.Boundary.ManagedPolicyArn()); boundary != nil && !f.Layout.ClusterStackCanName(boundary) {
		report.Panic("%s: PermissionsBoundary: the %s must be in the cluster's stack, which cannot refer to %s without a cycle; "+
			"define the boundary in %s or an earlier stack, or import it by name", f.Layout.Path, role, cdkx.Path(boundary), f.Layout.ClusterStack.Path)
	}
}

// Created reports whether a role is one of the factory's own.
func (f *Factory) Created(role awsiam.IRole) bool {
	return slices.ContainsFunc(f.created, func(ours namedRole) bool { return ours.Role == role })
}

// Unnamed returns the resource of a role of the factory's own that CloudFormation names, and nil for any other role.
func (f *Factory) Unnamed(role awsiam.IRole) awsiam.CfnRole {
	for _, ours := range f.created {
		if ours.Role == role && f.Names[ours.name] == nil {
			return ours.resource
		}
	}
	return nil
}

// PinDefaultPolicies covers the policy that the CDK adds to one of our roles when a user grants it something.
func (f *Factory) PinDefaultPolicies() {
	for _, role := range f.created {
		if added := cdkx.Child(role.Role, cdkx.RoleDefaultPolicy); added != nil {
			f.Layout.Pin(added, stacks.DefaultPolicy(role.name))
		}
	}
}

// Service is the principal of an AWS service.
func Service(name string) awsiam.ServicePrincipal { return awsiam.NewServicePrincipal(&name, nil) }

// AWSManaged returns the managed policies of AWS that have those names.
func AWSManaged(names ...string) *[]awsiam.IManagedPolicy {
	policies := make([]awsiam.IManagedPolicy, len(names))
	for i, name := range names {
		policies[i] = awsiam.ManagedPolicy_FromAwsManagedPolicyName(&name)
	}
	return &policies
}
