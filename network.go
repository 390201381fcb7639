package cdkkarpenter

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// network is where nodes launch by default.
type network struct {
	vpc              awsec2.IVpc
	subnets          []awsec2.ISubnet
	subnetIDs        []string
	securityGroupIDs []string
}

func readNetwork(props *KarpenterProps, problems *field.Problems) (n network) {
	if n.vpc = props.Vpc; n.vpc == nil && attempt(func() { n.vpc = props.Cluster.Vpc() }) != nil {
		problems.Errorf(ruleProps, "Vpc", "got nil, and the cluster was imported without the attribute Vpc; set either")
	}
	var clusterVpc awsec2.IVpc
	if props.Vpc != nil && attempt(func() { clusterVpc = props.Cluster.Vpc() }) == nil && areDifferent(*props.Vpc.VpcId(), *clusterVpc.VpcId()) {
		problems.Invalid(ruleProps, "Vpc", *props.Vpc.Node().Path(), "the cluster's, "+*clusterVpc.Node().Path()+"; a cluster that is given no Vpc makes its own")
	}
	n.readSubnets(props, problems)
	n.readSecurityGroups(props, problems)

	if key := valueOr(props.SubnetTagKey, "-"); !token.InString(key) &&
		(key == "" || utf8.RuneCountInString(key) > 128 || strings.HasPrefix(strings.ToLower(key), "aws:")) {
		problems.Invalid(ruleProps, "SubnetTagKey", strconv.Quote(key), `1 to 128 characters that do not start with "aws:"`)
	}
	if value := valueOf(props.SubnetTagValue); !token.InString(value) && utf8.RuneCountInString(value) > 256 {
		problems.Invalid(ruleProps, "SubnetTagValue", strconv.Quote(value), "at most 256 characters")
	}
	return n
}

// areDifferent reports whether two VPC ids are known to differ: both are literal, or both of VPCs that the app defines.
func areDifferent(a, b string) bool {
	if !token.InString(a + b) {
		return a != b
	}
	first, _ := referenced(a).(awsec2.CfnVPC)
	second, _ := referenced(b).(awsec2.CfnVPC)
	return first != nil && second != nil && first != second
}

func (n *network) readSubnets(props *KarpenterProps, problems *field.Problems) {
	subnets := valueOf(props.Subnets)
	switch {
	case props.Subnets != nil && len(subnets) == 0:
		problems.Invalid(ruleProps, "Subnets", "an empty list", "at least one subnet, or nil for the VPC's private subnets")
	case props.Subnets == nil && n.vpc != nil:
		if subnets = valueOf(n.vpc.PrivateSubnets()); len(subnets) == 0 && valueOf(props.IsolatedVpc) {
			subnets = valueOf(n.vpc.IsolatedSubnets())
		}
		if len(subnets) == 0 {
			problems.Errorf(ruleProps, "Vpc", "it has no private subnet for the nodes; list some in Subnets, or set IsolatedVpc to use its isolated ones")
		}
	}
	for i, subnet := range subnets {
		if id, ok := subnetID(field.Path("Subnets").Index(i), subnet, problems); ok && !slices.Contains(n.subnetIDs, id) {
			n.subnets, n.subnetIDs = append(n.subnets, subnet), append(n.subnetIDs, id)
		}
	}
}

func subnetID(at field.Path, subnet awsec2.ISubnet, problems *field.Problems) (id string, ok bool) {
	if subnet == nil {
		problems.Invalid(ruleProps, at, "nil", "a subnet")
		return "", false
	}
	switch id = valueOf(subnet.SubnetId()); {
	case id == "":
		problems.Invalid(ruleProps, at, "a subnet with an empty id", "its id")
	case token.IsList(id):
		problems.Invalid(ruleProps, at, "a deploy-time list of unknown length",
			"single subnets; give Fn_Split or Fn_ImportListValue the length, or use Vpc_FromLookup")
	default:
		return id, true
	}
	return "", false
}

func (n *network) readSecurityGroups(props *KarpenterProps, problems *field.Problems) {
	if props.SecurityGroups == nil {
		if attempt(func() { n.securityGroupIDs = []string{*props.Cluster.ClusterSecurityGroupId()} }) != nil {
			missingAttribute(problems, "ClusterSecurityGroupId", "for the nodes, unless SecurityGroups is set")
		}
		return
	}
	if len(*props.SecurityGroups) == 0 {
		problems.Invalid(ruleProps, "SecurityGroups", "an empty list", "at least one group, or nil for the cluster's")
	}
	for i, group := range *props.SecurityGroups {
		n.securityGroupIDs = append(n.securityGroupIDs, securityGroupID(field.Path("SecurityGroups").Index(i), group, problems))
	}
}

func securityGroupID(at field.Path, group awsec2.ISecurityGroup, problems *field.Problems) string {
	if group == nil {
		problems.Invalid(ruleProps, at, "nil", "a security group")
		return ""
	}
	return *group.SecurityGroupId()
}

func (n *network) routeTableIDs() (ids []string) {
	for _, subnet := range n.subnets {
		// An imported subnet may have no route table id, which the CDK then fails to return.
		_ = attempt(func() { ids = append(ids, *subnet.RouteTable().RouteTableId()) })
	}
	return ids
}
