package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/edit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hosting"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/offering"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/snapshot"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// hosts are the Fargate profiles and managed node groups that the templates give a cluster.
type hosts struct {
	fargate hosting.Selectors
	groups  []*nodegroup
}

// nodegroup has made-up nodes for a managed node group: as many as its desired size, each of its first type.
type nodegroup struct {
	name, instanceType string
	// sample is like each of nodes, of which there may be none.
	sample *kube.Node
	nodes  []*kube.Node
}

// resourcesOf returns the templates' resources of some types that belong to the snapshot's cluster.
func resourcesOf(snap *snapshot.Snapshot, types ...string) []assembly.Resource {
	app := snap.Sources().App
	if app == nil {
		return nil
	}
	return slices.DeleteFunc(app.Resources(types...), func(r assembly.Resource) bool { return !snap.InTemplates.IsTargetOf(r) })
}

// property reads one property. A part that only the deploy knows stays at its zero value.
func property[T any](r assembly.Resource, path ...string) (value T) {
	resolved, _ := r.Get(path...)
	_ = json.Unmarshal([]byte(edit.JSONText(resolved)), &value)
	return value
}

func readHosts(snap *snapshot.Snapshot) (h hosts) {
	for _, r := range resourcesOf(snap, edit.FargateType, edit.CustomFargateType) {
		h.fargate = slices.Concat(h.fargate, property[hosting.Selectors](r, "Selectors"), property[hosting.Selectors](r, "Config", "selectors"))
	}
	for _, r := range resourcesOf(snap, edit.NodegroupType) {
		h.groups = append(h.groups, readNodegroup(snap, r))
	}
	return h
}

// ChangesHosts reports whether two sets of templates differ in the capacity that is not in Karpenter's objects.
func ChangesHosts(before, after *snapshot.Snapshot) bool {
	if before.Sources().App == nil || after.Sources().App == nil {
		return false
	}
	return !reflect.DeepEqual(readHosts(before), readHosts(after)) ||
		!slices.Equal(edit.BuiltInPools(before.InTemplates.Resource), edit.BuiltInPools(after.InTemplates.Resource))
}

var taintEffects = map[string]string{"NO_SCHEDULE": "NoSchedule", "NO_EXECUTE": "NoExecute", "PREFER_NO_SCHEDULE": "PreferNoSchedule"}

// maxGroupSize is the most nodes that Kubernetes supports.
const maxGroupSize = 5000

func readNodegroup(snap *snapshot.Snapshot, r assembly.Resource) *nodegroup {
	g := &nodegroup{name: cmp.Or(r.Text("NodegroupName"), r.ID), sample: &kube.Node{}}
	if types := property[[]string](r, "InstanceTypes"); len(types) > 0 {
		g.instanceType = types[0]
	} else if property[map[string]any](r, "LaunchTemplate") == nil {
		g.instanceType = "t3.medium" // This is the default of EKS.
	}
	g.describe(snap, r.Text("AmiType"))
	maps.Copy(g.sample.Labels, property[map[string]string](r, "Labels"))
	g.sample.Labels[labelNodegroup], g.sample.Labels[labelGroupCapacity] = g.name, cmp.Or(r.Text("CapacityType"), "ON_DEMAND")
	for _, taint := range property[[]kube.Taint](r, "Taints") {
		taint.Effect = taintEffects[taint.Effect]
		g.sample.Spec.Taints = append(g.sample.Spec.Taints, taint)
	}

	size, err := strconv.Atoi(r.Text("ScalingConfig", "DesiredSize"))
	if err != nil {
		size = 2 // This is the default of EKS too.
	}
	subnets := property[[]string](r, "Subnets")
	for i := range min(size, maxGroupSize) {
		node := *g.sample
		node.Name, node.Labels = fmt.Sprintf("%s-%d", g.name, i), maps.Clone(node.Labels)
		node.Labels[requirement.LabelHostname], node.Labels[requirement.LabelZone] = node.Name, zoneOfNode(snap, subnets, i)
		g.nodes = append(g.nodes, &node)
	}
	return g
}

// describe gives the sample the labels and the room of its type. One of a type that is not known has room for everything.
func (g *nodegroup) describe(snap *snapshot.Snapshot, amiType string) {
	arch, system := manifest.AMD64, manifest.Linux
	if strings.Contains(amiType, "ARM_64") {
		arch = manifest.ARM64
	}
	if strings.HasPrefix(amiType, "WINDOWS") {
		system = manifest.Windows
	}
	room := kube.Resources{}
	t, isKnown := plainType(snap, g.instanceType)
	resources := []string{offering.CPU, offering.Memory, offering.Pods, offering.Storage}
	for _, plugin := range devicePlugins {
		resources = append(resources, plugin.resource)
	}
	for _, resource := range resources {
		if room[resource] = kube.MaxQuantity; isKnown && resource != offering.Storage {
			room[resource], arch = t.Allocatable(resource), t.Arch
		}
	}
	g.sample.Labels = map[string]string{requirement.LabelArch: arch, requirement.LabelOS: system, requirement.LabelInstanceType: g.instanceType}
	g.sample.Status = kube.NodeStatus{Capacity: room, Allocatable: room, Conditions: kube.Conditions{{Type: "Ready", Status: "True"}}}
}

// plainType returns a type as the default image makes it.
func plainType(snap *snapshot.Snapshot, name string) (offering.Type, bool) {
	class, pool := &manifest.EC2NodeClass{}, &manifest.NodePool{}
	class.Spec.AMISelectorTerms = []manifest.AMITerm{manifest.Alias(manifest.AL2023, "latest")}
	pool.Spec.Template.Spec.NodeClassRef = manifest.ClassRef("")
	in := offering.Installation{Objects: []manifest.Object{class, pool}, Target: snap.Target, Table: snap.Set.Instances}
	return offering.OnePool(in, "").Type(name)
}

// zoneOfNode deals a group's nodes out to its subnets, as Auto Scaling does.
func zoneOfNode(snap *snapshot.Snapshot, subnets []string, node int) string {
	if len(subnets) == 0 {
		subnets = make([]string, 3)
	}
	i := node % len(subnets)
	if zone := snap.Set.ZoneOf(subnets[i]); zone != "" {
		return zone
	}
	return fmt.Sprintf("%s%c", cmp.Or(snap.Target.Region, "zone-"), 'a'+i%26)
}

// groupFor returns the first group whose labels and taints admit a pod, or nil.
func (h hosts) groupFor(pod *kube.Pod) *nodegroup {
	isSelected := func(node *kube.Node) bool { return selects(pod, node.Name, node.Labels) }
	for _, g := range h.groups {
		if (isSelected(g.sample) || slices.ContainsFunc(g.nodes, isSelected)) && tolerates(pod, g.sample.Spec.Taints) {
			return g
		}
	}
	return nil
}

// hasGroupsNamed takes a result of selectsOtherCapacity, and reports whether that allows only the templates' groups.
func (h hosts) hasGroupsNamed(places string) bool {
	for place := range strings.SplitSeq(places, " or ") {
		if !slices.ContainsFunc(h.groups, func(g *nodegroup) bool { return g.name == strings.TrimPrefix(place, "node group ") }) {
			return false
		}
	}
	return true
}

func (g *nodegroup) whyFull() string {
	size := strconv.Itoa(len(g.nodes))
	if g.instanceType != "" && !token.InString(g.instanceType) {
		size += " " + g.instanceType
	}
	return fmt.Sprintf("no pool takes it, and node group %s has no place left on its %s nodes", g.name, size)
}
