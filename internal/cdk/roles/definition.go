package roles

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Definition is what the app says of a role that it defines.
type Definition struct {
	// trust is the trust policy as JSON.
	trust string
	// ofAWS are the names of its AWS managed policies.
	ofAWS []string
	// documents returns its other policies that the app defines, resolved, and whether it has none besides. It is slow.
	documents func() (documents []any, isComplete bool)
}

const unknown = "?"

// Read returns nil for an imported role, and for one whose policies cannot be resolved yet. Call it during synthesis.
func (f *Factory) Read(role awsiam.IRole) *Definition {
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
	d := &Definition{trust: string(trust)}
	arns, isList := parts["managed"].([]any)
	if !isList && parts["managed"] != nil {
		arns = []any{parts["managed"]}
	}
	var others []any
	for _, arn := range arns {
		if _, name, isOfAWS := strings.Cut(cfn.Outline(arn, unknown), ":iam::aws:policy/"); isOfAWS && !strings.Contains(name, unknown) {
			d.ofAWS = append(d.ofAWS, name)
		} else {
			others = append(others, arn)
		}
	}
	d.documents = sync.OnceValues(func() ([]any, bool) {
		attached, isComplete := f.attachedTo(resource, others)
		return append(attached, parts["inline"], parts["added"]), isComplete
	})
	return d
}

// Trusts reports whether the trust policy may have a principal or an action whose name starts with this text.
func (d *Definition) Trusts(name string) bool {
	mayBeAny := func(text string) bool { return strings.Contains(d.trust, text) }
	return mayBeAny(`"`+name) || slices.ContainsFunc([]string{`"*"`, `"sts:*"`, `"Service":{`, `"Fn::If"`}, mayBeAny)
}

// checkNodeTrust reports a node role that EC2 cannot assume.
func (d *Definition) checkNodeTrust(at field.Path) (problems field.Problems) {
	if !d.Trusts("ec2.") {
		problems.Errorf(rule.RolePolicies, at, "this node role does not trust ec2.amazonaws.com, so its instances get no "+
			"credentials and cannot join; give it that principal in AssumedBy")
	}
	return problems
}

// has reports whether the role has a policy that nodes need, or one that stands in for it.
func (d *Definition) has(needed NodePolicy) bool {
	standsIn := func(name string) bool {
		return needed.family != "" && strings.HasPrefix(name, needed.family) || name == "AdministratorAccess" || name == "PowerUserAccess"
	}
	if slices.ContainsFunc(d.ofAWS, standsIn) {
		return true
	}
	documents, _ := d.documents()
	return allowsWidely(documents, needed.action)
}

// allowsWidely looks for a statement that allows the action on resources with a wildcard. So a grant to pull from one
// repository does not count as access to EKS's own images.
func allowsWidely(part any, action string) bool {
	allows := func(inner any) bool { return allowsWidely(inner, action) }
	switch part := part.(type) {
	case []any:
		return slices.ContainsFunc(part, allows)
	case map[string]any:
		if part["Effect"] != "Allow" {
			return slices.ContainsFunc(slices.Collect(maps.Values(part)), allows)
		}
		actions, isList := part["Action"].([]any)
		if !isList {
			actions = []any{part["Action"]}
		}
		return strings.Contains(fmt.Sprint(part["Resource"]), "*") && slices.ContainsFunc(actions, func(pattern any) bool {
			matches, _ := path.Match(strings.ToLower(fmt.Sprint(pattern)), strings.ToLower(action))
			return matches
		})
	}
	return false
}
