package policy

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

func fullest() Options {
	return Options{Version: release.Version{Minor: release.Lines[len(release.Lines)-1].Minor}, Queue: true, ZonalShift: true}
}

func controllerText(o Options) string {
	documents := Controller(o)
	return documents[0].JSON() + documents[1].JSON()
}

func controllerStatement(t *testing.T, sid string) Statement {
	documents := Controller(fullest())
	all := slices.Concat(documents[0].Statements, documents[1].Statements)
	all = slices.DeleteFunc(all, func(s Statement) bool { return s.Sid != sid })
	require.Len(t, all, 1, sid)
	return all[0]
}

func TestControllerFitsTwoManagedPolicies(t *testing.T) {
	const limit, roomToGrow = 6144, 500
	const account, region, partition = "111122223333", "us-isof-south-1", "aws-us-gov"
	longest := strings.NewReplacer(
		"${AWS::Partition}", partition, "${AWS::Region}", region, "${AWS::AccountId}", account,
		"${ClusterName}", strings.Repeat("c", 100),
		"${NodeRoleArn}", "arn:"+partition+":iam::"+account+":role"+strings.Repeat("p", 512)+strings.Repeat("r", 64),
		"${QueueArn}", "arn:"+partition+":sqs:"+region+":"+account+":"+strings.Repeat("q", 80),
	)
	for _, o := range []Options{{Version: release.Version{Minor: 9}}, fullest()} {
		var names []string
		for _, document := range Controller(o) {
			names = append(names, document.Name)
			text := longest.Replace(document.JSON())
			t.Logf("1.%d %s: %d characters", o.Version.Minor, document.Name, len(text))
			assert.NotContains(t, text, "${")
			assert.Less(t, len(text), limit-roomToGrow)
		}
		assert.Equal(t, []string{"Launch", "Support"}, names)
	}
}

func TestControllerFollowsTheVersion(t *testing.T) {
	for text, since := range map[string]int{
		`"ec2:DescribePlacementGroups"`: 11, `:*:placement-group/*"`: 11, `"ec2:DescribeInstanceStatus"`: 12, `"ec2:RebootInstances"`: 15,
	} {
		assert.Equal(t, 1, strings.Count(controllerText(Options{Version: release.Version{Minor: since}}), text), text)
		assert.NotContains(t, controllerText(Options{Version: release.Version{Minor: since - 1}}), text)
	}
}

func TestEveryPermissionOfTheTableFindsItsStatement(t *testing.T) {
	for _, line := range release.Lines {
		for _, p := range line.Permissions {
			s := controllerStatement(t, p.Sid)
			assert.True(t, slices.Contains(s.Action, p.Action) || slices.Contains(s.Resource, ec2Resources(p.EC2Resource)[0]), p)
		}
	}
}

func TestControllerHasOptionalStatementsOnlyOnRequest(t *testing.T) {
	assert.NotRegexp(t, `sqs:|QueueArn|zonal`, controllerText(Options{Version: fullest().Version}))
	assert.Contains(t, controllerText(Options{Queue: true}), `"Resource":["${QueueArn}"]`)
	assert.Contains(t, controllerText(Options{ZonalShift: true}), "arc-zonal-shift:GetManagedResource")
}

func TestControllerMayCreateOnlySpotsRole(t *testing.T) {
	spot := Document{Statements: []Statement{controllerStatement(t, "AllowSpotServiceLinkedRoleCreation")}}
	assert.JSONEq(t, `{"Version": "2012-10-17", "Statement": [{
		"Sid": "AllowSpotServiceLinkedRoleCreation", "Effect": "Allow", "Action": ["iam:CreateServiceLinkedRole"],
		"Resource": ["arn:${AWS::Partition}:iam::${AWS::AccountId}:role/aws-service-role/spot.amazonaws.com/*"],
		"Condition": {"StringEquals": {"iam:AWSServiceName": ["spot.amazonaws.com"]}}
	}]}`, spot.JSON())
}

func TestDocumentLeavesOutWhatIsEmpty(t *testing.T) {
	document := Document{Statements: []Statement{{Effect: "Allow", Action: []string{"a"}, Resource: []string{"*"}}}}
	assert.Equal(t, `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["a"],"Resource":["*"]}]}`, document.JSON())
}
