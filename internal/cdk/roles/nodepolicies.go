package roles

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// NodePolicy is a policy that nodes need.
type NodePolicy struct {
	name string
	// family starts the names of the AWS managed policies that do as well. It is "" for the one that AWS does not manage.
	family string
	// action marks a policy of the user's own as one that stands in for it.
	action string
}

// The policies of Karpenter's nodes, of Auto Mode's, and of both.
var (
	WorkerPolicy        = NodePolicy{"AmazonEKSWorkerNodePolicy", "AmazonEKSWorkerNodePolicy", "ec2:DescribeInstances"}
	CNIPolicy           = NodePolicy{"AmazonEKS_CNI_Policy", "AmazonEKS_CNI_Policy", "ec2:AssignPrivateIpAddresses"}
	IPv6Policy          = NodePolicy{"the VPC CNI's IPv6 policy", "", "ec2:AssignIpv6Addresses"}
	MinimalWorkerPolicy = NodePolicy{"AmazonEKSWorkerNodeMinimalPolicy", "AmazonEKSWorkerNode", "eks-auth:AssumeRoleForPodIdentity"}
	RegistryPolicy      = NodePolicy{"AmazonEC2ContainerRegistryPullOnly", "AmazonEC2ContainerRegistry", "ecr:BatchGetImage"}
)

// Names lists the policies by name.
func Names(policies []NodePolicy) (names []string) {
	for _, p := range policies {
		names = append(names, p.name)
	}
	return names
}

// EquipNodeRole gives a node role of the user's own the policies that it lacks, if the app defines the role and its
// users are not all adopted. It reports the role at the path.
func (f *Factory) EquipNodeRole(at field.Path, role awsiam.IRole, users Users, needed ...NodePolicy) (problems field.Problems) {
	if f.Created(role) {
		return nil
	}
	definition := f.Read(role)
	if definition == nil {
		return nil
	}
	problems = definition.checkNodeTrust(at)
	missing := slices.DeleteFunc(slices.Clone(needed), definition.has)
	if len(missing) == 0 || !users.HasNew {
		return problems
	}
	names := strings.Join(Names(missing), " and ")
	_, isMutable := role.(awsiam.Role)
	if _, isComplete := definition.documents(); !isComplete || !isMutable {
		problems.Warnf(rule.RolePolicies, at, "its nodes need %s. This library adds none, because it cannot change the role or "+
			"cannot read a policy of it; attach what is missing, unless a policy of your own does the same", names)
		return problems
	}
	for _, p := range missing {
		p.attach(role)
	}
	problems.Notef(rule.RolePolicies, at, "the role gets %s, without which its nodes would not work", names)
	return problems
}

func (p NodePolicy) attach(role awsiam.IRole) {
	if p != IPv6Policy {
		role.AddManagedPolicy(awsiam.ManagedPolicy_FromAwsManagedPolicyName(&p.name))
		return
	}
	for _, statement := range policy.IPv6Nodes(Account()).Statements {
		role.AddToPrincipalPolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
			Actions: jsii.Strings(statement.Action...), Resources: jsii.Strings(statement.Resource...),
		}))
	}
}

// Named returns the role that a manifest names by its name, its path and name, or its ARN. It is nil if that is no name.
func Named(scope constructs.Construct, name string) (role awsiam.IRole) {
	if !isOneValue(name) {
		return nil // the class's own checks report it
	}
	arn := name
	if defined, ok := cdkx.Referenced(name).(awsiam.CfnRole); ok {
		if own, ok := cdkx.Node(defined).Scope().(awsiam.Role); ok {
			return own
		}
		arn = *defined.AttrArn()
	} else if !strings.HasPrefix(name, "arn:") {
		arn = Account().ARN("iam", "role/"+strings.TrimPrefix(name, "/"))
	}
	_ = cdkx.Attempt(func() { role = awsiam.Role_FromRoleArn(scope, new("Role"), &arn, nil) })
	return role
}
