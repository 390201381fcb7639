package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
)

// AutoModeNodeClassProps configures a class of EKS Auto Mode. EKS chooses the image, and takes no user data. AWS does
// not publish which changes replace nodes, so expect that every change does. Use MergeSpec for other fields, such as
// advancedCompute.
type AutoModeNodeClassProps struct {
	// AutoMode is the result of NewAutoMode. NewAutoModeNodeClass requires it; AddNodeClass fills it in.
	AutoMode AutoMode
	// Name is the class's name in Kubernetes. It must be known at synthesis. EKS reserves "default".
	// Default: the id.
	Name *string

	// Role is the nodes' role. It gets cluster access. A deployed class cannot change it.
	// Default: the NodeRole of AutoMode.
	Role awsiam.IRole
	// InstanceProfile is an existing profile, whose name starts with "eks". If it was imported without its role, set
	// Role too.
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
	// PodSubnets are the subnets from which pods get their addresses. Set PodSecurityGroups too.
	// Default: the node's subnet.
	PodSubnets *[]awsec2.ISubnet
	// PodSecurityGroups go on the pods. Set PodSubnets too.
	// Default: the node's.
	PodSecurityGroups *[]awsec2.ISecurityGroup
	// AssociatePublicIpAddress gives nodes a public address.
	// Default: the subnet's setting.
	AssociatePublicIpAddress *bool
	// PrefixDelegation assigns pod addresses to a node in blocks of 16, instead of one at a time.
	// Default: true.
	PrefixDelegation *bool
	// Ipv4Egress lets the pods of an IPv6 cluster reach IPv4 addresses.
	// Default: that of EKS.
	Ipv4Egress *bool
	// Snat makes traffic from pods use the node's address when it leaves the VPC.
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
	// NoProxy are the hosts and networks that nodes reach without the proxy.
	NoProxy *[]*string

	// StorageSize is the size of the volume for images and pods' data. It is rounded up to whole GiB.
	// Default: 80 GiB.
	StorageSize awscdk.Size
	// StorageIops is from 3000 to 16000.
	// Default: 3000.
	StorageIops *float64
	// StorageThroughput is in MiB/s, from 125 to 1000.
	// Default: 125.
	StorageThroughput *float64
	// KmsKey encrypts the nodes' volumes. The cluster's role is allowed to use it.
	// Default: the key that AWS manages.
	KmsKey awskms.IKey

	// CapacityReservationSelectorTerms find the reservations for pools that allow CapacityType_RESERVED.
	CapacityReservationSelectorTerms *[]*CapacityReservationSelectorTerm
	// PlacementGroup is the placement group that the nodes launch in.
	PlacementGroup awsec2.IPlacementGroup
	// CertificateBundles are PEM certificates for the nodes to trust. Each key is a name of your choice.
	CertificateBundles *map[string]*string
	// Fips selects the FIPS image, which is available in US regions.
	// Default: false.
	Fips *bool
	// Tags go on every instance. The cluster's role is allowed to set them.
	Tags *map[string]*string

	// Metadata goes on the NodeClass object.
	Metadata *ObjectMetadata
	// Adopt overwrites a class of this name that is already in the cluster. Its role and selectors then have no
	// defaults: give them as they are now.
	// Default: false.
	Adopt *bool
	// RemovalPolicy says whether the class stays in the cluster when it leaves the stack. If it stays, so does its
	// role's access entry. Its IAM grants, and a role that NewAutoMode created, are still deleted.
	// Default: DESTROY; RETAIN with Adopt.
	RemovalPolicy awscdk.RemovalPolicy
}
