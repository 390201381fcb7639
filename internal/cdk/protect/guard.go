package protect

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/guard"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// addRecord comes first, so that a deploy is refused early. If every logical ID changes, it fails on its own name.
func (s *stack) addRecord(class manifest.Kind) awscdk.CfnResource {
	in := s.in
	record := s.newResource("Guard", stacks.Guard.For(s.key), in.Pattern(s.Stack).WithManifest(s.record.Objects(class)))
	alwaysDeleted.Apply(record)
	dependOn(record, cdkx.ResourceOf(cdkx.Child(in.Cluster, cdkx.ClusterKubectlBarrier)))
	if s.Stack != in.Home {
		dependOn(record, in.Ready, in.homeLatch)
	}
	if network := in.NetworkOf(s.Stack); network != nil {
		cdkx.Node(record).AddDependency(network...)
	}
	return record
}

// found is what the stack's deploy must know of the controllers. The key changes when it must look again.
func (s *stack) found() (found guard.Found, key string, isNeeded bool) {
	if s.Stack == s.in.Home && s.in.Found.Installs {
		return s.in.Found, "", true
	}
	for _, noted := range s.record.Holds[guard.Noted] {
		if noted.Kind() == guard.Gate {
			key += noted.Name()
		}
	}
	return guard.Found{}, key, key != ""
}

func (s *stack) addProposal(record awscdk.CfnResource) awscdk.CfnResource {
	in := s.in
	found, key, isNeeded := s.found()
	if isNeeded {
		look := in.Pattern(s.Stack).Get("deployments", guard.ControllersSelector, guard.ControllersPath, lookSeconds)
		controllers := s.newResource("Controllers", stacks.MayDeploy.For("Controllers").Once(s.key, key), look)
		dependOn(controllers, record) // which also gives the new policies time to come into force
		found.Controllers = cdkx.ValueOf(controllers)
	}
	name := stacks.MayDeploy.Once(s.key, s.record.Proposal(guard.Found{}))
	proposal := s.patchRecord("MayDeploy", name, s.record.Proposal(found), "{}")
	neverUndone.Apply(proposal)
	dependOn(proposal, record)

	for _, held := range in.Held {
		if held.Stack == s.Stack {
			dependOn(held.InPlace, proposal)
		}
	}
	if s.Stack == in.Home {
		for _, chart := range in.Charts {
			cdkx.Node(chart).AddDependency(proposal)
		}
	}
	return proposal
}

// addLatch comes after all that nodes need, and before the objects. A destroy goes the other way.
func (s *stack) addLatch(proposal awscdk.CfnResource) awscdk.CfnResource {
	in := s.in
	latch := s.patchRecord("Latch", stacks.Latch.For(s.key), s.record.Commit(), guard.Close())
	alwaysDeleted.Apply(latch)
	dependOn(latch, proposal)
	if s.Stack == in.Home {
		dependOn(latch, in.Ready)
		if in.Charts != nil {
			in.homeLatch = latch
		}
	}
	if in.LatchCanWait(s.Stack) {
		dependOn(latch, s.needsOfClasses()...)
	}
	for _, o := range s.objects {
		if class := in.ClassOf(o); class == nil || class.Stack != s.Stack {
			o.Follows = latch
		}
	}
	return latch
}

// needsOfClasses leaves out the instance profiles, to which the latch refers anyway.
func (s *stack) needsOfClasses() (needs []awscdk.CfnResource) {
	add := func(need awscdk.CfnResource) {
		if !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	for _, held := range s.in.Held {
		if held.Stack == s.Stack && held.Key.Kind() == guard.Access && held.Resource != nil && s.in.StackOf(held.Resource) == s.Stack {
			add(held.Resource)
		}
	}
	for _, c := range s.candidates {
		if len(c.classes) > 0 && !s.in.Waits(c.CfnResource) {
			add(c.CfnResource)
		}
	}
	for _, o := range s.objects {
		for _, need := range s.in.ForClass[o] {
			add(need)
		}
	}
	return needs
}

func (s *stack) patchRecord(id string, name stacks.Name, apply, restore string) awscdk.CfnResource {
	return s.newResource(id, name, s.in.Pattern(s.Stack).Patch(s.record.Object(), apply, restore))
}
