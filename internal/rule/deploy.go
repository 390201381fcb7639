package rule

import (
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

// The rules about deploy-time values, and about what the rest of the app gives an installation.
var (
	DeployTimeValue  = register("deploy-time-value", GroupInstallation, "A token that cannot reach the cluster whole, text that the CDK takes for a token, or a `Lazy` value that breaks another rule", field.Error, field.Warning)
	DynamicReference = warn("dynamic-reference", GroupInstallation, "Literal text has `{{resolve:`, which CloudFormation replaces")
	Environment      = register("environment", GroupInstallation, "A stack, role, queue, key, subnet, security group or kubectl provider is in another account or region than the installation", field.Error, field.Warning)
	RolePolicies     = warn("role-policies", GroupInstallation, "A role that the app defines for nodes or the controller lacks the trust or the policies that they need, or serves both")
	NodeNetwork      = warn("node-network", GroupInstallation, "Nodes in a public subnet get no public address, a subnet or a security group is not in the cluster's VPC, or the nodes' security groups do not have the cluster's tag exactly once")
	Windows          = warn("windows", GroupInstallation, "A [Windows](windows.md) class is on a cluster that is not set up for it, or has IPv6")
)

// SoftenNewErrors takes the problems of values that only became known during synthesis. An error that the values as
// written do not have becomes a warning, since such a stack deploys, unless the API server would refuse the value.
func SoftenNewErrors(found, asWritten field.Problems) (problems field.Problems) {
	for _, p := range found {
		isOld := slices.ContainsFunc(asWritten, func(old field.Problem) bool { return old.Severity == field.Error && old.Path == p.Path })
		if info, _ := Lookup(p.Rule); p.Severity == field.Error && !isOld && info.Group != GroupSchema {
			p.Severity, p.Rule = field.Warning, DeployTimeValue
		}
		problems = append(problems, p)
	}
	return problems
}
