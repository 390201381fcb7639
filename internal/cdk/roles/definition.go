package roles

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// Definition is what the app says of a role that it defines.
type Definition struct {
	// trust and inline are policy documents as JSON.
	trust, inline string
	// managed are the ARNs of its managed policies, without their deploy-time parts.
	managed []string
}

// Read returns nil for an imported role, and for one whose policies cannot be resolved yet. Call it during synthesis.
func Read(role awsiam.IRole) *Definition {
	resource, defined := cdkx.ResourceOf(role).(awsiam.CfnRole)
	if !defined {
		return nil
	}
	parts := map[string]any{"trust": resource.AssumeRolePolicyDocument(), "managed": resource.ManagedPolicyArns(), "inline": resource.Policies()}
	if added, ok := cdkx.Child(role, cdkx.RoleDefaultPolicy).(awsiam.Policy); ok {
		parts["added"] = added.Document()
	}
	if cdkx.Attempt(func() { parts, _ = resource.Stack().Resolve(parts).(map[string]any) }) != nil {
		return nil
	}
	trust, _ := json.Marshal(parts["trust"])
	inline, _ := json.Marshal([]any{parts["inline"], parts["added"]})
	d := &Definition{trust: string(trust), inline: string(inline)}
	arns, isList := parts["managed"].([]any)
	if !isList && parts["managed"] != nil {
		arns = []any{parts["managed"]}
	}
	for _, arn := range arns {
		d.managed = append(d.managed, cfn.Outline(arn))
	}
	return d
}

// Trusts reports whether the trust policy has a principal or an action whose name starts with this text.
func (d *Definition) Trusts(name string) bool { return strings.Contains(d.trust, `"`+name) }

// MayHave reports whether the role has a managed policy of AWS whose name starts with this text, or any policy that
// could stand in for it: one of the user's own, an administrator's, or an inline one with actions of that service.
func (d *Definition) MayHave(managed, service string) bool {
	return strings.Contains(d.inline, `"`+service+":") || strings.Contains(d.inline, `"Action":"*"`) ||
		slices.ContainsFunc(d.managed, func(arn string) bool {
			_, name, isOfAWS := strings.Cut(arn, ":iam::aws:policy/")
			return !isOfAWS || strings.HasPrefix(name, managed) || name == "AdministratorAccess" || name == "PowerUserAccess"
		})
}
