package policy

// The statements below are those of the oldest line in release.Lines. Later lines extend them by Sid.

const (
	subCluster    = "${ClusterName}"
	subRegion     = "${AWS::Region}"
	subClusterARN = "arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/${ClusterName}"
	subEC2        = "arn:${AWS::Partition}:ec2:${AWS::Region}:"
	subIAM        = "arn:${AWS::Partition}:iam::${AWS::AccountId}:"

	// A condition tests a tag that a resource has, or one that a request sets.
	onResource = "aws:ResourceTag/"
	onRequest  = "aws:RequestTag/"

	clusterNameTag = "eks:eks-cluster-name"
	nodePoolTag    = "karpenter.sh/nodepool"
	nodeClassTag   = "karpenter.k8s.aws/ec2nodeclass"
)

func launchStatements() []Statement {
	launch := func(more ...string) []string {
		return append([]string{"ec2:RunInstances", "ec2:CreateFleet"}, more...)
	}
	created := func() []string {
		return ec2Resources("fleet", "instance", "volume", "network-interface", "launch-template", "spot-instances-request")
	}
	ours := []clause{ownedTag(onResource), anyValue(onResource + nodePoolTag)}
	taggedAsOurs := []clause{ownedTag(onRequest), equals(onRequest+clusterNameTag, subCluster), anyValue(onRequest + nodePoolTag)}
	// Images and snapshots have no account in their ARNs.
	inputs := append([]string{subEC2 + ":image/*", subEC2 + ":snapshot/*"},
		ec2Resources("security-group", "subnet", "capacity-reservation")...)

	return []Statement{
		allowing("AllowScopedEC2InstanceAccessActions", launch()...).on(inputs...),
		allowing("AllowScopedEC2LaunchTemplateAccessActions", launch()...).
			on(ec2Resources("launch-template")...).when(ours...),
		allowing("AllowScopedEC2InstanceActionsWithTags", launch("ec2:CreateLaunchTemplate")...).
			on(created()...).when(taggedAsOurs...),
		allowing("AllowScopedResourceCreationTagging", "ec2:CreateTags").
			on(created()...).when(taggedAsOurs...).
			when(equals("ec2:CreateAction", "RunInstances", "CreateFleet", "CreateLaunchTemplate")),
		allowing("AllowScopedResourceTagging", "ec2:CreateTags").
			on(ec2Resources("instance")...).when(ours...).
			when(clause{"StringEqualsIfExists", onRequest + clusterNameTag, []string{subCluster}}).
			when(clause{"ForAllValues:StringEquals", "aws:TagKeys", []string{clusterNameTag, "karpenter.sh/nodeclaim", "Name"}}),
		allowing("AllowScopedDeletion", "ec2:TerminateInstances", "ec2:DeleteLaunchTemplate").
			on(ec2Resources("instance", "launch-template")...).when(ours...),
	}
}

func profileStatements() []Statement {
	const profiles = subIAM + "instance-profile/*"
	ours := func(on string) []clause {
		return []clause{ownedTag(on), equals(on+"topology.kubernetes.io/region", subRegion), anyValue(on + nodeClassTag)}
	}
	taggedAsOurs := append(ours(onRequest), equals(onRequest+clusterNameTag, subCluster))

	return []Statement{
		allowing("AllowPassingInstanceRole", "iam:PassRole").
			on("${NodeRoleArn}").when(passedToEC2()),
		allowing("AllowScopedInstanceProfileCreationActions", "iam:CreateInstanceProfile").
			on(profiles).when(taggedAsOurs...),
		allowing("AllowScopedInstanceProfileTagActions", "iam:TagInstanceProfile").
			on(profiles).when(ours(onResource)...).when(taggedAsOurs...),
		allowing("AllowScopedInstanceProfileActions",
			"iam:AddRoleToInstanceProfile", "iam:RemoveRoleFromInstanceProfile", "iam:DeleteInstanceProfile").
			on(profiles).when(ours(onResource)...),
		allowing("AllowInstanceProfileReadActions", "iam:GetInstanceProfile").on(profiles),
		allowing("AllowUnscopedInstanceProfileListAction", "iam:ListInstanceProfiles").on("*"),
	}
}

func readStatements() []Statement {
	return []Statement{
		allowing("AllowRegionalReadActions",
			"ec2:DescribeCapacityReservations", "ec2:DescribeImages", "ec2:DescribeInstances",
			"ec2:DescribeInstanceTypeOfferings", "ec2:DescribeInstanceTypes", "ec2:DescribeLaunchTemplates",
			"ec2:DescribeSecurityGroups", "ec2:DescribeSpotPriceHistory", "ec2:DescribeSubnets").
			on("*").when(equals("aws:RequestedRegion", subRegion)),
		allowing("AllowSSMReadActions", "ssm:GetParameter").
			on("arn:${AWS::Partition}:ssm:${AWS::Region}::parameter/aws/service/*"),
		allowing("AllowPricingReadActions", "pricing:GetProducts").on("*"),
		allowing("AllowAPIServerEndpointDiscovery", "eks:DescribeCluster").on(subClusterARN),
	}
}

func queueStatement() Statement {
	return allowing("AllowInterruptionQueueActions", "sqs:DeleteMessage", "sqs:GetQueueUrl", "sqs:ReceiveMessage").
		on("${QueueArn}")
}

// zonalShiftStatement has the form of 1.13 for 1.12 too, as does ec2:DescribeInstanceStatus: upstream rescoped both.
func zonalShiftStatement() Statement {
	return allowing("AllowZonalShiftStatusReadOnly", "arc-zonal-shift:GetManagedResource").
		on("*").when(equals("arc-zonal-shift:ResourceIdentifier", subClusterARN))
}

// spotRoleStatement is not upstream's. An account's first Spot launch creates the role, whereas a template that
// created it would fail in every account that has it.
func spotRoleStatement() Statement {
	const service = "spot.amazonaws.com"
	return allowing("AllowSpotServiceLinkedRoleCreation", "iam:CreateServiceLinkedRole").
		on(subIAM + "role/aws-service-role/" + service + "/*").when(equals("iam:AWSServiceName", service))
}

func ec2Resources(types ...string) []string {
	arns := make([]string, len(types))
	for i, name := range types {
		arns[i] = subEC2 + "*:" + name + "/*"
	}
	return arns
}

func allowing(sid string, actions ...string) Statement {
	return Statement{Sid: sid, Effect: "Allow", Action: actions}
}

func (s Statement) on(resources ...string) Statement {
	s.Resource = resources
	return s
}

// when adds clauses, all of which must hold. It shares the receiver's condition, so use it only in a chain.
func (s Statement) when(clauses ...clause) Statement {
	if s.Condition == nil {
		s.Condition = map[string]map[string][]string{}
	}
	for _, c := range clauses {
		if s.Condition[c.operator] == nil {
			s.Condition[c.operator] = map[string][]string{}
		}
		s.Condition[c.operator][c.key] = c.values
	}
	return s
}

// clause is one test of a condition.
type clause struct {
	operator, key string
	values        []string
}

func equals(key string, values ...string) clause { return clause{"StringEquals", key, values} }

func anyValue(key string) clause { return clause{"StringLike", key, []string{"*"}} }

func ownedTag(on string) clause { return equals(on+"kubernetes.io/cluster/"+subCluster, "owned") }
