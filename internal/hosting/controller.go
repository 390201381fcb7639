package hosting

import (
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// The labels that Karpenter's chart gives the controller's pods.
const (
	NameLabel    = "app.kubernetes.io/name"
	ReleaseLabel = "app.kubernetes.io/instance"
)

// CriticalAddonsTaint is the one taint that Karpenter's chart tolerates by default, as CoreDNS does.
const CriticalAddonsTaint = "CriticalAddonsOnly"

// Controller is a release of Karpenter's chart.
type Controller struct {
	Namespace, Release string
	// Values are the chart's, as plain values.
	Values map[string]any
}

// Pod is any of the controller's pods.
func (c Controller) Pod() Pod {
	labels := map[string]string{NameLabel: "karpenter", ReleaseLabel: c.Release}
	if name, _ := c.Values["nameOverride"].(string); name != "" {
		labels[NameLabel] = name
	}
	added, _ := c.Values["podLabels"].(map[string]any)
	for key, value := range added {
		if text, isText := value.(string); isText {
			labels[key] = text
		}
	}
	return Pod{Namespace: c.Namespace, Labels: labels}
}

// RunsOn reports whether such nodes admit the controller. For Tainted ones, it takes any toleration of the user's to be enough.
func (c Controller) RunsOn(nodes Nodes) bool {
	given, replacesDefault := c.Values["tolerations"]
	tolerations, isList := given.([]any)
	switch {
	case nodes == General || nodes == Windows:
		return nodes == General
	case !replacesDefault:
		return nodes != Tainted
	case given != nil && !isList:
		return true // only the deploy knows them
	case nodes != Critical:
		return len(tolerations) > 0
	}
	return slices.ContainsFunc(tolerations, mayTolerateCritical)
}

func mayTolerateCritical(toleration any) bool {
	fields, _ := toleration.(map[string]any)
	key, _ := fields["key"].(string)
	return key == "" || key == CriticalAddonsTaint || token.InString(key)
}

// RunsOnAutoMode is false with the chart's own affinity, which keeps the pods off every node that has a pool.
func (c Controller) RunsOnAutoMode() bool {
	_, hasOwnAffinity := c.Values["affinity"]
	return hasOwnAffinity
}

// Nodes sorts nodes by the pods that they admit.
type Nodes int

const (
	// General nodes admit every Linux pod.
	General Nodes = iota
	// Critical nodes have only CriticalAddonsTaint.
	Critical
	// MaybeCritical nodes have a taint whose key is a deploy-time value.
	MaybeCritical
	// Tainted nodes have another taint.
	Tainted
	// Windows nodes admit no Linux pod.
	Windows
)

// Nodegroup has the properties of an AWS::EKS::Nodegroup that decide which pods it admits.
type Nodegroup struct {
	AmiType string
	Taints  []Taint
}

// Taint is a node group's taint, whose effect EKS spells as in NO_SCHEDULE.
type Taint struct{ Key, Effect string }

// Nodes gives a taint whose key is a deploy-time value the benefit of the doubt.
func (g Nodegroup) Nodes() Nodes {
	if strings.HasPrefix(g.AmiType, "WINDOWS") {
		return Windows
	}
	nodes := General
	for _, taint := range g.Taints {
		switch {
		case taint.Effect == "PREFER_NO_SCHEDULE":
		case taint.Key == CriticalAddonsTaint:
			nodes = max(nodes, Critical)
		case token.InString(taint.Key):
			nodes = MaybeCritical
		default:
			return Tainted
		}
	}
	return nodes
}
