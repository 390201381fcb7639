package cdkkarpenter

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

func (in *installation) ControllerRole() awsiam.IRole             { return in.controller.Role() }
func (in *installation) NodeRole() awsiam.IRole                   { return in.nodes.Role }
func (in *installation) InstanceProfile() awsiam.IInstanceProfile { return in.nodes.Profile }

var (
	iamName = regexp.MustCompile(`^[\w+=,.@-]+$`)
	iamPath = regexp.MustCompile(`^/([\w+=,.@-]+/)*$`) // what IAM takes for a managed policy, which is less than for a role
)

// readIamNames checks the names and the path of the roles and the profile that an installation creates.
func readIamNames(props *KarpenterProps, problems *field.Problems) roles.Naming {
	name := func(at field.Path, given *string, limit int) *string {
		if given != nil && !token.InString(*given) && (!iamName.MatchString(*given) || len(*given) > limit) {
			problems.Invalid(rule.Props, at, strconv.Quote(*given), fmt.Sprintf(`1 to %d letters, digits and "+=,.@_-"`, limit))
		}
		return opt.Copy(given)
	}
	if props.ControllerRoleName != nil && props.ControllerRole != nil {
		problems.Errorf(rule.Props, "ControllerRoleName", "it names a new role, and ControllerRole is an existing one; keep one")
	}
	if props.NodeRoleName != nil && props.NodeRole != nil {
		problems.Errorf(rule.Props, "NodeRoleName", "it names a new role, and NodeRole is an existing one; keep one")
	}
	if props.NodeRoleName != nil && strings.EqualFold(*props.NodeRoleName, opt.Value(props.ControllerRoleName)) {
		problems.Invalid(rule.Props, "NodeRoleName", strconv.Quote(*props.NodeRoleName), "another name than ControllerRoleName")
	}
	if path := opt.Or(props.IamPath, "/"); !token.InString(path) && (!iamPath.MatchString(path) || len(path) > 512) {
		problems.Invalid(rule.Props, "IamPath", strconv.Quote(path), `at most 512 letters, digits and "+=,.@_-/" that start and end with "/", such as "/karpenter/"`)
	}
	return roles.Naming{Path: opt.Copy(props.IamPath), Names: map[stacks.Name]*string{
		stacks.ControllerRole: name("ControllerRoleName", props.ControllerRoleName, 64),
		stacks.NodeRole:       name("NodeRoleName", props.NodeRoleName, 64),
		stacks.NodeProfile:    name("InstanceProfileName", props.InstanceProfileName, 128),
	}}
}
