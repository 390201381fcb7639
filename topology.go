package cdkkarpenter

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
)

// dependsOnOurStack judges a stack that has something for our cluster, with the role that this uses, if any.
// References between stacks are not yet resolved, so it goes by what each stack is known to hold.
func (k *karpenter) dependsOnOurStack(stack *stackState, roleArn string) bool {
	if stack == k.home {
		return false
	}
	ours, theirs := k.branch(k.home, stack), k.branch(stack, k.home)
	isInOurs := func(c constructs.IConstruct) bool {
		return ours != nil && resourceOf(c) != nil && ours.encloses(k.stackOf(c))
	}
	access := k.accessOf(roleArn)
	usesOurRole := access != nil && isInOurs(access.role)
	switch {
	case theirs == nil:
		return usesOurRole
	case theirs.encloses(k.clusterStack), theirs.encloses(k.stackOf(k.vpc)), ours != nil && follows(ours.Stack, theirs.Stack):
		return false
	}
	return usesOurRole || isInOurs(k.cluster.Cluster) || isInOurs(k.vpc) || k.holdsObjects(theirs) || (ours != nil && follows(theirs.Stack, ours.Stack))
}

// clusterStackCanName reports whether the cluster's stack can refer to a construct without a cycle.
func (k *karpenter) clusterStackCanName(c constructs.IConstruct) bool {
	branch := k.branch(k.stackOf(c), k.clusterStack)
	return resourceOf(c) == nil || branch == nil || (!branch.encloses(k.home) && !k.holdsObjects(branch))
}

// branch is the outermost stack that encloses one stack and not the other, which is what CloudFormation orders against
// the other as a whole. It is nil if the first encloses the second.
func (k *karpenter) branch(of, apartFrom *stackState) (outermost *stackState) {
	for _, s := range k.stacks {
		if s.encloses(of) && !s.encloses(apartFrom) && (outermost == nil || s.encloses(outermost)) {
			outermost = s
		}
	}
	return outermost
}

func (k *karpenter) holdsObjects(stack *stackState) bool {
	for _, s := range k.stacks {
		if s.objects > 0 && stack.encloses(s) {
			return true
		}
	}
	return false
}

// follows reports whether the user has made one stack depend on another, directly or not.
func follows(stack, other awscdk.Stack) bool {
	earlier := *stack.Dependencies()
	for i := 0; i < len(earlier); i++ {
		for _, next := range *earlier[i].Dependencies() {
			if !slices.Contains(earlier, next) {
				earlier = append(earlier, next)
			}
		}
	}
	return slices.Contains(earlier, other)
}
