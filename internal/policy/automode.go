package policy

// AutoModeDocument returns what the cluster's role needs for the keys of Auto Mode's classes and, if hasTags is set,
// for their tags. The statements are those of the EKS user guide.
func (g *Grants) AutoModeDocument(hasTags bool) Document {
	var statements []Statement
	if hasTags {
		ofCluster := equals("aws:RequestTag/eks:eks-cluster-name", "${aws:PrincipalTag/eks:eks-cluster-name}")
		has := func(tag string) clause { return clause{"StringLike", "aws:RequestTag/" + tag, []string{"*"}} }
		statements = append(statements,
			allowing("", "ec2:CreateFleet", "ec2:CreateLaunchTemplate", "ec2:RunInstances").on("*").
				when(ofCluster, has("eks:kubernetes-node-class-name"), has("eks:kubernetes-node-pool-name")),
			// AmazonEKSNetworkingPolicy allows only EKS's own tag keys on the interfaces that it adds for pods.
			allowing("", "ec2:CreateNetworkInterface").on("*").when(ofCluster, has("eks:kubernetes-cni-node-name")))
	}
	use := func(keys []string, conditions ...clause) {
		forVolumes := append([]clause{{"Bool", "kms:GrantIsForAWSResource", []string{"true"}}}, conditions...)
		statements = append(statements,
			allowing("", "kms:Decrypt", "kms:DescribeKey", "kms:Encrypt", "kms:GenerateDataKey*", "kms:ReEncrypt*").on(keys...).when(conditions...),
			allowing("", "kms:CreateGrant", "kms:ListGrants", "kms:RevokeGrant").on(keys...).when(forVolumes...))
	}
	if len(g.keys) > 0 {
		use(g.keys)
	}
	for _, arn := range g.aliases {
		keys, hasAlias := byAlias(arn)
		use([]string{keys}, hasAlias)
	}
	return Document{Name: "Grants", Statements: statements}
}
