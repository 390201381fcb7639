package reference

import (
	"regexp"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// An export is one value that the installing app publishes. Other apps import it by name, so no name may ever change.
//
// CloudFormation refuses to change or delete an export that a stack imports. That keeps the installation from being
// deleted under other apps' pools, and is why nothing that changes in an upgrade, such as the version, is among them.
type export string

const (
	clusterName    export = "ClusterName"
	kubectlHandler export = "KubectlServiceToken"
	kubectlRole    export = "KubectlRoleArn"
	controllerRole export = "ControllerRole"
	nodeRole       export = "NodeRole"
	nodeProfile    export = "InstanceProfileName"
	firstGroup     export = "SecurityGroupId" // Deployed stacks import it, and an export that is in use cannot be deleted.
	securityGroups export = "SecurityGroupIds"
	subnetTagKey   export = "SubnetTagKey"
	subnetTagValue export = "SubnetTagValue"
)

// betweenGroups joins the ids in the export securityGroups. Another app cannot know their number, so it puts that text
// where one id goes, and the JSON text of its manifest then has a term for each.
const betweenGroups = `"},{"id":"`

// A role is published in two parts, because CloudFormation cannot take the name out of an ARN that may have a path.
const (
	roleName   export = "Name"
	rolePrefix export = "Prefix"
)

func (e export) nameIn(publication string) string { return publication + ":" + string(e) }

var publicationName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9:-]{0,199}$`)

// CheckName refuses a name that cannot start the name of an export.
func CheckName(at field.Path, name string) (problems field.Problems) {
	if !publicationName.MatchString(name) {
		problems.Invalid(rule.Props, at, strconv.Quote(name), `a literal name of at most 200 letters, digits, "-" and ":"`)
	}
	return problems
}
