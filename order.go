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
	k.require(k.vpc)
	for _, subnet := range k.subnets {
		k.require(subnet)
	}
	for _, s := range found.supports {
		k.awaitSupport(s)
	}
	for _, controller := range found.loadBalancerControllers {
		k.awaitLoadBalancerController(controller, found)
	}
	k.chart.Node().AddDependency(k.prerequisites...)
	if k.crdChart != nil {
		k.crdChart.Node().AddDependency(k.prerequisites...) // which gives a new identity time to spread
	}

	chart := resourceOf(k.chart)
	for _, o := range k.objects {
		o.dependOn(o.prerequisites...)
		if class := k.classOf(o); class != nil && class.resource != nil {
			o.dependOn(class.resource)
		} else {
			o.dependOn(chart)
		}
	}
}

func (k *karpenter) classOf(o *object) *object {
	if pool, ok := o.model.(*manifest.NodePool); ok {
		return k.byName[objectKey{manifest.KindEC2NodeClass, pool.Spec.Template.Spec.NodeClassRef.Name}]
	}
	return nil
}

// awaitSupport puts something before the controller or, where that would be a cycle, before the classes that can wait.
func (k *karpenter) awaitSupport(s support) {
	if k.isAwaitedBy(s.IConstruct) {
		return
	}
	stack := k.stackOf(s.IConstruct)
	if k.comesFirst(stack, s.roleArn) {
		k.require(s.IConstruct)
		return
	}
	var exposed []string
	for _, o := range k.objects {
		switch {
		case o.model.Kind() != manifest.KindEC2NodeClass || o.resource == nil:
		case stack.encloses(o.stack) || (o.stack.top != k.home.top && stack.objects == 0):
			o.resource.Node().AddDependency(s.IConstruct)
		default:
			exposed = append(exposed, o.model.Meta().Name)
		}
	}
	if len(exposed) > 0 {
		k.problems.Warnf(ruleDeleteOrder, "", "the controller may need %s, but that stack depends on this one and is deleted first, "+
			"which can strand the nodes of class %q; put Karpenter in a stack of its own, after that one", *s.Node().Path(), exposed[0])
	}
}

// comesFirst reports whether our stack can depend on another. References between stacks are not yet resolved, so
// this goes by what each stack is known to hold.
func (k *karpenter) comesFirst(stack *stackState, roleArn string) bool {
	clusterStack := k.stackOf(k.cluster.Cluster)
	if stack.encloses(k.home) || stack == clusterStack || stack == k.stackOf(k.vpc) {
		return true
	}
	holdsCluster := k.cluster.owned && k.home.encloses(clusterStack)
	dependsOnUs := (holdsCluster && !k.home.encloses(stack)) ||
		(k.cluster.owned && k.home.top == clusterStack.top && stack.top != k.home.top) ||
		stack.objects > 0 ||
		(k.props.NodeRole == nil && roleArn == *k.nodeRole.RoleArn()) ||
		slices.Contains(*stack.Dependencies(), k.home.Stack)
	return !dependsOnUs
}

// isAwaitedBy reports whether the user has made a construct, or its parent, wait for Karpenter.
func (k *karpenter) isAwaitedBy(c constructs.IConstruct) bool {
	dependencies := slices.Concat(*c.Node().Dependencies(), *c.Node().Scope().Node().Dependencies())
	return slices.ContainsFunc(dependencies, func(d constructs.IConstruct) bool {
		_, isObject := d.(Object)
		return isObject || d == constructs.IConstruct(k.chart)
	})
}

// awaitLoadBalancerController puts its webhook up before our chart's Service. But where it has no nodes other than
// those that Karpenter will launch, each would wait for the other, so it goes second.
func (k *karpenter) awaitLoadBalancerController(controller constructs.IConstruct, found *survey) {
	ownPods := podSelector{Namespace: "kube-system", Labels: map[string]string{"app.kubernetes.io/name": "aws-load-balancer-controller"}}
	if k.props.ControllerCapacity == "" || !k.cluster.owned || found.generalNodes > 0 || found.fargateSelects(ownPods) {
		if !k.isAwaitedBy(controller) && k.comesFirst(k.stackOf(controller), "") {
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
