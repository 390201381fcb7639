package cdkkarpenter

import (
	"errors"
	"path"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Karpenter is one installation of Karpenter on one cluster.
//
// To depend on it is to depend on its running controller. Do not make it depend on the cluster: the charts sit
// below the cluster, so that would be a cycle, and it already waits for all that it needs.
type Karpenter interface {
	constructs.Construct

	// AddProvisioner adds a pool and a class, both named id, and returns the pool. Specs may be nil.
	// The id holds lower-case letters, digits, "-" and ".", and at most 63 of them.
	AddProvisioner(id *string, specs *ProvisionerSpecs) NodePool
	// AddNodePool adds a pool to this construct's stack.
	AddNodePool(id *string, props *NodePoolProps) NodePool
	// AddEC2NodeClass adds a class to this construct's stack. Props may be nil.
	AddEC2NodeClass(id *string, props *EC2NodeClassProps) EC2NodeClass
	// AddNodeOverlay adds an overlay to this construct's stack, and turns its feature gate on.
	AddNodeOverlay(id *string, props *NodeOverlayProps) NodeOverlay
	// AddYaml adds the objects of a YAML or JSON text, migrated to v1 if they are older. Options may be nil.
	// A pool's class may come from another call, earlier or later.
	AddYaml(text *string, options *YamlOptions) *YamlObjects
	// AddYamlFile is AddYaml for a file, whose name then appears in messages.
	AddYamlFile(path *string, options *YamlOptions) *YamlObjects
	// AddNodegroupPool adds a pool and a class, both named id, that stand in for a managed node group.
	// Each option is carried over or reported.
	AddNodegroupPool(id *string, options *awseks.NodegroupOptions) NodePool

	// ControllerRole is the role with which the controller calls AWS.
	ControllerRole() awsiam.IRole
	// NodeRole is the default role of Linux nodes.
	NodeRole() awsiam.IRole
	// InstanceProfile holds NodeRole.
	InstanceProfile() awsiam.IInstanceProfile
	// InterruptionQueue is nil where HandleInterruptions is off.
	InterruptionQueue() awssqs.IQueue
	// Chart is the controller's release: a HelmChart of the cluster's module.
	Chart() constructs.Construct
	// CrdChart is the release of the CRDs, or nil where InstallCrds is off.
	CrdChart() constructs.Construct

	installation() *karpenter
}

type karpenter struct {
	constructs.Construct

	settings
	path         string
	finished     bool
	problems     field.Problems
	errors       []string // in their final wording; synthesis reports them
	stacks       map[string]*stackState
	home         *stackState
	clusterStack *stackState

	controllerRole awsiam.IRole
	nodeRole       awsiam.IRole
	windowsRole    awsiam.IRole
	profile        awsiam.IInstanceProfile
	profileName    string
	createdRoles   []createdRole
	roleIDs        map[string]string // by ARN
	retained       []awscdk.CfnResource
	nodeAccess     []*nodeAccess
	queue          awssqs.IQueue
	chart          constructs.Construct
	chartResource  awscdk.CfnResource
	crdChart       constructs.Construct
	gates          []string

	objects  []*object
	byName   map[objectKey]*object
	childIDs map[string]bool
	variants []pendingVariant

	// prerequisites are what the controller cannot work without. They are created before its chart and deleted after.
	prerequisites []constructs.IDependable
}

// NewKarpenter installs Karpenter on a cluster. It panics with an error that lists what is wrong with the props.
func NewKarpenter(scope constructs.Construct, id *string, props *KarpenterProps) Karpenter {
	if scope == nil || id == nil {
		panic(errors.New("NewKarpenter: got a nil scope or id, want both"))
	}
	k := &karpenter{
		stacks: map[string]*stackState{}, roleIDs: map[string]string{}, byName: map[objectKey]*object{}, childIDs: map[string]bool{},
	}
	k.path = path.Join(*scope.Node().Path(), *id)
	k.settings, k.problems = readProps(props)
	k.claimCluster()
	k.panicOnErrors()

	constructs.NewConstruct_Override(k, scope, id) // only now: jsii tries to fill an embedded struct that is zero
	k.home = k.stackOf(k)
	k.clusterStack = k.stackOf(k.cluster.Cluster)
	if region := *k.home.Region(); !token.InString(region) {
		k.target.Region = region
	}

	k.addControllerCapacity()
	k.addNodeRole()
	k.addQueue()
	k.addControllerRole()
	k.tagSubnets()
	k.addCharts()
	k.finishAtSynthesis()
	return k
}

// Karpenter_IsConstruct reports whether x is a construct of any kind.
func Karpenter_IsConstruct(x interface{}) *bool {
	_, ok := x.(constructs.IConstruct)
	return &ok
}

func (k *karpenter) ControllerRole() awsiam.IRole             { return k.controllerRole }
func (k *karpenter) NodeRole() awsiam.IRole                   { return k.nodeRole }
func (k *karpenter) InstanceProfile() awsiam.IInstanceProfile { return k.profile }
func (k *karpenter) InterruptionQueue() awssqs.IQueue         { return k.queue }
func (k *karpenter) Chart() constructs.Construct              { return k.chart }
func (k *karpenter) CrdChart() constructs.Construct           { return k.crdChart }
func (k *karpenter) installation() *karpenter                 { return k }

// claimCluster leaves a mark below the cluster, since two controllers would fight over its nodes.
func (k *karpenter) claimCluster() {
	if k.cluster == nil {
		return
	}
	const mark = "cdkkarpenter"
	if k.cluster.Node().TryFindChild(new(mark)) != nil {
		k.problems.Errorf(ruleProps, "Cluster", "%s already has a Karpenter, and a cluster can have only one", k.cluster.path)
	} else if len(k.problems.Only(field.Error)) == 0 {
		constructs.NewConstruct(k.cluster.scope(), new(mark))
	}
}

func (k *karpenter) require(prerequisites ...constructs.IDependable) {
	k.prerequisites = append(k.prerequisites, prerequisites...)
}
