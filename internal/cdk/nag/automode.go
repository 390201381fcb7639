package nag

// The findings on what EKS Auto Mode needs.
var (
	AutoModeNodePolicies = Finding{rule: "AwsSolutions-IAM4",
		reason:    "EKS documents these AWS managed policies for the nodes of Auto Mode, and keeps them current.",
		appliesTo: `/^Policy::arn:.+:iam::aws:policy\/(AmazonEKSWorkerNodeMinimalPolicy|AmazonEC2ContainerRegistryPullOnly)$/`}
	AutoModeWildcards = Finding{rule: "AwsSolutions-IAM5",
		reason: "These are the statements that EKS documents for tags and keys. What it launches has no ARN in advance, so they are limited by conditions."}
)
