package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// State is one side of a change.
type State struct {
	// App has the templates. It may be nil.
	App *assembly.App
	// Documents are plain manifests, or the live objects of one cluster with their status, as encoding/json decodes
	// them. Kinds that no pool refers to are ignored. One that App has too takes the place of App's.
	Documents []map[string]any
	// Karpenter is the version for a cluster whose templates do not give one.
	// Default: the other side's, else release.Default.
	Karpenter release.Version
}

type objectKey struct{ group, kind, name string }

func (k objectKey) String() string { return k.kind + " " + readable(k.name) }

func (k objectKey) isPool() bool {
	return k.group == manifest.CoreGroup && (k.kind == string(manifest.KindNodePool) || k.kind == "Provisioner")
}

func (k objectKey) isEC2NodeClass() bool {
	return k.group == manifest.AWSGroup && k.kind == string(manifest.KindEC2NodeClass)
}

func keyOf(document map[string]any) objectKey {
	group, _, _ := strings.Cut(textAt(document, "apiVersion"), "/")
	return objectKey{group, textAt(document, "kind"), textAt(document, "metadata", "name")}
}

func classOf(pool map[string]any) objectKey {
	ref := mapAt(pool, "spec", "template", "spec", "nodeClassRef")
	return objectKey{cmp.Or(textAt(ref, "group"), manifest.AWSGroup), cmp.Or(textAt(ref, "kind"), string(manifest.KindEC2NodeClass)), textAt(ref, "name")}
}

// cluster is what one side has on one cluster.
type cluster struct {
	// Cluster is empty for plain documents. Its Name, its Label and the values of its charts have marks.
	assembly.Cluster
	// templates is nil for a side that has none.
	templates *templates
	documents map[objectKey]map[string]any
	// holders are the resources that apply each document.
	holders map[objectKey][]resource
	version release.Version
}

func newCluster(t *templates) *cluster {
	return &cluster{templates: t, documents: map[objectKey]map[string]any{}, holders: map[objectKey][]resource{}}
}

func (s State) clusters(t *templates) (all []*cluster, err error) {
	var found []*assembly.Cluster
	if t != nil {
		if found, err = t.Clusters(); err != nil {
			return nil, err
		}
	}
	for _, read := range found {
		c := newCluster(t)
		c.Cluster, c.Name = *read, t.markedText(read.Name)
		c.Label = strings.TrimSuffix(read.Label, assembly.Readable(read.Name)) + readable(c.Name)
		for i, chart := range c.Charts {
			c.Charts[i].Values, _ = t.marked(chart.Values).(map[string]any)
		}
		for _, object := range c.Objects {
			document, _ := t.marked(object.Document).(map[string]any)
			key := keyOf(object.Document)
			c.documents[key], c.holders[key] = document, append(c.holders[key], object.Resource)
		}
		all = append(all, c)
	}
	if len(s.Documents) > 0 && len(all) > 1 {
		return nil, fmt.Errorf("the templates are for %d clusters, and the manifests beside them do not say which they are for; give only one or the other", len(all))
	}
	if len(all) == 0 && (t == nil || len(s.Documents) > 0) {
		all = append(all, newCluster(t))
		// Manifests beside the template of one cluster are for that cluster.
		if t != nil && len(t.ControlPlanes()) == 1 {
			all[0].Resource = t.ControlPlanes()[0]
			all[0].Kubernetes = assembly.KubernetesOf(all[0].Resource)
		}
	}
	for _, document := range s.Documents {
		all[0].documents[keyOf(document)] = document
	}
	for _, c := range all {
		c.version = s.Karpenter
		if chart, ok := c.Controller(); ok {
			if version, err := release.Parse(chart.Version); err == nil {
				c.version = version
			}
		}
	}
	return all, nil
}

// sortedKeys returns the keys of the clusters' documents, by name.
func sortedKeys(clusters ...*cluster) (keys []objectKey) {
	for _, c := range clusters {
		for key := range c.documents {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b objectKey) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.kind, b.kind), strings.Compare(a.group, b.group))
	})
	return slices.Compact(keys)
}

// pairClusters matches each cluster with itself on the other side, or else with an empty one.
func pairClusters(before, after []*cluster, oldTemplates, newTemplates *templates) (pairs [][2]*cluster, err error) {
	before, after = slices.Clone(before), slices.Clone(after)
	if isUnnamed(before) && len(after) > 0 {
		c, err := likeliest(before[0], after)
		return [][2]*cluster{{before[0], c}}, err
	}
	if isUnnamed(after) && len(before) > 0 {
		c, err := likeliest(after[0], before)
		return [][2]*cluster{{c, after[0]}}, err
	}
	for _, matches := range []func(a, b *cluster) bool{
		func(a, b *cluster) bool { return a.Name == b.Name && a.sharesStack(b) },
		func(a, b *cluster) bool { return a.Name == b.Name },
		func(a, b *cluster) bool { return compareText(a.Name, b.Name) == maybeSame && a.sharesStack(b) },
		func(a, b *cluster) bool { return compareText(a.Name, b.Name) == maybeSame },
	} {
		before = slices.DeleteFunc(before, func(old *cluster) bool {
			i := slices.IndexFunc(after, func(c *cluster) bool {
				return mayEqual(old.Account, c.Account) && mayEqual(old.Region, c.Region) && matches(old, c)
			})
			if i >= 0 {
				pairs, after = append(pairs, [2]*cluster{old, after[i]}), slices.Delete(after, i, i+1)
			}
			return i >= 0
		})
	}
	for _, c := range before {
		pairs = append(pairs, [2]*cluster{c, newCluster(newTemplates)})
	}
	for _, c := range after {
		pairs = append(pairs, [2]*cluster{newCluster(oldTemplates), c})
	}
	return pairs, nil
}

func isUnnamed(clusters []*cluster) bool { return len(clusters) == 1 && clusters[0].Name == "" }

// likeliest returns the cluster that has most objects by the names of an unnamed one's.
func likeliest(unnamed *cluster, candidates []*cluster) (*cluster, error) {
	var best []*cluster
	most := 0
	for _, c := range candidates {
		shared := len(unnamed.documents) + len(c.documents) - len(sortedKeys(unnamed, c))
		if shared > most {
			best, most = nil, shared
		}
		if shared == most {
			best = append(best, c)
		}
	}
	if len(best) > 1 {
		var names []string
		for _, c := range best {
			names = append(names, c.Name)
		}
		return nil, fmt.Errorf("the manifests fit the clusters %s equally well; give the templates of only one of them", showEach(names))
	}
	return best[0], nil
}

func (c *cluster) stacks() map[string]bool {
	names := map[string]bool{}
	for _, chart := range c.Charts {
		names[chart.Resource.Stack.Name] = true
	}
	for _, object := range c.Objects {
		names[object.Resource.Stack.Name] = true
	}
	return names
}

func (c *cluster) sharesStack(other *cluster) bool {
	mine, theirs := c.stacks(), other.stacks()
	return len(keysOf(mine, theirs)) < len(mine)+len(theirs)
}
