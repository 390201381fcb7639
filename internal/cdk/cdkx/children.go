package cdkx

import "github.com/aws/constructs-go/constructs/v10"

// ChildID is the id that one of the CDK's constructs gives a child. Those ids are part of logical ids, so they seldom change.
type ChildID string

// The children that this library looks for.
const (
	// ClusterAwsAuth and the OIDC providers are there once something has used them.
	ClusterAwsAuth            ChildID = "AwsAuth"
	ClusterOidcProvider       ChildID = "OpenIdConnectProvider"
	ClusterNativeOidcProvider ChildID = "OidcProviderNative"
	// ClusterKubectlBarrier is complete once an owned cluster lets its kubectl handler in.
	ClusterKubectlBarrier ChildID = "KubectlReadyBarrier"
	AwsAuthManifest       ChildID = "manifest"
	GroupResource         ChildID = "ASG"
	// ClusterCoreDNSPatch is there if CoreDNS is to run on Fargate.
	ClusterCoreDNSPatch ChildID = "CoreDnsComputeTypePatch"
	PatchResource       ChildID = "Resource"
	// GroupRoleOutput is there if the cluster did not map the role of an Auto Scaling group in aws-auth.
	GroupRoleOutput ChildID = "InstanceRoleARN"
	// RoleDefaultPolicy is there once something has granted the role a permission.
	RoleDefaultPolicy ChildID = "DefaultPolicy"
	QueuePolicy       ChildID = "Policy"
)

// Child returns nil if the construct has no such child.
func Child(c constructs.IConstruct, id ChildID) constructs.IConstruct {
	return Node(c).TryFindChild(new(string(id)))
}
