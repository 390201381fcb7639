package cdkkarpenter

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// EC2NodeClass holds the AWS settings of nodes: image, role, network and volumes.
// Its deletion waits until its nodes are gone.
type EC2NodeClass interface {
	Object
	// Role is the nodes' role. It is nil where YAML names a role or profile that YamlOptions.NodeRoles lacks.
	Role() awsiam.IRole
}

func (c *nodeClass) Role() awsiam.IRole { return c.role }

// NewEC2NodeClass adds a class to any stack. Its props must name the installation.
func NewEC2NodeClass(scope constructs.Construct, id *string, props *EC2NodeClassProps) EC2NodeClass {
	k, at := placed("NewEC2NodeClass", scope, id, valueOf(props).Karpenter)
	return k.newNodeClass(at, k.draftNodeClass(*id, props))
}

func (k *karpenter) AddEC2NodeClass(id *string, props *EC2NodeClassProps) EC2NodeClass {
	return k.newNodeClass(k.child(k, manifest.KindEC2NodeClass, valueOf(id)), k.draftNodeClass(valueOf(id), new(valueOf(props))))
}

// classDraft adds the role that the user gave as a construct, if any.
type classDraft struct {
	draft
	role        awsiam.IRole
	grantAccess *bool
}

// newNodeClass completes a class of any way in, and grants what it refers to.
func (k *karpenter) newNodeClass(at placement, d classDraft) *nodeClass {
	class := &nodeClass{role: d.role}
	class.attach(k, class, at, d.draft)
	spec := class.spec()
	class.fillDefaults(spec)
	k.grant(&class.object, spec, class.admitRole(spec, d.grantAccess))
	class.emit()
	k.addWaitingVariants(class)
	return class
}

func (o *object) spec() *manifest.EC2NodeClassSpec { return &o.model.(*manifest.EC2NodeClass).Spec }

const defaultFamily = AMIFamily_AL2023

func namesNoImage(spec *manifest.EC2NodeClassSpec) bool {
	return spec.AMISelectorTerms == nil && spec.AMIFamily == ""
}

func (c *nodeClass) fillDefaults(spec *manifest.EC2NodeClassSpec) {
	var defaulted []field.Path
	if namesNoImage(spec) {
		defaulted = append(defaulted, "spec.amiSelectorTerms")
		spec.AMISelectorTerms = []manifest.AMITerm{manifest.Alias(string(defaultFamily), "latest")}
	}
	if spec.SubnetSelectorTerms == nil {
		defaulted = append(defaulted, "spec.subnetSelectorTerms")
		for _, id := range c.k.subnetIDs {
			spec.SubnetSelectorTerms = append(spec.SubnetSelectorTerms, manifest.SubnetTerm{ID: id})
		}
	}
	if spec.SecurityGroupSelectorTerms == nil {
		defaulted = append(defaulted, "spec.securityGroupSelectorTerms")
		for _, id := range c.k.securityGroupIDs {
			spec.SecurityGroupSelectorTerms = append(spec.SecurityGroupSelectorTerms, manifest.SecurityGroupTerm{ID: id})
		}
	}
	if spec.Role == "" && spec.InstanceProfile == "" {
		defaulted = append(defaulted, "spec.instanceProfile")
		if c.role == nil {
			c.role = c.k.defaultRole(spec.IsWindows())
		}
		spec.InstanceProfile = c.k.profileFor(&c.object, c.role)
	}
	if !c.lifecycle.adopt {
		return
	}
	var problems field.Problems
	for _, at := range defaulted {
		problems.Errorf(ruleAdopt, at, "a default would replace the nodes of an adopted class; give what the class has now, "+
			"or set Adopt to false if it is new")
	}
	c.problems = append(c.problems, c.unexplained(problems)...)
}

// admitRole sees to the role's cluster access, and returns its ARN if the controller needs a grant to pass it.
func (c *nodeClass) admitRole(spec *manifest.EC2NodeClassSpec, grantAccess *bool) (arn string) {
	k := c.k
	if spec.Role != "" && valueOf(k.props.IsolatedVpc) {
		c.problems.Warnf(ruleManagedProfile, "spec.role", "the controller must call IAM to make this role's profile, and with "+
			"IsolatedVpc never removes it; use an instance profile")
	}
	if c.role == nil && spec.InstanceProfile == k.profileName {
		c.role = k.nodeRole
	}
	switch {
	case c.role != nil:
		access := k.accessFor(c.role)
		access.use(&c.object, spec.IsWindows())
		if access.isDefault && !valueOr(grantAccess, true) && !access.refused {
			c.problems.Errorf(ruleNodeAccess, "GrantNodeAccess", "got false, which would take access from all nodes of the "+
				"installation's own role; give this class a Role, or set it in KarpenterProps")
		} else if !access.isDefault || grantAccess != nil {
			access.request(grantAccess, c.lifecycle.adopt)
		}
		if access.key == nodeRoleJob {
			return "" // the controller's own policy has it
		}
		return *c.role.RoleArn()
	case spec.Role != "":
		// An adopted role has access, unless that is a mapping in the aws-auth that this app overwrites.
		if !c.lifecycle.adopt || k.cluster.usesAwsAuth() || k.cluster.writesAwsAuth() {
			c.problems.Warnf(ruleNodeAccess, "spec.role", "the controller may pass your role %q, but its nodes cannot join without "+
				"cluster access; give it an access entry, or list it in YamlOptions.NodeRoles", spec.Role)
		}
		if strings.HasPrefix(spec.Role, "arn:") {
			return spec.Role
		}
		return account().ARN("iam", "role/"+strings.TrimPrefix(spec.Role, "/"))
	default:
		c.problems.Warnf(ruleProfileRole, "spec.instanceProfile", "the controller cannot pass the role in profile %q, and so "+
			"launches nothing, until you name that role in YamlOptions.NodeRoles", spec.InstanceProfile)
		return ""
	}
}

// refreshUserData picks up commands that were added after the class was made.
func (o *object) refreshUserData() {
	if o.userData == nil {
		return
	}
	if text := userDataText(o.userData); text != *o.spec().UserData {
		o.spec().UserData = &text
		o.update()
	}
}

// userDataText drops the tags around a Windows script, because Karpenter puts it inside its own.
func userDataText(userData awsec2.UserData) string {
	text := *userData.Render()
	if script, ok := strings.CutPrefix(text, "<powershell>"); ok {
		return strings.TrimSuffix(strings.TrimSuffix(script, "<persist>true</persist>"), "</powershell>")
	}
	return text
}
