package policy

// IPv6Nodes is what the VPC CNI needs on an IPv6 cluster, for which AWS has no managed policy.
func IPv6Nodes(in Account) Document {
	return Document{Name: "IPv6", Statements: []Statement{
		allowing("", "ec2:AssignIpv6Addresses", "ec2:DescribeInstances", "ec2:DescribeTags",
			"ec2:DescribeNetworkInterfaces", "ec2:DescribeInstanceTypes").on("*"),
		allowing("", "ec2:CreateTags").on(Account{in.Partition, "*", "*"}.ARN("ec2", "network-interface/*")),
	}}
}

// SubnetTagging allows setting and removing the tags whose keys match a pattern, on any subnet of the region.
func SubnetTagging(in Account, keyPattern string) Document {
	in.ID = "*" // a shared subnet's ARN has its owner's account
	return Document{Name: "TagSubnets", Statements: []Statement{
		allowing("", "ec2:CreateTags", "ec2:DeleteTags").on(in.ARN("ec2", "subnet/*")).when(
			clause{"ForAllValues:StringLike", "aws:TagKeys", []string{keyPattern}},
			clause{"Null", "aws:TagKeys", []string{"false"}}, // DeleteTags without keys would remove every tag
		),
	}}
}

// IRSATrust is the trust policy for one service account, as text for Fn::Sub with ${ProviderArn} and ${Issuer}.
// The names are DNS labels, so they need no escaping.
func IRSATrust(namespace, serviceAccount string) string {
	return `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Federated":"${ProviderArn}"},` +
		`"Action":"sts:AssumeRoleWithWebIdentity","Condition":{"StringEquals":{"${Issuer}:aud":"sts.amazonaws.com",` +
		`"${Issuer}:sub":"system:serviceaccount:` + namespace + `:` + serviceAccount + `"}}}]}`
}
