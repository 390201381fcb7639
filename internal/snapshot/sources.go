// Package snapshot is the one reader of what the command and karpentertest are given: cloud assemblies, templates,
// manifests, dumps of a live cluster, and folders of those. It gives a [Snapshot] of each cluster, and says what it did not read.
package snapshot

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/offering"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/set"
)

// Options add to what the sources say. Each that is set counts for more than a template.
type Options struct {
	// Target may be given in part.
	Target release.Target
	// Values fill the placeholders of manifests, and the parameters and deploy-time values of templates.
	Values map[string]string
	// Instances are the instance types that exist. nil gives the built-in list.
	Instances *instance.Table
	// Account has the user's own prices, offerings and subnets.
	Account offering.Account
	// Cluster, if set, is the label of the only cluster to read.
	Cluster string
	// ExternalClasses are classes that pools may use, although the sources lack them.
	ExternalClasses []string
	// Exclude has globs of the files and folders to leave out.
	Exclude []string
	// About is what the answer rests on, besides Pools. Whatever else cannot be read is only listed.
	About Content
	// UsesWorkloads is set for an answer that speaks of the workloads which it finds, but does not rest on them.
	UsesWorkloads bool
	// Runs is set for the old side of a change. It may hold nothing, and its mistakes are no obstacle.
	Runs bool
	// Kustomize builds a folder that has a kustomization. Without it, such a folder is not read.
	Kustomize Builder
	// Stdin is read for the path Stdin.
	Stdin io.Reader
}

// Sources is all that some paths hold.
type Sources struct {
	// App has the templates. It is nil if there are none.
	App *assembly.App
	// Clusters has at least one cluster. Manifests belong to the only cluster of the templates, or else to their own.
	Clusters []*Snapshot
	// Unread lists the files and folders that were not read, wholly or in part.
	Unread []Unread
	// Skipped counts, by kind, the objects that have no part in the answer.
	Skipped map[string]int

	paths   []string
	options Options
	// problems are those that belong to no one pool or class.
	problems field.Problems
	// plain is the cluster that the manifests belong to.
	plain *Snapshot
	// used has the names of Options.Values that have filled something in a manifest.
	used map[string]bool
	// built has the kustomizations. The lines of what they build are in no file.
	built   map[string]bool
	numbers numbers
	shared  sharing
	// objects counts those of every kind.
	objects int
	// unreadContent is all that Unread may hold.
	unreadContent Content
}

func newSources(options Options) *Sources {
	options.About |= Pools
	return &Sources{options: options, Skipped: map[string]int{}, used: map[string]bool{}, built: map[string]bool{}}
}

// Read reads the paths. It fails on a source that is missing or empty, and on a file that the answer rests on and that
// is too large or does not parse. Mistakes in what it could read are left to Check.
// With an error, the result serves only for Hider.
func Read(paths []string, options Options) (*Sources, error) {
	s := newSources(options)
	s.paths = paths
	return s, s.read()
}

func (s *Sources) read() error {
	found, err := s.findFiles(s.paths)
	if err != nil {
		return err
	}
	if len(found.stacks) > 0 {
		if err := s.readTemplates(found.stacks); err != nil {
			return err
		}
	}
	if s.options.Cluster != "" && len(s.Clusters) == 0 {
		return fmt.Errorf("--cluster is %q, but the sources have no template that names a cluster", s.options.Cluster)
	}
	if len(s.Clusters) == 0 {
		s.Clusters = append(s.Clusters, s.newSnapshot(&assembly.Cluster{}))
	}
	if s.plain = s.Clusters[0]; len(s.Clusters) > 1 {
		s.plain = s.newSnapshot(&assembly.Cluster{Label: "manifests"})
	}
	for i, file := range found.manifests {
		found.manifests[i].text = nil // so that it is freed
		if err := s.readManifests(file); err != nil {
			return err
		}
	}
	if len(s.Clusters) > 1 {
		s.shareManifests()
	}
	return s.finish()
}

// OfApp is Read for templates that are loaded already. There is no cluster if they have nothing of Karpenter's.
func OfApp(app *assembly.App, options Options) (*Sources, error) {
	s := newSources(options)
	if err := s.readApp(app); err != nil {
		return nil, err
	}
	return s, s.finish()
}

// shareManifests gives the workloads of the manifests to each of several clusters. Their pools are a cluster of their own.
func (s *Sources) shareManifests() {
	for _, c := range s.Clusters {
		c.Include(s.plain)
	}
	if len(s.plain.Set.Entries) > 0 {
		s.Clusters = append(s.Clusters, s.plain)
	}
}

func (s *Sources) finish() error {
	if s.App != nil {
		if err := s.readOthersOfTemplates(); err != nil {
			return err
		}
	}
	for _, c := range s.Clusters {
		c.settleController()
		c.kept = nil
	}
	s.shared = sharing{}
	if s.options.Runs {
		s.doubtWhatRuns()
	}
	slices.SortStableFunc(s.Unread, func(a, b Unread) int { return cmp.Compare(a.File, b.File) })
	return nil
}

// Unused returns, sorted, the names of Options.Values that have filled nothing.
func (s *Sources) Unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.options.Values)), func(name string) bool {
		return s.used[name] || s.App != nil && s.App.HasUsed(name)
	})
}

// HasPools reports whether any cluster has a pool.
func (s *Sources) HasPools() bool {
	return slices.ContainsFunc(s.Clusters, func(c *Snapshot) bool {
		return slices.ContainsFunc(c.Set.Entries, func(e *set.Entry) bool { return e.Kind() == manifest.KindNodePool })
	})
}
