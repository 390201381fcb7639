package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/objects"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
)

// NodeOverlay changes the price or the resources that Karpenter assumes for some instance types.
// It is an alpha feature of Karpenter.
type NodeOverlay interface {
	Object
	isNodeOverlay()
}

// NodeOverlayProps configures an overlay.
type NodeOverlayProps struct {
	// Karpenter is the installation. NewNodeOverlay requires it; AddNodeOverlay fills it in.
	Karpenter Karpenter
	// Name is the overlay's name in Kubernetes. It must be known at synthesis.
	// Default: the id.
	Name *string
	// Requirements select the instance types.
	// Default: all.
	Requirements *[]*Requirement
	// Price replaces the hourly price, as in "0.25". Do not set it together with PriceAdjustment.
	Price *string
	// PriceAdjustment changes the price by an amount or a percentage, with its sign: "+0.10", "-20%".
	PriceAdjustment *string
	// Capacity adds extended resources, such as "smarter-devices/fuse", by Kubernetes quantities.
	Capacity *map[string]*string
	// Weight, from 1 to 10,000, gives this overlay priority over those with a lower weight.
	// Default: the lowest priority.
	Weight *float64
	// Metadata goes on the NodeOverlay object.
	Metadata *ObjectMetadata
	// Adopt overwrites an overlay of this name that is already in the cluster.
	// Default: the installation's Adopt.
	Adopt *bool
	// RemovalPolicy says whether the overlay stays when it leaves the stack.
	// Default: DESTROY; RETAIN with Adopt.
	RemovalPolicy awscdk.RemovalPolicy
}

func (*nodeOverlay) isNodeOverlay() {}

// NewNodeOverlay adds an overlay to any stack. Its props must have Karpenter set.
func NewNodeOverlay(scope constructs.Construct, id *string, props *NodeOverlayProps) NodeOverlay {
	in, at := placeOf("NewNodeOverlay", scope, id, opt.Value(props).Karpenter)
	return in.newNodeOverlay(at, in.draftNodeOverlay(*id, props))
}

func (in *installation) AddNodeOverlay(id *string, props *NodeOverlayProps) NodeOverlay {
	return in.newNodeOverlay(in.placeBelow(manifest.KindNodeOverlay, opt.Value(id)), in.draftNodeOverlay(opt.Value(id), new(opt.Value(props))))
}

func (in *installation) newNodeOverlay(at objects.Place, d draft) *nodeOverlay {
	overlay := &nodeOverlay{}
	overlay.attach(in, overlay, at, d)
	in.objects.Emit(overlay.placed)
	return overlay
}

func (in *installation) draftNodeOverlay(id string, props *NodeOverlayProps) draft {
	c := in.typedConverter(field.Origins{}, nil, props.Karpenter, props.Name)
	overlay := &manifest.NodeOverlay{Metadata: c.metadata(opt.Or(props.Name, id), props.Metadata), Spec: manifest.NodeOverlaySpec{
		Requirements:    each(c, "spec.requirements", props.Requirements, c.requirement),
		Price:           opt.Value(props.Price),
		PriceAdjustment: opt.Value(props.PriceAdjustment),
		Capacity:        c.textMap("spec.capacity", props.Capacity),
		Weight:          opt.Copy(props.Weight),
	}}
	return c.draft(overlay, opt.Or(props.Adopt, in.adopt), props.RemovalPolicy)
}
