package cluster

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/hosting"
)

// PodIdentityAgent is the name of the add-on.
const PodIdentityAgent = "eks-pod-identity-agent"

// Contents is what the rest of the app gives a cluster.
type Contents struct {
	// Nodes are those that are there before the controller.
	Nodes         NodeCount
	Fargate       hosting.Selectors
	AL2Nodegroups []constructs.IConstruct
	// Ingress has the ingress rules of all security groups that are resources of their own.
	Ingress []GroupRule
	Access  []RoleAccess
	// PodIdentityAgent is nil if the app has none. AgentWaits is true if it comes after the controller.
	PodIdentityAgent constructs.IConstruct
	AgentWaits       bool
	// HasNewWindowsClass leaves out adopted classes, whose cluster is ready for them.
	HasNewWindowsClass bool
	// IsPartial is true if some construct could not be read.
	IsPartial bool
}

// NodeCount counts nodes by the pods that they admit. A deploy-time count is infinite.
type NodeCount map[hosting.Nodes]float64

// ForAddons counts the nodes that admit CoreDNS, and the controller with the chart's own tolerations.
func (n NodeCount) ForAddons() float64 {
	return n[hosting.General] + n[hosting.Critical] + n[hosting.MaybeCritical]
}

// RoleAccess is cluster access that a role has without this library.
type RoleAccess struct {
	RoleArn string
	// EntryType is the type of the role's access entry.
	EntryType   string
	ByNodegroup bool
	// Entry is nil unless the app defines the access entry itself.
	Entry awscdk.CfnResource
}

// EntryType is the type of access entry with which nodes of that system join.
func EntryType(windows bool) string {
	if windows {
		return "EC2_WINDOWS"
	}
	return "EC2_LINUX"
}
