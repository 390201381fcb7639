package roles

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
)

// attachment is a policy that is a resource of its own, and the JSON of the roles that it names.
type attachment struct {
	policy policyResource
	roles  string
}

type policyResource interface {
	awscdk.CfnResource
	PolicyDocument() any
}

// attachedTo returns, as JSON, the policies of a role's stage that name it.
func (f *Factory) attachedTo(role awsiam.CfnRole) string {
	names := []string{asJSON(role, role.Ref())}
	if name := asJSON(role, role.RoleName()); name != "null" {
		names = append(names, name)
	}
	var documents strings.Builder
	for _, a := range f.attachmentsIn(awscdk.Stage_Of(role)) {
		if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(a.roles, name) }) {
			documents.WriteString(asJSON(a.policy, a.policy.PolicyDocument()))
		}
	}
	return documents.String()
}

// attachmentsIn walks each stage once.
func (f *Factory) attachmentsIn(stage awscdk.Stage) []attachment {
	found, known := f.policies[stage]
	if known {
		return found
	}
	for _, c := range cdkx.Below(stage) {
		switch policy := c.(type) {
		case awsiam.CfnManagedPolicy:
			found = append(found, attachment{policy, asJSON(policy, policy.Roles())})
		case awsiam.CfnPolicy:
			found = append(found, attachment{policy, asJSON(policy, policy.Roles())})
		case awsiam.CfnRolePolicy:
			found = append(found, attachment{policy, asJSON(policy, policy.RoleName())})
		}
	}
	if f.policies == nil {
		f.policies = map[awscdk.Stage][]attachment{}
	}
	f.policies[stage] = found
	return found
}

func asJSON(in awscdk.CfnResource, value any) string {
	var text []byte
	_ = cdkx.Attempt(func() { text, _ = json.Marshal(in.Stack().Resolve(value)) }) // the CDK reports what it cannot resolve
	return string(text)
}
