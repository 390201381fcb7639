package cdkkarpenter

import (
	"slices"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// setOrder makes the stack go away cleanly. CloudFormation deletes in reverse order of dependency, and only the
// deletion of a class waits for its instances. So a pool depends on its class, a class on the controller, and the
// controller on all that it needs in order to terminate them.
func (k *karpenter) setOrder(found *survey) {
	k.awaitOidcProvider()
	k.require(k.vpc)
	for _, subnet := range k.subnets {
		k.require(subnet)
	}
	for _, s := range found.supports {
		k.awaitSupport(s, found)
	}
	for _, controller := range found.loadBalancerControllers {
		k.awaitLoadBalancerController(controller, found)
	}
	k.chart.Node().AddDependency(k.prerequisites...)
	if k.crdChart != nil {
		k.crdChart.Node().AddDependency(k.prerequisites...) // which gives a new identity time to spread
	}

	for _, o := range k.objects {
		o.dependOn(o.prerequisites...)
		if k.classOf(o) == nil {
			o.dependOn(k.chartResource)
		}
	}
	// The pools come last, so that one in the wrong stack is what gets reported.
	for _, o := range k.objects {
		if class := k.classOf(o); class != nil && class.resource != nil {
			o.followClass(class)
		}
	}
}

func (o *object) followClass(class *object) {
	at := atNode.Child("nodeClassRef").Child("name")
	if attempt(func() { o.dependOn(class.resource) }) != nil {
		o.problems.Errorf(ruleDeleteOrder, at, "the class is in %s, which depends on this pool's stack; put the pool there, or in a later stack", class.stack.path)
	}
	if o.lifecycle.retains() && !class.lifecycle.retains() {
		o.problems.Warnf(ruleDeleteOrder, at, "the pool is retained and class %q is not, so deleting the class, as a rollback may, "+
			"would wait for ever on the pool's nodes; retain or adopt the class too", class.model.Meta().Name)
	}
}

func (k *karpenter) classOf(o *object) *object {
	if pool, ok := o.model.(*manifest.NodePool); ok {
		return k.byName[objectKey{manifest.KindEC2NodeClass, pool.Spec.Template.Spec.NodeClassRef.Name}]
	}
	return nil
}

// awaitSupport puts something before the controller or, where that would be a cycle, before the classes that can wait.
func (k *karpenter) awaitSupport(s support, found *survey) {
	if !s.late {
		k.require(s.IConstruct)
		return
	}
	stack := k.stackOf(s.IConstruct)
	var exposed []string
	for _, o := range k.objects {
		switch {
		case o.model.Kind() != manifest.KindEC2NodeClass || o.resource == nil:
		case stack.encloses(o.stack) && !k.home.encloses(o.stack), stack == o.stack, o.stack.top != k.home.top && stack.objects == 0:
			o.resource.Node().AddDependency(s.IConstruct)
		default:
			exposed = append(exposed, o.model.Meta().Name)
		}
	}
	// The controller survives the loss of some nodes if it has others, unless they take a role's access with them.
	early := found.nodes()
	spare := s.nodes != nil && (k.onFargate || early.general+early.critical > 0) && k.accessOf(s.roleArn) == nil
	if len(exposed) > 0 && !spare {
		k.problems.Warnf(ruleDeleteOrder, "", "the controller may need %s, but that stack depends on this one and is deleted first, "+
			"which can strand the nodes of class %q; put Karpenter in a stack of its own, after that one", *s.Node().Path(), exposed[0])
	}
}

// waitsForUs returns a test for whether the user has made a construct, or a scope of it, wait for this installation,
// directly or not. To wait for such a construct would be a cycle.
func (k *karpenter) waitsForUs() func(constructs.IConstruct) bool {
	known := map[constructs.IConstruct]bool{nil: false, k.home.Stack: false, k.chart: true}
	if k.crdChart != nil {
		known[k.crdChart] = true
	}
	for _, o := range k.objects {
		known[o.self] = true
	}
	var waits func(constructs.IConstruct) bool
	waits = func(c constructs.IConstruct) bool {
		if _, seen := known[c]; !seen {
			known[c] = false // dependencies may lead back here
			node := c.Node()
			known[c] = slices.ContainsFunc(*node.Dependencies(), waits) || waits(node.Scope())
		}
		return known[c]
	}
	return waits
}

// awaitLoadBalancerController puts its webhook up before our chart's Service. But where it has no nodes other than
// those that Karpenter will launch, each would wait for the other, so it goes second.
func (k *karpenter) awaitLoadBalancerController(controller constructs.IConstruct, found *survey) {
	ownPods := podSelector{Namespace: "kube-system", Labels: map[string]string{"app.kubernetes.io/name": "aws-load-balancer-controller"}}
	if k.props.ControllerCapacity == "" || !k.cluster.owned || found.nodes().general > 0 || found.fargateSelects(ownPods) {
		if !k.dependsOnOurStack(k.stackOf(controller), "") {
			k.require(controller)
		}
		return
	}
	stack, waits := k.stackOf(controller), false
	for _, o := range k.objects {
		if o.model.Kind() == manifest.KindNodePool && o.stack == stack && o.resource != nil {
			controller.Node().AddDependency(o.resource)
			waits = true
		}
	}
	if !waits {
		k.problems.Warnf(ruleControllerCapacity, "ControllerCapacity", "the load balancer controller has no node to run on, so its "+
			"chart would wait in vain; add a pool to its stack, %s, or give the cluster untainted nodes", stack.path)
	}
}
