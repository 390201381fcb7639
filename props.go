package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
)

// KarpenterProps configures an installation. Only Cluster is required.
type KarpenterProps struct {
	// Cluster is an awseks or awseksv2 cluster, owned or imported.
	Cluster Cluster
	// Vpc is the cluster's network.
	// Default: the cluster's own Vpc.
	Vpc awsec2.IVpc
	// Subnets are where nodes launch, unless their class says otherwise.
	// Default: the VPC's private subnets; with IsolatedVpc and none of those, its isolated ones.
	Subnets *[]awsec2.ISubnet
	// SecurityGroups go on nodes, unless their class says otherwise.
	// Default: the cluster security group that EKS made.
	SecurityGroups *[]awsec2.ISecurityGroup
	// TagSubnets puts a discovery tag on Subnets, for classes that are applied outside the CDK.
	// Default: true, unless Adopt is set.
	TagSubnets *bool
	// SubnetTagKey is the discovery tag's key.
	// Default: "karpenter.sh/discovery/<cluster name>".
	SubnetTagKey *string
	// SubnetTagValue is the discovery tag's value.
	// Default: "1".
	SubnetTagValue *string

	// Version is an exact Karpenter version, 1.9 or later. The charts, the policy, the events and the checks follow it.
	// Default: "1.14.1". A later release of this library may raise it, so set it to upgrade on your own schedule.
	Version *string
	// Namespace holds the controller.
	// Default: "kube-system", whose API calls Kubernetes gives priority.
	Namespace *string
	// ServiceAccountName names the controller's service account.
	// Default: "karpenter".
	ServiceAccountName *string
	// ReleaseName names the controller's Helm release. Do not change it once deployed.
	// Default: "karpenter".
	ReleaseName *string
	// CrdReleaseName names the Helm release of the CRDs. Do not change it once deployed.
	// Default: "karpenter-crd".
	CrdReleaseName *string
	// InstallCrds installs and upgrades the CRDs. Turn it off where something else does.
	// Default: true.
	InstallCrds *bool
	// ChartRepository holds the charts "karpenter" and "karpenter-crd": an oci:// path without the chart's name, or
	// the https:// address of a Helm repository. One whose scheme is only known at deploy time is taken to be OCI.
	// Default: "oci://public.ecr.aws/karpenter".
	ChartRepository *string
	// ImageRepository is a mirror of the controller's image. It must keep the image's digest.
	// Default: the chart's public image.
	ImageRepository *string
	// HelmValues are merged deeply into the controller chart's values; a nil value removes a default. A clash with a
	// value that these props set is an error. A key that the chart lacks is an error up to Karpenter 1.14, and a warning
	// from 1.15. By default the controller requests 1 CPU and 1Gi of memory, and has the same limits. If you give a request
	// or a limit for one of the two resources, both defaults for that resource are dropped.
	HelmValues *map[string]interface{}
	// HelmTimeout is how long Helm waits for the controller, at most 10 minutes: the CDK's handler dies after 15.
	// Default: 10 minutes.
	HelmTimeout awscdk.Duration

	// Identity is how the controller gets its role.
	// Default: IRSA where the controller runs on Fargate, else POD_IDENTITY.
	Identity Identity
	// InstallPodIdentityAgent adds the eks-pod-identity-agent add-on, unless the app already defines it.
	// Default: true for a cluster that the app defines, false for an imported one.
	InstallPodIdentityAgent *bool
	// CreatePodIdentityAssociation ties the controller's service account to its role. It has no effect with IRSA.
	// Default: true; but with Adopt, a ControllerRole of your own is taken to have its association.
	CreatePodIdentityAssociation *bool
	// ControllerRole is an existing role for the controller, which gets the controller's policies. It must already
	// trust the Identity in use.
	// Default: a new role.
	ControllerRole awsiam.IRole
	// ControllerCapacity adds compute for the controller, for a cluster that has none.
	// Default: none; a FargateCluster gets a profile if none of its own selects the controller.
	ControllerCapacity ControllerCapacity
	// CoreDnsOnFargate adds a Fargate profile for CoreDNS, unless one selects it. With only Karpenter's nodes to run on,
	// its disruption budget keeps a destroy from ending.
	// Default: true if the app defines the cluster, gives it no nodes, the controller gets a profile from this library,
	// and every class has the cluster's security group.
	CoreDnsOnFargate *bool
	// ControllerNodes sets the version, types and size of the node group that ControllerCapacity_NODEGROUP adds.
	// Default: two t3.medium nodes that are never upgraded.
	ControllerNodes *ControllerNodesProps
	// NodeRole is the role of Linux nodes, unless their class says otherwise. It gets no policies from this library.
	// Default: a new role with the managed policies that EKS nodes need.
	NodeRole awsiam.IRole
	// GrantNodeAccess lets NodeRole join the cluster, by an access entry or aws-auth. Turn it off for a role that has
	// access from outside this app.
	// Default: true; but with Adopt, a NodeRole of your own is taken to have its access entry.
	GrantNodeAccess *bool
	// KeepAwsAuth keeps the node roles as they are while an awseks cluster has the mode CONFIG_MAP: in the cluster's
	// stack, and mapped in aws-auth. Set it before you change that mode, if Karpenter has a stack of its own, and leave it set.
	// Default: false.
	KeepAwsAuth *bool
	// PermissionsBoundary goes on every role that this library creates, in whichever stack.
	PermissionsBoundary awsiam.IManagedPolicy
	// ControllerRoleName names the controller's new role. To change it replaces the role.
	// Default: CloudFormation names it.
	ControllerRoleName *string
	// NodeRoleName names the new role of Linux nodes. To change it deletes the role that running nodes have.
	// Default: CloudFormation names it.
	NodeRoleName *string
	// InstanceProfileName names the profile that holds NodeRole. To change it replaces all nodes that have the profile.
	// Default: CloudFormation names it.
	InstanceProfileName *string
	// IamPath, such as "/karpenter/", goes on every role, instance profile and managed policy that this library creates,
	// except the roles of Fargate profiles, for which EKS allows no path.
	// To change it replaces them all, which CloudFormation refuses for one that keeps its name.
	// Default: "/".
	IamPath *string
	// NodeCniPolicy gives the VPC CNI's permissions to the node roles that this library creates. Turn it off where
	// the aws-node pods have a role of their own, or the cluster has another CNI: without either, no node becomes ready.
	// Default: true.
	NodeCniPolicy *bool

	// HandleInterruptions drains nodes ahead of Spot interruptions and scheduled maintenance.
	// Default: true.
	HandleInterruptions *bool
	// InterruptionQueue is an existing queue that already receives the interruption events.
	// Default: a new queue and rule.
	InterruptionQueue awssqs.IQueue
	// InterruptionQueueKey is a customer managed key that encrypts the queue. The controller may decrypt with it, and
	// for a new queue, a key that the app defines lets EventBridge use it.
	// Default: SQS encrypts a new queue with a key of its own.
	InterruptionQueueKey awskms.IKey
	// IsolatedVpc keeps the controller from calling services that have no VPC endpoint.
	// Default: false.
	IsolatedVpc *bool
	// ZonalShift keeps launches out of a zone that traffic was shifted from. It needs Karpenter 1.12, and zonal
	// shift enabled on the cluster: without that the controller does not start.
	// Default: false.
	ZonalShift *bool
	// WindowsSupport prepares the cluster for Windows nodes. It turns on enable-windows-ipam, and attaches
	// AmazonEKSVPCResourceController to the cluster's role. Set it to false if both are done elsewhere.
	// Default: nothing is set up, and a Windows class gets a warning.
	WindowsSupport *bool

	// KubernetesVersion, such as "1.34", turns on the version checks for an imported cluster.
	// Default: that of a cluster which the app defines; else unknown.
	KubernetesVersion *string
	// AuthenticationMode is that of an imported cluster. With CONFIG_MAP you map the node roles yourself.
	// Default: that of a cluster which the app defines; else one that has access entries.
	AuthenticationMode awseks.AuthenticationMode
	// ClusterKey stands for the cluster in every logical id. Set it to what it has been so far before a change that
	// would alter the default, such as moving the cluster's name to a parameter.
	// Default: the cluster's name if that is literal; else its stack's name and its path in that stack, as in "Prod/Cluster".
	ClusterKey *string

	// Standards are the company's defaults and rules for every pool and class.
	// Default: none.
	Standards *Standards

	// Adopt takes over an installation that is already running: the releases are retained if the deploy rolls back,
	// and it becomes the default of Adopt on typed and YAML objects.
	// Default: false.
	Adopt *bool
	// RemovalPolicy says whether the Helm releases stay when they leave the stack. The roles and the queue never do.
	// Default: DESTROY, or a cluster's own RemovalPolicy in its stack; RETAIN with Adopt.
	RemovalPolicy awscdk.RemovalPolicy
}
