package assembly

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// The types of resource by which the CDK's two EKS modules install things.
const (
	ChartType    = "Custom::AWSCDK-EKS-HelmChart"
	ManifestType = "Custom::AWSCDK-EKS-KubernetesResource"

	clusterType       = "AWS::EKS::Cluster"
	customClusterType = "Custom::AWSCDK-EKS-Cluster"
)

// The names of Karpenter's charts.
const (
	ControllerChart = "karpenter"
	CRDChart        = "karpenter-crd"
)

// Cluster has the Karpenter charts and objects that an app puts on one cluster.
type Cluster struct {
	// Name is the cluster's own if a template spells it out, and otherwise a deploy-time value.
	Name string
	// Label is the readable name. Where an app has several clusters of that name, it is "<stack>/<name>".
	Label string
	// Account, Region and Kubernetes, such as "1.34", are "" where the templates do not say.
	Account, Region, Kubernetes string
	// Resource creates the cluster. It is the zero Resource for one that the app imports.
	Resource Resource
	// Charts and Objects are in the order of their stacks and logical ids. A name may occur twice.
	Charts  []Chart
	Objects []Object

	// home is the stack that creates the cluster, or else the first that uses it.
	home *Stack
}

// ControlPlanes returns the resources that create clusters, whether or not those have anything of Karpenter's.
func (a *App) ControlPlanes() []Resource { return a.Resources(clusterType, customClusterType) }

// KubernetesOf returns the version that a control plane's resource gives, or "".
func KubernetesOf(r Resource) string { return cmp.Or(r.Text("Version"), r.Text("Config", "version")) }

// IsRivalOf reports whether a stack belongs to another stage, which has its own cluster of this one's name.
func (c *Cluster) IsRivalOf(s *Stack) bool { return c.home != nil && s.isInRivalStage(c.home, c.Name) }

// IsTargetOf reports whether a chart or a manifest, such as that of a workload, is for this cluster.
func (c *Cluster) IsTargetOf(r Resource) bool {
	name, owner, err := r.cluster()
	return err == nil && c.is(name, owner, r.Stack)
}

// is tells clusters apart by more than their names, since stages may each have a cluster of one name.
func (c *Cluster) is(name string, owner Resource, usedIn *Stack) bool {
	if owner.Resource != nil && c.Resource.Resource != nil {
		return owner == c.Resource
	}
	return c.Name == name && usedIn.isIn(c.Account, c.Region) && !usedIn.isInRivalStage(c.home, name)
}

// isInRivalStage reports whether two stacks are in stages that each install Karpenter on a cluster of that name. Unless
// both say where they are deployed, such stages are taken for different environments.
func (s *Stack) isInRivalStage(other *Stack, name string) bool {
	isPlaced := func(s *Stack) bool { return s.Account != "" && s.Region != "" }
	return s.Top().stage != other.Top().stage && (!isPlaced(s) || !isPlaced(other)) && s.stageInstallsOn(name) && other.stageInstallsOn(name)
}

func (s *Stack) stageInstallsOn(name string) bool {
	found, _ := s.once("installation on "+name, func() (any, error) {
		return slices.ContainsFunc(s.app.Resources(ChartType), func(r Resource) bool {
			if r.Stack.Top().stage != s.Top().stage || chartName(r) != ControllerChart {
				return false
			}
			on, _, _ := r.cluster()
			return on == name
		}), nil
	})
	return found == true
}

// Chart is a Helm release of one of Karpenter's charts.
type Chart struct {
	// Name is ControllerChart or CRDChart.
	Name                        string
	Version, Release, Namespace string
	// Values are those that the template gives, without the chart's defaults.
	Values   map[string]any
	Resource Resource
}

// Controller returns the release of the controller's chart, if the app has one for this cluster.
func (c *Cluster) Controller() (Chart, bool) {
	if i := slices.IndexFunc(c.Charts, func(chart Chart) bool { return chart.Name == ControllerChart }); i >= 0 {
		return c.Charts[i], true
	}
	return Chart{}, false
}

// Clusters returns each cluster that has one of Karpenter's charts or objects, sorted by name.
func (a *App) Clusters() ([]*Cluster, error) {
	var clusters clusterList
	for _, r := range a.Resources(ChartType, ManifestType) {
		if err := clusters.read(r); err != nil {
			return nil, &Error{r, err}
		}
	}
	slices.SortStableFunc(clusters, func(a, b *Cluster) int { return strings.Compare(a.Name, b.Name) })
	uses := map[string]int{}
	for _, c := range clusters {
		uses[c.Name]++
	}
	for _, c := range clusters {
		if c.Label = token.Readable(c.Name); uses[c.Name] > 1 {
			c.Label = c.home.Name + "/" + c.Label
		}
	}
	return clusters, nil
}

