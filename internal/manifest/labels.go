package manifest

import "strings"

// The values of the labels for architecture, operating system and capacity type.
const (
	AMD64 = "amd64"
	ARM64 = "arm64"

	Linux   = "linux"
	Windows = "windows"

	Spot     = "spot"
	OnDemand = "on-demand"
	Reserved = "reserved"
)

// EarlyAzureDomain is the label domain of Azure's first Karpenter provider.
const EarlyAzureDomain = "karpenter.k8s.azure"

// IsAzureLabel reports whether a key belongs to a provider for Azure, or to AKS. On AWS it would constrain nothing.
func IsAzureLabel(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	return domain == EarlyAzureDomain || domain == "karpenter.azure.com" || domain == "kubernetes.azure.com"
}

// IsAWSTag reports whether a tag's key has the prefix that AWS reserves, in upper or lower case.
func IsAWSTag(key string) bool { return strings.HasPrefix(strings.ToLower(key), "aws:") }
