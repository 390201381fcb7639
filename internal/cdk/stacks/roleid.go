package stacks

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// RoleID tells roles apart by what they are, not by the construct through which they came: by name where that is
// known, else by the resource that defines them, else by the expression that yields their ARN.
// It is part of logical ids, so its result may never change.
func (l *Layout) RoleID(arn string) string {
	name := arn[strings.LastIndex(arn, "/")+1:]
	role, defined := cdkx.Referenced(name).(awsiam.CfnRole)
	switch {
	case defined:
		if name = opt.Value(role.RoleName()); name != "" && !token.InString(name) {
			return name
		}
		stack := l.StackOf(role)
		return stack.DeployedName + "/" + cfn.Fingerprint(stack.Resolve(role.LogicalId()))
	case token.InString(name):
		return cfn.Fingerprint(l.Home.Resolve(name))
	}
	return name
}
