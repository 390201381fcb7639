package roles

import (
	"encoding/json"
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
	// trust and inline are policy documents as JSON.
	trust, inline string
	// managed are the ARNs of its managed policies, with unknown in place of each deploy-time part.
	managed []string
	// attached returns, as JSON, the policies that name the role. It is slow, so it is asked last.
	attached func() string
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
	inline, _ := json.Marshal([]any{parts["inline"], parts["added"]})
	d := &Definition{trust: string(trust), inline: string(inline), attached: sync.OnceValue(func() string { return f.attachedTo(resource) })}
	arns, isList := parts["managed"].([]any)
	if !isList && parts["managed"] != nil {
		arns = []any{parts["managed"]}
	}
	for _, arn := range arns {
		d.managed = append(d.managed, cfn.Outline(arn, unknown))
	}
	return d
}

// Trusts reports whether the trust policy has a principal or an action whose name starts with this text.
func (d *Definition) Trusts(name string) bool { return strings.Contains(d.trust, `"`+name) }

// mayHave reports whether the role has a managed policy of AWS whose name starts with this text, or any policy that
// could stand in for it: one of the user's own, an administrator's, or one in the app with actions of that service.
func (d *Definition) mayHave(managed, service string) bool {
	hasActions := func(documents string) bool {
		return strings.Contains(documents, `"`+service+":") || strings.Contains(documents, `"Action":"*"`)
	}
	return hasActions(d.inline) || slices.ContainsFunc(d.managed, func(arn string) bool {
		_, name, isOfAWS := strings.Cut(arn, ":iam::aws:policy/")
		return !isOfAWS || strings.Contains(name, unknown) ||
			strings.HasPrefix(name, managed) || name == "AdministratorAccess" || name == "PowerUserAccess"
	}) || hasActions(d.attached())
}

// NodePolicy is a managed policy of AWS that nodes need. Those whose names start with its family do as well.
type NodePolicy struct{ name, family, service string }

// The policies of Karpenter's nodes, of Auto Mode's, and of both.
var (
	WorkerPolicy        = NodePolicy{"AmazonEKSWorkerNodePolicy", "AmazonEKSWorkerNode", "ec2"}
	MinimalWorkerPolicy = NodePolicy{"AmazonEKSWorkerNodeMinimalPolicy", "AmazonEKSWorkerNode", "eks-auth"}
	RegistryPolicy      = NodePolicy{"AmazonEC2ContainerRegistryPullOnly", "AmazonEC2ContainerRegistry", "ecr"}
)

// Lacks names the policies for which the role has no stand-in. It is "" if there is none.
func (d *Definition) Lacks(needed ...NodePolicy) string {
	var names []string
	for _, p := range needed {
		if !d.mayHave(p.family, p.service) {
			names = append(names, p.name)
		}
	}
	return strings.Join(names, " and ")
}

// CheckNodeTrust reports a node role that EC2 cannot assume.
func (d *Definition) CheckNodeTrust(at field.Path) (problems field.Problems) {
	if !d.Trusts("ec2.") {
		problems.Warnf(rule.RolePolicies, at, "this node role does not trust ec2.amazonaws.com, so its instances get no "+
			"credentials and cannot join; give it that principal in AssumedBy")
	}
	return problems
}
