package cdkkarpenter

import (
	"errors"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// Object is what pools, classes and overlays have in common.
type Object interface {
	constructs.Construct
	// Name is the object's name in Kubernetes.
	Name() *string
	// MergeSpec is the escape hatch for fields newer than this library. It merges them, unchecked, into the
	// rendered spec: maps merge key by key, lists replace, and nil removes a field.
	MergeSpec(fields *map[string]interface{})

	state() *object
}

// ObjectMetadata is put on the Kubernetes object itself, not on nodes.
type ObjectMetadata struct {
	// Labels are the object's labels.
	Labels *map[string]*string
	// Annotations are the object's annotations.
	Annotations *map[string]*string
}

// object is the part of every pool, class and overlay construct that does not depend on its kind or its way in.
type object struct {
	draft

	self  constructs.Construct // the construct that embeds this
	k     *karpenter
	stack *stackState
	// resource is nil for an object that cannot be rendered. Synthesis then fails.
	resource      awscdk.CfnResource
	prerequisites []awscdk.CfnResource
	extraSpec     map[string]any
	variants      []*object // copies of this class, which MergeSpec reaches too
	size          int       // of its manifest, in bytes
}

// The constructs are named as the CDK's own are. For any other name, jsii searches all of the CDK's interfaces for
// methods that JavaScript may call, once for each construct.
type (
	nodePool    = jsiiProxy_NodePool
	nodeClass   = jsiiProxy_EC2NodeClass
	nodeOverlay = jsiiProxy_NodeOverlay

	jsiiProxy_NodePool struct {
		constructs.Construct
		object
	}
	jsiiProxy_EC2NodeClass struct {
		constructs.Construct
		object
		role awsiam.IRole
	}
	jsiiProxy_NodeOverlay struct {
		constructs.Construct
		object
	}
)

// draft is what a way in hands over.
type draft struct {
	model     manifest.Object
	locate    locator
	problems  field.Problems
	lifecycle lifecycle
	// ignored and imported know the values that the way in could not read, and has reported already.
	ignored          []field.Path
	imported         migrate.Imported
	classIsElsewhere bool
	userData         awsec2.UserData
}

func (d *draft) ignore(at field.Path) { d.ignored = append(d.ignored, at) }

// unexplained keeps one mistake from being reported twice.
func (d *draft) unexplained(found field.Problems) field.Problems {
	return d.imported.Unexplained(found.Outside(d.ignored...))
}

type objectKey struct {
	kind manifest.Kind
	name string
}

// placement is where an object's construct goes.
type placement struct {
	scope constructs.Construct
	id    string
}

// child places an object below a scope, under an id that cannot clash, so that a repeated name is ours to report.
func (k *karpenter) child(scope constructs.Construct, kind manifest.Kind, name string) placement {
	id := strings.ToLower(string(kind)) + "-" + token.Hide(name)
	unique := id
	for n := 2; k.childIDs[unique] || (scope != constructs.Construct(k) && scope.Node().TryFindChild(&unique) != nil); n++ {
		unique = id + "#" + strconv.Itoa(n)
	}
	k.childIDs[unique] = true
	return placement{scope, unique}
}

// placed checks the arguments of a New function, without which there is no construct to report on.
func placed(constructor string, scope constructs.Construct, id *string, on Karpenter) (*karpenter, placement) {
	if scope == nil || id == nil {
		panic(errors.New(constructor + ": got a nil scope or id, want both"))
	}
	if on == nil {
		panic(errors.New(*scope.Node().Path() + "/" + *id + ": Karpenter: got nil, want props with the result of NewKarpenter"))
	}
	return on.installation(), placement{scope, *id}
}

// attach makes self, which embeds o, a construct.
func (o *object) attach(k *karpenter, self constructs.Construct, at placement, d draft) {
	o.draft, o.self, o.k, o.stack = d, self, k, k.stackOf(at.scope)
	if k.finished {
		panic(errors.New(k.path + ": got " + at.id + " after synthesis, which would leave it unchecked; add all objects first"))
	}
	if o.stack.stage != k.home.stage {
		panic(errors.New(k.path + ": got " + at.id + " in " + o.stack.path + ", want a stack of the same stage"))
	}
	constructs.NewConstruct_Override(self, at.scope, &at.id)
	o.problems = append(o.problems, o.unexplained(migrate.Labels(o.model))...)
	k.objects = append(k.objects, o)
	k.gates = append(k.gates, chart.Gates(o.model)...)
}

func (o *object) Name() *string  { return new(o.model.Meta().Name) }
func (o *object) state() *object { return o }

func (o *object) MergeSpec(fields *map[string]interface{}) {
	plain, problems := values.Plain("MergeSpec", valueOf(fields))
	o.k.report(o.self, problems, asSpelled)
	extra, _ := plain.(map[string]any)
	for _, each := range append([]*object{o}, o.variants...) {
		each.extraSpec = values.Merge(each.extraSpec, extra)
		each.update()
		for name, value := range extra {
			if _, merges := value.(map[string]any); !merges {
				each.ignore(field.Path("spec").Child(name)) // what the checks would see there is gone
			}
		}
	}
}

func (o *object) dependOn(resources ...awscdk.CfnResource) {
	for _, resource := range resources {
		if o.resource != nil {
			o.resource.AddResourceDependency(resource, new("Karpenter's delete order"))
		}
	}
}
