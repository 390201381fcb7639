package nodes

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Check reports the user's roles with which no node can work, and grants that are too large for IAM.
func (n *Nodes) Check(controllerRole awsiam.IRole) (problems field.Problems) {
	for _, a := range n.access {
		if !n.roles.Created(a.role) || a.role == controllerRole {
			problems = append(problems, n.checkRole(a, controllerRole)...)
		}
	}
	var documents []policy.Document
	for _, g := range n.grants {
		documents = append(documents, g.document())
	}
	if size, exceeds := roles.ExceedsInlineLimit(documents); exceeds {
		problems.Errorf(rule.Props, "", "the grants for the classes' roles, keys and parameters take about %d characters, over the "+
			"%d that IAM allows for a role's inline policies; let classes share them, and keep those classes in one stack", size, policy.MaxInlineSize)
	}
	return problems
}

func (n *Nodes) checkRole(a *access, controllerRole awsiam.IRole) (problems field.Problems) {
	if n.isRoleOf(a, *controllerRole.RoleArn()) {
		problems.Warnf(rule.RolePolicies, a.path(), "this is the controller's role. Instances either cannot assume it, or get all "+
			"the controller's permissions; give the nodes a role of their own")
		return problems
	}
	definition := n.roles.Read(a.role)
	if definition == nil {
		return nil
	}
	problems = definition.CheckNodeTrust(a.path())
	if missing := definition.Lacks(roles.WorkerPolicy, roles.RegistryPolicy); missing != "" {
		problems.Warnf(rule.RolePolicies, a.path(), "this library adds no policy to a node role of your own, and without %s its nodes "+
			"never become ready; attach what is missing, and AmazonEKS_CNI_Policy unless the aws-node pods have a role", missing)
	}
	return problems
}
