package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/hosting"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/offering"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/schedule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/workload"
)

// The labels of nodes that are not Karpenter's.
const (
	labelNodegroup     = "eks.amazonaws.com/nodegroup"
	labelGroupCapacity = "eks.amazonaws.com/capacityType"
	labelEksctlGroup   = "alpha.eksctl.io/nodegroup-name"
)

const fargate = "Fargate"

func fargatePod(pod *kube.Pod) hosting.Pod {
	return hosting.Pod{Namespace: pod.Namespace, Labels: pod.Labels}
}

// takenByFargate reports whether pods are Fargate's to place. It takes all that a profile selects, whatever else they ask for.
func (p *planner) takenByFargate(a *answer, batch workload.Batch) bool {
	pod := batch.Pod
	switch {
	case pod.Spec.SchedulerName == "fargate-scheduler" || p.hosts.fargate.Select(fargatePod(pod)):
		if lacking := fargateLacks(pod.Spec); lacking != "" {
			a.refuse("a Fargate profile selects it, and Fargate has no "+lacking, "narrow the profile, or use another namespace")
		} else {
			a.place(Place{Outside: fargate}, batch.Count)
		}
	case p.hosts.fargate.MaySelect(fargatePod(pod)):
		a.doubt(offering.AtDeployTime("whether a Fargate profile selects it"), "give the value with --set")
	default:
		return false
	}
	return true
}

func fargateLacks(spec *kube.PodSpec) string {
	for _, c := range spec.Containers {
		if c.Resources.Requests[nvidiaGPU] > 0 {
			return "GPUs"
		}
		if spec.HostNetwork || slices.ContainsFunc(c.Ports, func(port kube.Port) bool { return port.HostPort != 0 }) {
			return "host network or host ports"
		}
	}
	return ""
}

// placeOutside finds a place for the groups of which no pool takes any pod.
//
// A template's node groups get only such pods. The add-ons that fill those nodes are in no template, so counting on
// their room for other pods would leave out nodes and cost.
func (p *planner) placeOutside(homeless []int, result *schedule.Result) {
	var hosted []schedule.Group
	var owners []*answer
	for _, i := range homeless {
		a, group := p.owners[i], p.groups[i]
		selected := selectsOtherCapacity(group.Pod)
		switch {
		case p.hasOtherNodes:
			p.fail(i, result.Groups[i].Reason)
		case p.hosts.groupFor(group.Pod) != nil && (selected != "" || isTurnedAway(result.Groups[i].Reason)):
			hosted, owners = append(hosted, group), append(owners, a)
		case selected != "" && !p.hosts.hasGroupsNamed(selected):
			a.place(Place{Outside: selected}, group.Count)
			a.remark("it runs outside Karpenter, on " + selected + ", whose room is not in the sources")
		case selected != "":
			a.refuse("it selects "+selected+", whose labels or taints keep it away", "change its selector or tolerations")
		default:
			p.fail(i, result.Groups[i].Reason)
		}
	}
	if len(hosted) > 0 {
		p.placeOnNodegroups(hosted, owners)
	}
}

// isTurnedAway reports whether a pod is not meant for any pool, as opposed to finding no room in one.
func isTurnedAway(reason schedule.Reason) bool {
	return slices.Contains([]schedule.Constraint{schedule.Taint, schedule.Selector, schedule.NoPool}, reason.Constraint)
}

func (a *answer) remark(text string) {
	if a.Verdict == Fits {
		a.Reason = text
	}
}

func (p *planner) placeOnNodegroups(groups []schedule.Group, owners []*answer) {
	objects := p.objects
	objects.Nodes, objects.NodeClaims, objects.Pods = nil, nil, nil
	for _, group := range p.hosts.groups {
		objects.Nodes = append(objects.Nodes, group.nodes...)
	}
	noPools := offering.New(offering.Installation{Target: p.catalog.Target, Table: p.catalog.Table})
	for i, outcome := range schedule.New(Input(noPools, &objects, p.workloads)).Plan(groups).Groups {
		for _, place := range outcome.Places {
			owners[i].place(placeOf(place.Node.Labels), place.Count)
		}
		if outcome.Unplaced > 0 {
			owners[i].refuse(p.hosts.groupFor(groups[i].Pod).whyFull(), "raise the group's desired size, or let the pods use a pool")
		}
	}
}

// selectsOtherCapacity names the capacity outside Karpenter that a pod insists on, or returns "".
func selectsOtherCapacity(pod *kube.Pod) string {
	for _, key := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
		if name := otherCapacity(kube.Requirement{Key: key, Operator: "In", Values: []string{pod.Spec.NodeSelector[key]}}); name != "" {
			return name
		}
	}
	required := pod.Spec.Affinity.NodeAffinity.Required
	if required == nil {
		return ""
	}
	var names []string
	for _, term := range required.Terms {
		i := slices.IndexFunc(term.MatchExpressions, func(r kube.Requirement) bool { return otherCapacity(r) != "" })
		if i < 0 {
			return ""
		}
		if name := otherCapacity(term.MatchExpressions[i]); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

func otherCapacity(r kube.Requirement) string {
	namesGroup := r.Key == labelNodegroup || r.Key == labelEksctlGroup
	switch {
	case r.Key == requirement.LabelNodePool && r.Operator == "DoesNotExist":
		return "a node group or Fargate"
	case r.Operator != "In" && r.Operator != "Exists":
		return ""
	case namesGroup && r.Operator == "In":
		return "node group " + strings.Join(r.Values, " or ")
	case namesGroup || r.Key == labelGroupCapacity:
		return "a node group"
	case r.Key == requirement.LabelComputeType && slices.Equal(r.Values, []string{"fargate"}):
		return fargate
	case r.Key == requirement.LabelComputeType && slices.Equal(r.Values, []string{"hybrid"}):
		return "hybrid nodes"
	}
	return ""
}
