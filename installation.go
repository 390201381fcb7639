package cdkkarpenter

import (
	"path"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/nodes"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/objects"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/protect"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/report"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// installation is the part of a Karpenter that does not depend on who runs its controller: the objects, the roles of
// their nodes, and the work that waits for synthesis.
type installation struct {
	layout  *stacks.Layout
	network cluster.Network
	target  release.Target
	// adopt is the default of each object's Adopt.
	adopt bool
	// isolatedVpc is true if the controller cannot reach IAM.
	isolatedVpc bool
	// ownCapacity is true if the controller has nodes or a Fargate profile of its own, and onFargate if it runs there.
	ownCapacity, onFargate bool
	// published are the names that Publish has exported it under.
	published []string
	// defaultUserData and defaultRole are those of Standards.ClassDefaults, or nil.
	defaultUserData awsec2.UserData
	defaultRole     awsiam.IRole

	protection protect.Options
	// keptRoles are those that KeepNodeRole was given.
	keptRoles []awsiam.IRole

	controller poolController
	roles      *roles.Factory
	nodes      *nodes.Nodes
	objects    *objects.Objects

	// call is where the user made the installation.
	call report.Call
	// problems are those of the installation itself that are found before synthesis.
	problems field.Problems
	report   report.Report
}

// poolController is what pools need of the controller that acts on them.
type poolController interface {
	// Role gets the grants for what classes refer to.
	Role() awsiam.IRole
	// Releases returns the controller's charts, and the resource that objects wait for. Either may be nil.
	Releases() (charts []constructs.IConstruct, ready awscdk.CfnResource)
	// Complete adds what depends on the rest of the app, and returns all that the controller cannot work without.
	Complete(app cluster.Contents) ([]constructs.IDependable, field.Problems)
	// Render turns on the feature gates that the objects need.
	Render(gates []string) field.Problems
	// Held returns what running nodes need of it.
	Held() []stacks.Held
	// Check changes nothing.
	Check(app cluster.Contents) field.Problems
}

// pathOf checks the arguments that every constructor has, and returns the path that its construct will have.
func pathOf(constructor string, scope constructs.Construct, id *string) string {
	if scope == nil || id == nil {
		report.Panic("%s: got a nil scope or id, want both", constructor)
	}
	return path.Join(cdkx.Path(scope), *id)
}

// makeParts finds the stacks of the construct that embeds the installation, and makes the parts that every kind has.
func (in *installation) makeParts(self constructs.Construct, path string, on *cluster.Cluster, boundary awsiam.IManagedPolicy) {
	in.layout, in.call = stacks.NewLayout(self, path, on), report.Caller()
	if !token.InString(in.layout.Region) {
		in.target.Region = in.layout.Region
	}
	environment := append(in.layout.CheckStack(in.layout.ClusterStack), in.layout.Home.CheckHandler("Cluster", on.HandlerArn)...)
	report.PanicOnErrors(path, environment)
	in.problems = append(in.problems, environment...)
	in.roles = &roles.Factory{Layout: in.layout, Boundary: boundary}
	in.nodes = nodes.New(in.roles)
	in.objects = objects.New(in.layout, in.network)
}

func (in *installation) core() *installation { return in }

// reportAtCall names the line of the user's current call, where in.problems would name the constructor's.
func (in *installation) reportAtCall(problems ...field.Problems) {
	in.report.Add(in.layout.Scope, report.Caller(), slices.Concat(problems...))
}
