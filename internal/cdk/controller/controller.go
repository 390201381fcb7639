// Package controller installs Karpenter's controller: its charts, queue, role and capacity, and the subnet tags.
package controller

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// Config is the user's props, checked and with their defaults filled in, and the place to install in.
type Config struct {
	*stacks.Layout
	Roles     *roles.Factory
	Network   cluster.Network
	Target    release.Target
	Lifecycle stacks.Lifecycle
	Helm      Helm
	Nodegroup Nodegroup

	// IRSA is false for Pod Identity.
	IRSA bool
	// OnFargate is true if the controller's pods run there.
	OnFargate bool
	// HasExternalNodes is true if the user says that the cluster has nodes which the app does not show.
	HasExternalNodes bool
	// CoreDNSOnFargate is nil where the user has not said.
	CoreDNSOnFargate *bool
	// fargateProfile is the controller's, if AddFargateProfile has made one.
	fargateProfile awscdk.CfnResource
	// own is what the library has made for the controller, and its role.
	own []constructs.IConstruct
	// InstallAgent allows adding the Pod Identity agent where the app lacks it.
	InstallAgent bool
	// CreateAssociation is false where the service account has its Pod Identity association from elsewhere.
	CreateAssociation bool
	// GivenRole and GivenQueue are the user's own, or nil.
	GivenRole  awsiam.IRole
	GivenQueue awssqs.IQueue
	// QueueKey encrypts the queue. It is nil where SQS does that with a key of its own.
	QueueKey awskms.IKey

	HandleInterruptions, IsolatedVpc, ZonalShift bool
	// WindowsSupport is nil where the user has not said.
	WindowsSupport *bool
	// SubnetTag is nil where subnets are not tagged.
	SubnetTag *Tag
	// TagsAreDeclined is true if the user has set TagSubnets to false.
	TagsAreDeclined bool

	hasNodegroup bool
	// association and tagger are nil unless Install has made them.
	association, tagger awscdk.CfnResource
}

// needs are what the controller cannot work without. They are created before its charts and deleted after them.
type needs = []constructs.IDependable

// keep notes constructs that are retained if the controller is.
func (c *Config) keep(made ...constructs.IConstruct) { c.own = append(c.own, made...) }

// Controller is what Install made.
type Controller struct {
	Config
	Interruptions
	Charts

	role  awsiam.IRole
	needs needs
	// values are the chart's, once Render has set them.
	values map[string]any
}

// Interruptions is how interruption events reach the controller.
type Interruptions struct {
	// Queue is nil where interruptions are not handled.
	Queue awssqs.IQueue
	// Rule is nil also where the queue is the user's own.
	Rule awsevents.CfnRule

	queueArn *string
}

// Install adds all that does not depend on the rest of the app. The controller may pass the node role to instances.
func Install(c Config, nodeRole awsiam.IRole) (*Controller, field.Problems) {
	interruptions, forQueue := c.addQueue()
	opening := c.openKeyToEvents()
	role, forRole := c.addRole(nodeRole, interruptions.queueArn)
	forTags, problems := c.tagSubnets()
	charts := c.addCharts()
	return &Controller{
		Config: c, Interruptions: interruptions, Charts: charts, role: role, needs: slices.Concat(forQueue, forRole, forTags),
	}, slices.Concat(opening, problems)
}

// Role is the role with which the controller calls AWS.
func (c *Controller) Role() awsiam.IRole { return c.role }

// Releases returns the charts, and the resource that is complete once the controller runs.
func (c *Controller) Releases() (charts []constructs.IConstruct, ready awscdk.CfnResource) {
	if c.CrdChart == nil {
		return []constructs.IConstruct{c.Chart}, c.chartResource
	}
	return []constructs.IConstruct{c.Chart, c.CrdChart}, c.chartResource
}

// Complete adds what depends on the rest of the app, and returns all that the controller cannot work without.
func (c *Controller) Complete(app cluster.Contents) ([]constructs.IDependable, field.Problems) {
	provider, ofProvider := c.oidcProvider()
	forDNS, ofDNS := c.addCoreDNSProfile(app)
	forWindows, ofWindows := c.setUpWindows(app)
	all := slices.Concat(c.needs, c.addPodIdentityAgent(app), provider, forDNS, forWindows)
	return all, slices.Concat(ofProvider, ofDNS, ofWindows, c.checkBundledCRDs())
}

// Retainable returns the resources of the charts, and all else that stays if they do. It comes after Complete.
func (c *Controller) Retainable() (charts []awscdk.CfnResource, uses []constructs.IConstruct) {
	charts = []awscdk.CfnResource{c.chartResource}
	if c.crdResource != nil {
		charts = append(charts, c.crdResource)
	}
	return charts, c.own
}
