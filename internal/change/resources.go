package change

import "slices"

// The types of resource that the hazards look at.
const (
	accessEntryType    = "AWS::EKS::AccessEntry"
	addonType          = "AWS::EKS::Addon"
	associationType    = "AWS::EKS::PodIdentityAssociation"
	nodegroupType      = "AWS::EKS::Nodegroup"
	roleType           = "AWS::IAM::Role"
	profileType        = "AWS::IAM::InstanceProfile"
	inlinePolicyType   = "AWS::IAM::Policy"
	managedPolicyType  = "AWS::IAM::ManagedPolicy"
	queueType          = "AWS::SQS::Queue"
	keyType            = "AWS::KMS::Key"
	vpcType            = "AWS::EC2::VPC"
	subnetType         = "AWS::EC2::Subnet"
	securityGroupType  = "AWS::EC2::SecurityGroup"
	subnetTagsType     = "Custom::KarpenterSubnetTags"
	placementGroupType = "AWS::EC2::PlacementGroup"
	fargateType        = "AWS::EKS::FargateProfile"
	customFargateType  = "Custom::AWSCDK-EKS-FargateProfile"
	autoScalingType    = "AWS::AutoScaling::AutoScalingGroup"
	oidcType           = "AWS::IAM::OIDCProvider"
	customOidcType     = "Custom::AWSCDKOpenIdConnectProvider"
	clusterType        = "AWS::EKS::Cluster"
	customClusterType  = "Custom::AWSCDK-EKS-Cluster"
	reservationType    = "AWS::EC2::CapacityReservation"
)

// nouns name the types in messages.
var nouns = map[string]string{
	addonType: "add-on", associationType: "Pod Identity association", nodegroupType: "node group", roleType: "role",
	profileType: "instance profile", inlinePolicyType: "policy", managedPolicyType: "policy", queueType: "queue", keyType: "key",
	subnetType: "subnet", securityGroupType: "security group", placementGroupType: "placement group",
	fargateType: "Fargate profile", customFargateType: "Fargate profile", autoScalingType: "Auto Scaling group",
	oidcType: "OIDC provider", customOidcType: "OIDC provider", clusterType: "cluster",
}

// replacement lists the properties whose change makes CloudFormation replace a resource.
type replacement struct {
	// name has the property, if any, by which a template can choose the resource's Ref or ARN.
	name   []string
	others []string
}

// replacements follows createOnlyProperties in CloudFormation's resource schemas, and the CDK's handler for its
// cluster. Of any other type, a change of any property but its tags may change what a reference to it yields.
var replacements = map[string]replacement{
	accessEntryType:   {others: []string{"ClusterName", "PrincipalArn", "Type"}},
	addonType:         {others: []string{"ClusterName", "AddonName", "NamespaceConfig"}},
	associationType:   {others: []string{"ClusterName", "Namespace", "ServiceAccount"}},
	roleType:          {[]string{"RoleName"}, []string{"Path"}},
	profileType:       {[]string{"InstanceProfileName"}, []string{"Path"}},
	managedPolicyType: {[]string{"ManagedPolicyName"}, []string{"Description", "Path"}},
	queueType:         {[]string{"QueueName"}, []string{"FifoQueue"}},
	keyType:           {},
	vpcType:           {others: []string{"CidrBlock", "Ipv4IpamPoolId", "Ipv4NetmaskLength"}},
	securityGroupType: {others: []string{"GroupDescription", "GroupName", "VpcId"}},
	subnetType: {others: []string{
		"VpcId", "AvailabilityZone", "AvailabilityZoneId", "CidrBlock", "OutpostArn", "Ipv6Native",
		"Ipv4IpamPoolId", "Ipv4NetmaskLength", "Ipv6IpamPoolId", "Ipv6NetmaskLength",
	}},
	reservationType: {others: []string{
		"Tenancy", "InstancePlatform", "InstanceType", "AvailabilityZone", "AvailabilityZoneId", "TagSpecifications",
		"OutPostArn", "EphemeralStorage", "EbsOptimized", "PlacementGroupArn",
	}},
	placementGroupType: {others: []string{"Tags", "Strategy", "SpreadLevel", "PartitionCount"}},
	clusterType: {others: []string{
		"Name", "RoleArn", "OutpostConfig", "EncryptionConfig", "BootstrapSelfManagedAddons", "KubernetesNetworkConfig.IpFamily",
		"KubernetesNetworkConfig.ServiceIpv4Cidr", "AccessConfig.BootstrapClusterCreatorAdminPermissions",
	}},
	customClusterType: {others: []string{
		"Config.name", "Config.roleArn", "Config.bootstrapSelfManagedAddons", "Config.accessConfig.bootstrapClusterCreatorAdminPermissions",
	}},
	fargateType:             {[]string{"FargateProfileName"}, []string{"ClusterName", "PodExecutionRoleArn", "Selectors", "Subnets"}},
	customFargateType:       {others: []string{"Config"}},
	"AWS::KMS::Alias":       {name: []string{"AliasName"}},
	"AWS::Lambda::Function": {[]string{"FunctionName"}, []string{"PackageType", "TenancyConfig"}},
	"AWS::S3::Bucket":       {[]string{"BucketName"}, []string{"BucketNamePrefix", "BucketNamespace"}},
}

// isUnique reports whether AWS makes up the resource's id, so that no other resource has it.
func isUnique(r resource) bool {
	rules, known := replacements[r.Type]
	return known && !slices.ContainsFunc(rules.name, func(property string) bool { return r.Properties[property] != nil })
}
