package cdkkarpenter

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
)

func (k *karpenter) addControllerRole() {
	if k.controllerRole = k.props.ControllerRole; k.controllerRole == nil {
		k.controllerRole = k.newControllerRole()
	}
	k.require(k.controllerRole)

	// The cluster's name is part of condition keys, where only Fn::Sub can put a deploy-time value without a Lambda.
	variables := map[string]*string{"ClusterName": new(k.cluster.name()), "NodeRoleArn": k.nodeRole.RoleArn()}
	if k.queue != nil {
		variables["QueueArn"] = k.queue.QueueArn()
	}
	options := policy.Options{Version: k.target.Karpenter, Queue: k.queue != nil, ZonalShift: valueOf(k.props.ZonalShift)}
	roles := []any{k.controllerRole.RoleName()}
	for _, document := range policy.Controller(options) {
		job := "ControllerPolicy" + document.Name
		managed := awsiam.NewCfnManagedPolicy(k, &job, &awsiam.CfnManagedPolicyProps{
			PolicyDocument: substitute(document.JSON(), variables),
			Roles:          &roles,
		})
		k.pin(managed, job)
		explain(managed, findingUpstreamWildcards)
		allowPolicyText(managed)
		k.require(managed)
	}

	// A service account can have one association, and an adopted controller that keeps its role has it already.
	if k.identity == Identity_POD_IDENTITY && (!k.lifecycle.adopt || k.props.ControllerRole == nil) {
		association := awseks.NewCfnPodIdentityAssociation(k, new("PodIdentity"), &awseks.CfnPodIdentityAssociationProps{
			ClusterName:    &k.cluster.ref,
			Namespace:      &k.namespace,
			ServiceAccount: &k.serviceAccount,
			RoleArn:        k.controllerRole.RoleArn(),
		})
		k.pin(association, "PodIdentity")
		k.require(association)
	}
}

func (k *karpenter) newControllerRole() awsiam.Role {
	role, resource := k.newRole(k, "ControllerRole", &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(new("pods.eks.amazonaws.com"), nil).WithSessionTags(),
	})
	if k.identity == Identity_IRSA {
		provider := k.cluster.OpenIdConnectProvider()
		resource.SetAssumeRolePolicyDocument(substitute(
			policy.IRSATrust(k.namespace, k.serviceAccount),
			map[string]*string{"ProviderArn": provider.OpenIdConnectProviderArn(), "Issuer": provider.OpenIdConnectProviderIssuer()},
		))
		allowPolicyText(role)
	}
	return role
}

// awaitOidcProvider is for a role of the user's own. Ours refers to the provider.
func (k *karpenter) awaitOidcProvider() {
	if k.identity != Identity_IRSA || k.props.ControllerRole == nil || !k.cluster.owned {
		return
	}
	if provider := k.cluster.existingOidcProvider(); provider != nil {
		k.require(provider)
	} else if k.lifecycle.adopt {
		k.problems.Warnf(ruleAdopt, "Identity", "nothing in the app uses the cluster's OIDC provider; if the construct that you "+
			"removed did, this deploy deletes it and the controller loses its role, so call the cluster's OpenIdConnectProvider()")
	}
}

// substitute is Fn::Sub with only the variables that the text uses: linters object to the others.
func substitute(text string, variables map[string]*string) *string {
	used := map[string]*string{}
	for name, value := range variables {
		if strings.Contains(text, "${"+name+"}") {
			used[name] = value
		}
	}
	return awscdk.Fn_Sub(&text, &used)
}

// allowPolicyText answers the CDK's validator, which objects to a policy as text where it can resolve the Fn::Sub.
func allowPolicyText(c constructs.IConstruct) {
	awscdk.Validations_Of(c).Acknowledge(&awscdk.Acknowledgment{
		Id:     new("CloudFormation-Validate::E3510"),
		Reason: new("CloudFormation takes a policy as JSON text, and Karpenter's own template relies on that."),
	})
}

type createdRole struct {
	awsiam.Role
	job string
}

func (k *karpenter) newRole(scope constructs.Construct, job string, props *awsiam.RoleProps) (awsiam.Role, awsiam.CfnRole) {
	props.PermissionsBoundary = k.props.PermissionsBoundary
	id, _, _ := strings.Cut(job, "/")
	if scope != constructs.Construct(k) {
		k.checkBoundaryReachesClusterStack(id)
		id = "Karpenter" + id
	}
	role := awsiam.NewRole(scope, &id, props)
	resource, created := resourceOf(role).(awsiam.CfnRole)
	if !created {
		panic(errors.New(k.path + ": Role_CustomizeRoles keeps it from creating its " + id + "; pass roles of your own as " +
			"NodeRole and ControllerRole, and to Windows classes, and use neither ControllerCapacity nor TagSubnets on imported subnets"))
	}
	k.pin(resource, job)
	k.createdRoles = append(k.createdRoles, createdRole{role, job})
	return role, resource
}

// checkBoundaryReachesClusterStack panics, since the CDK would find the cycle before synthesis gets to our errors.
func (k *karpenter) checkBoundaryReachesClusterStack(role string) {
	if k.props.PermissionsBoundary == nil {
		return
	}
	if boundary := referenced(*k.props.PermissionsBoundary.ManagedPolicyArn()); boundary != nil && !k.clusterStackCanName(boundary) {
		panic(fmt.Errorf("%s: PermissionsBoundary: the %s must be in the cluster's stack, which cannot refer to %s without a cycle; "+
			"define the boundary in %s or an earlier stack, or import it by name", k.path, role, *boundary.Node().Path(), k.clusterStack.path))
	}
}

// pinDefaultPolicies covers the policy that the CDK adds to one of our roles when a user grants it something.
func (k *karpenter) pinDefaultPolicies() {
	for _, role := range k.createdRoles {
		if added := role.Node().TryFindChild(new("DefaultPolicy")); added != nil {
			k.pin(added, role.job+"/DefaultPolicy")
		}
	}
}

func setInlinePolicy(resource awsiam.CfnRole, document policy.Document) {
	resource.SetPolicies([]any{
		&awsiam.CfnRole_PolicyProperty{PolicyName: &document.Name, PolicyDocument: policyObject(document)},
	})
}

// policyObject suits a document whose deploy-time values are all values, never keys.
func policyObject(document policy.Document) (object map[string]any) {
	_ = json.Unmarshal([]byte(document.JSON()), &object) // its own encoding
	return object
}

func awsManagedPolicies(names ...string) *[]awsiam.IManagedPolicy {
	policies := make([]awsiam.IManagedPolicy, len(names))
	for i, name := range names {
		policies[i] = awsiam.ManagedPolicy_FromAwsManagedPolicyName(&name)
	}
	return &policies
}
