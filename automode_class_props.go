package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
)

// AutoModeNodeClassProps configures a class of EKS Auto Mode. EKS chooses the image, and takes no user data. AWS does
// not publish which changes replace nodes, so expect each to. MergeSpec sets other fields, such as advancedCompute.
type AutoModeNodeClassProps struct {
	// AutoMode is the result of NewAutoMode. NewAutoModeNodeClass requires it; AddNodeClass fills it in.
	AutoMode AutoMode
	// Name is the class's name in Kubernetes. It must be known at synthesis. EKS reserves "default".
	// Default: the id.
	Name *string

	// Role is the nodes' role. It gets cluster access. A deployed class cannot change it.
	// Default: the NodeRole of AutoMode.
	Role awsiam.IRole
	// InstanceProfile is an existing profile, whose name starts with "eks". Unless it knows its role, Role must name that.
	// Default: EKS makes one.
	InstanceProfile awsiam.IInstanceProfile
	// GrantNodeAccess lets the role join the cluster. Turn it off for a role that has access from outside this app.
	// Default: true, unless EKS or this app gives the role an access entry, or Adopt is set.
	GrantNodeAccess *bool

	// Subnets are where nodes launch, besides any that SubnetSelectorTerms find.
	// Default: those of AutoMode.
	Subnets *[]awsec2.ISubnet
	// SubnetSelectorTerms find subnets.
	SubnetSelectorTerms *[]*SubnetSelectorTerm
	// SecurityGroups go on the nodes, besides all that SecurityGroupSelectorTerms find. They replace the default, so
	// include one that reaches the control plane.
	// Default: those of AutoMode.
	SecurityGroups *[]awsec2.ISecurityGroup
	// SecurityGroupSelectorTerms find security groups.
	SecurityGroupSelectorTerms *[]*SecurityGroupSelectorTerm
	// PodSubnets give pods their addresses. They go with PodSecurityGroups.
	// Default: the node's subnet.
	PodSubnets *[]awsec2.ISubnet
	// PodSecurityGroups go on the pods. They go with PodSubnets.
	// Default: the node's.
	PodSecurityGroups *[]awsec2.ISecurityGroup
	// AssociatePublicIpAddress gives nodes a public address.
	// Default: the subnet's setting.
	AssociatePublicIpAddress *bool
	// PrefixDelegation gives nodes their pods' addresses in blocks of 16, and not one by one.
	// Default: true.
	PrefixDelegation *bool
	// Ipv4Egress lets the pods of an IPv6 cluster reach IPv4 addresses.
	// Default: that of EKS.
	Ipv4Egress *bool
	// Snat gives what pods send out of the VPC the node's address.
	// Default: true.
	Snat *bool
	// NetworkPolicyDefaultDeny blocks a pod's traffic until a network policy allows it.
	// Default: false.
	NetworkPolicyDefaultDeny *bool
	// NetworkPolicyEventLogs logs the decisions of network policies.
	// Default: false.
	NetworkPolicyEventLogs *bool
	// HttpsProxy is the URL of the nodes' proxy.
	HttpsProxy *string
	// NoProxy are the hosts and networks that nodes reach without it.
	NoProxy *[]*string

	// StorageSize is that of the volume for images and pods' data. It is rounded up to whole GiB.
	// Default: 80 GiB.
	StorageSize awscdk.Size
	// StorageIops is from 3000 to 16000.
	// Default: 3000.
	StorageIops *float64
	// StorageThroughput is in MiB/s, from 125 to 1000.
	// Default: 125.
	StorageThroughput *float64
	// KmsKey encrypts the nodes' volumes. The cluster's role may use it.
	// Default: the key that AWS manages.
	KmsKey awskms.IKey

	// CapacityReservationSelectorTerms find the reservations for pools that allow CapacityType_RESERVED.
	CapacityReservationSelectorTerms *[]*CapacityReservationSelectorTerm
	// PlacementGroup holds the nodes.
	PlacementGroup awsec2.IPlacementGroup
	// CertificateBundles are certificates in PEM for the nodes to trust, by a name of your choice.
	CertificateBundles *map[string]*string
	// Fips selects the FIPS image, which US regions have.
	// Default: false.
	Fips *bool
	// Tags go on every instance. The cluster's role may set them.
	Tags *map[string]*string

	// Metadata goes on the NodeClass object.
	Metadata *ObjectMetadata
	// Adopt overwrites a class of this name that is already in the cluster. Its role and selectors then have no
	// defaults: give them as they are now.
	// Default: false.
	Adopt *bool
	// RemovalPolicy says whether the class stays when it leaves the stack, with its role's access entry. Its grants do
	// not stay, and nor does the role that AutoMode created.
	// Default: DESTROY; RETAIN with Adopt.
	RemovalPolicy awscdk.RemovalPolicy
}