// Error says which resource could not be read.
type Error struct {
	Resource Resource
	Err      error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %v", e.Resource, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

type clusterList []*Cluster

func (l *clusterList) read(r Resource) error {
	var charts []Chart
	var objects []Object
	var err error
	if r.Type == ChartType {
		charts, err = readChart(r)
	} else {
		objects, err = karpentersObjects(r)
	}
	if err != nil || len(charts)+len(objects) == 0 {
		return err
	}
	cluster, err := l.of(r)
	if err != nil {
		return err
	}
	cluster.Charts, cluster.Objects = append(cluster.Charts, charts...), append(cluster.Objects, objects...)
	return nil
}

// chartName allows for a chart that is named by its address, and for one from an asset, which has only its release to go by.
func chartName(r Resource) string { return path.Base(cmp.Or(r.Text("Chart"), r.Text("Release"))) }

// readChart returns nothing for a chart that is not Karpenter's.
func readChart(r Resource) ([]Chart, error) {
	name := chartName(r)
	if name != ControllerChart && name != CRDChart {
		return nil, nil
	}
	chart := Chart{
		Name: name, Version: r.Text("Version"), Release: r.Text("Release"), Namespace: r.Text("Namespace"),
		Values: map[string]any{}, Resource: r,
	}
	if r.Properties["Values"] == nil {
		return []Chart{chart}, nil
	}
	err := r.decode("Values", &chart.Values)
	return []Chart{chart}, err
}

// of returns the cluster that a chart or manifest is for, and adds it to the list if it is new.
func (l *clusterList) of(r Resource) (*Cluster, error) {
	name, owner, err := r.cluster()
	if err != nil {
		return nil, err
	}
	same := slices.IndexFunc(*l, func(c *Cluster) bool { return c.is(name, owner, r.Stack) })
	if same < 0 {
		same, *l = len(*l), append(*l, &Cluster{Name: name, home: r.Stack})
	}
	c := (*l)[same]
	c.Account, c.Region = cmp.Or(c.Account, r.Stack.Account), cmp.Or(c.Region, r.Stack.Region)
	if owner.Resource != nil && c.Resource.Resource == nil {
		c.Resource, c.home = owner, owner.Stack
		c.Kubernetes = KubernetesOf(owner)
	}
	if stated, _ := r.Metadata[cfn.KubernetesKey].(string); c.Kubernetes == "" {
		c.Kubernetes = stated
	}
	return c, nil
}

// cluster returns the name of the cluster that r is for, and the resource that creates it, if the app has one.
func (r Resource) cluster() (name string, owner Resource, err error) {
	at := []string{"ClusterName"}
	if r.raw(at...) == nil {
		at = []string{"Config", "clusterName"} // The CDK's own resource for a Fargate profile has it there.
	}
	resolved, err := r.Stack.Resolver().Resolve(r.raw(at...))
	if err != nil {
		return "", Resource{}, err
	}
	name = asText(resolved)
	if id, ok := r.raw(append(at, "Ref")...).(string); ok {
		if owner, ok = r.Stack.Resource(id); ok && nameProperties[owner.Type] != nil {
			if literal, ok := owner.raw(nameProperties[owner.Type]...).(string); ok {
				name = literal
			}
			return name, owner, nil
		}
	}
	return name, r.Stack.clusterNamed(name), nil
}

// clusterNamed returns the resource that creates a cluster of that name in the stack's environment. If there are
// several, it prefers one that the stack is deployed with or after.
func (s *Stack) clusterNamed(name string) Resource {
	found, _ := s.once("cluster "+name, func() (any, error) {
		var best Resource
		for _, c := range s.app.ControlPlanes() {
			ref, _ := c.Stack.Resolver().Ref(c.ID)
			if slices.Equal(cfn.Texts(ref), []string{name}) && c.Stack.isIn(s.Account, s.Region) &&
				(best.Resource == nil || c.Stack.Top() == s.Top() || s.IsAfter(c.Stack)) {
				best = c
			}
		}
		return best, nil
	})
	owner, _ := found.(Resource)
	return owner
}
