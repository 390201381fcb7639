// Package hazard says what CloudFormation and its handlers do with an edit: where the deploy fails, or cuts off nodes
// or the controller. Each file has one subject: first its rules with their wording, then the checks that find them.
package hazard

import (
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/edit"
)

// Kind tells hazards apart for programs.
type Kind string

// The kinds of hazard.
const (
	// Guarded is an edit that the stack's guard refuses, so that the deploy rolls back before it harms a node.
	Guarded Kind = "guard"
	// Collision is two resources, or two lives of one, that stand for the same thing in AWS or in the cluster.
	Collision Kind = "collision"
	// InUse is something deleted or replaced while nodes or the controller still use it.
	InUse Kind = "in-use"
	// ServiceToken is a custom resource whose handler changes, which CloudFormation refuses.
	ServiceToken Kind = "service-token"
	// Release is a Helm release whose name or namespace changes.
	Release Kind = "release"
	// Immutable is an edit that the API server or EKS refuses, such as of a pool from dynamic to static.
	Immutable Kind = "immutable"
	// Version is a step between versions of Kubernetes or Karpenter that is unsafe, or unsafe with the rest of the edit.
	Version Kind = "version"
	// Uninstall is the removal of the controller, of its CRDs or of its cluster.
	Uninstall Kind = "uninstall"
	// Published is a change of what other apps or stacks import, which CloudFormation refuses.
	Published Kind = "published"
	// Capacity is a pool that can no longer launch a node, or a workload that loses its place.
	Capacity Kind = "capacity"
	// PoolsElsewhere is an edit of a class or a cluster that replaces nodes, where the sources have no pool to say so of.
	PoolsElsewhere Kind = "pools-elsewhere"
)

// Rule is one way in which a deploy goes wrong.
type Rule struct {
	Kind Kind
	// Says and Advises are whole sentences, in which $1, $2 and so on stand for a hazard's values.
	Says, Advises string
}

// Hazard is a way in which the deploy fails, or cuts off nodes or the controller.
type Hazard struct {
	Rule
	// Values name the resources and objects at fault, and what they change from and to.
	Values []string
	// Pools are those of the Cluster whose running nodes it harms. There is none if only the deploy fails.
	Cluster string
	Pools   []string
}

// Message says what happens.
func (h Hazard) Message() string { return h.fill(h.Says) }

// Remedy says how to make the change safely.
func (h Hazard) Remedy() string { return h.fill(h.Advises) }

func (h Hazard) String() string { return h.Message() + " " + h.Remedy() }

func (h Hazard) fill(text string) string {
	return os.Expand(text, func(digit string) string {
		n, _ := strconv.Atoi(digit)
		return h.Values[n-1]
	})
}

// advising returns the rule with another remedy.
func (r Rule) advising(remedy string) Rule { return Rule{r.Kind, r.Says, remedy} }

// Report is what Find finds.
type Report struct {
	Hazards []Hazard
	// Notes are sentences on what is worth knowing, but neither replaces nodes nor is a hazard.
	Notes []string
}

// Add records a hazard that harms no running node.
func (r *Report) Add(rule Rule, values ...any) { r.AddHarm("", nil, rule, values...) }

// AddHarm records a hazard to the nodes of a cluster's pools. A hazard that is there already is not added again.
func (r *Report) AddHarm(cluster string, pools []string, rule Rule, values ...any) {
	h := Hazard{Rule: rule, Values: readable(values), Cluster: cluster, Pools: pools}
	isSame := func(other Hazard) bool {
		return other.Rule == rule && slices.Equal(other.Values, h.Values) && (len(pools) == 0 || other.Cluster == cluster)
	}
	if !slices.ContainsFunc(r.Hazards, isSame) {
		r.Hazards = append(r.Hazards, h)
	}
}

// AddNote words a rule as a note, for where it probably does not apply.
func (r *Report) AddNote(rule Rule, values ...any) {
	r.Notes = append(r.Notes, Hazard{Rule: rule, Values: readable(values)}.Message())
}

// Notef records a note.
func (r *Report) Notef(format string, args ...any) {
	r.Notes = append(r.Notes, edit.Readable(fmt.Sprintf(format, args...)))
}

func readable(values []any) (texts []string) {
	for _, value := range values {
		texts = append(texts, edit.Readable(fmt.Sprint(value)))
	}
	return texts
}

// changes is the verb for a value that is surely or only possibly another after the deploy.
func changes(from, to string) string {
	if edit.CompareText(from, to) == edit.MaybeSame {
		return "may change"
	}
	return "changes"
}
