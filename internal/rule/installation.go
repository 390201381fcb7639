package rule

import "github.com/cdkkarpenter/cdkkarpenter/internal/field"

// GroupInstallation rules are about props, the cluster and what the construct creates.
var GroupInstallation = Group{50, "The installation and its props"}

// The rules of GroupInstallation.
var (
	Props              = refuse("props", GroupInstallation, "A prop that is missing or invalid, or that contradicts another prop or the cluster")
	Adopt              = register("adopt", GroupInstallation, "A prop, or the lack of one, makes a [takeover](takeover.md) unsafe", field.Error, field.Warning)
	ChartRepository    = register("chart-repository", GroupInstallation, "`IsolatedVpc` has no mirror, or `ChartRepository` ends in a chart's name or is upstream's former repository", field.Error, field.Warning)
	ControllerCapacity = register("controller-capacity", GroupInstallation, "The controller or the load balancer controller has no or too few nodes, or its capacity is unsuitable", field.Error, field.Warning)
	DeleteOrder        = register("delete-order", GroupInstallation, "Something would be deleted before the pool, class or controller that needs it", field.Error, field.Warning)
	ImageFamily        = refuse("image-family", GroupInstallation, "A provisioner that selects images without naming their family")
	ImportedCluster    = register("imported-cluster", GroupInstallation, "The authentication mode, the Pod Identity agent or the address family of an imported cluster is assumed", field.Warning, field.Note)
	ManagedProfile     = register("managed-profile", GroupInstallation, "A class with `spec.role` in an isolated VPC, where the controller cannot reach IAM", field.Error, field.Warning)
	NodeAccess         = register("node-access", GroupInstallation, "A node role needs cluster access that this library cannot give, or that conflicts with the access that it has", field.Error, field.Warning, field.Note)
	Nodegroup          = register("nodegroup", GroupInstallation, "An option of `AddNodegroupPool` is invalid, has no exact counterpart, or does not suit the cluster", field.Error, field.Warning, field.Note)
	ProfileRole        = warn("profile-role", GroupInstallation, "The role in a class's instance profile is unknown, so the controller cannot pass it")
	UnreadableResource = warn("unreadable-resource", GroupInstallation, "This version of the CDK keeps a construct's properties where the library does not find them")
	StackSize          = register("stack-size", GroupInstallation, "A stack is near CloudFormation's limits of size and resources, or past them", field.Error, field.Warning)
	SafeDefault        = note("safe-default", GroupInstallation, "Encryption, a volume or a budget was added, or user data was rewritten so that it runs")
	QueueKey           = register("queue-key", GroupInstallation, "The library grants, or cannot grant, the use of the interruption queue's key", field.Warning, field.Note)
)
