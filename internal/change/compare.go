package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// Options holds what the sources may not say.
type Options struct {
	// Region is for a cluster whose templates do not give one.
	// Default: the instance types of every region.
	Region string
	// Kubernetes, such as "1.34", is for a cluster whose new side does not give a version.
	// Default: the version stays.
	Kubernetes string
	// Instances are the instance types that exist.
	// Default: instance.Builtin.
	Instances *instance.Table
}

// Compare says what deploying after does to a cluster, or to several, on which before runs.
// It calls assembly.Align on the two apps, and changes nothing else.
func Compare(before, after State, options Options) (Report, error) {
	if before.App != nil && after.App != nil {
		assembly.Align(before.App, after.App)
	}
	oldTemplates, newTemplates := newTemplates(before.App), newTemplates(after.App)
	bothAreTemplates := oldTemplates != nil && newTemplates != nil
	if bothAreTemplates {
		oldTemplates.other, newTemplates.other, newTemplates.isNew = newTemplates, oldTemplates, true
	}
	oldClusters, err := before.clusters(oldTemplates)
	if err != nil {
		return Report{}, fmt.Errorf("the old side: %w", err)
	}
	newClusters, err := after.clusters(newTemplates)
	if err != nil {
		return Report{}, fmt.Errorf("the new side: %w", err)
	}
	pairs, err := pairClusters(oldClusters, newClusters, oldTemplates, newTemplates)
	if err != nil {
		return Report{}, err
	}

	var report Report
	if bothAreTemplates {
		report.noteGuessedStacks(slices.Concat(before.App.Stacks, after.App.Stacks))
	}
	for _, pair := range pairs {
		c := newComparison(pair[0], pair[1], options, &report)
		if len(pairs) == 1 && len(oldClusters)+len(newClusters) > 2 {
			report.notef("The manifests were compared with the cluster %q alone, which has most of their objects.", c.name)
		}
		c.compareObjects()
		if bothAreTemplates {
			c.checkCollisions()
			c.checkInstallation()
			c.checkNodeNeeds()
			c.checkServiceTokens()
			c.checkSubnetTags()
		}
	}
	if bothAreTemplates {
		report.checkControlPlanes(oldTemplates, oldClusters, newClusters)
		report.checkPublished(oldTemplates, newTemplates)
		report.noteRemovedStacks(oldClusters, newTemplates)
	}
	slices.SortStableFunc(report.Pools, func(a, b Pool) int {
		return cmp.Or(strings.Compare(a.Cluster, b.Cluster), strings.Compare(a.Name, b.Name))
	})
	return report, nil
}

// comparison is the change to one cluster.
type comparison struct {
	*Report
	before, after *cluster
	name          string
	options       Options
	// deleted has the objects that the deploy deletes, each with how it comes to that.
	deleted map[objectKey]string
	// classChanges has what compareClass has worked out.
	classChanges map[objectKey][]Cause
	// reported has the old resources that a collision names, so that their deletion is not a second hazard.
	reported map[resource]bool
	// oldTags and newTags are empty unless both sides are templates.
	oldTags, newTags []tag
}

func newComparison(before, after *cluster, options Options, report *Report) *comparison {
	fallback, _ := release.Parse(release.Default)
	before.version = cmp.Or(before.version, after.version, fallback)
	after.version = cmp.Or(after.version, before.version)
	after.Kubernetes = cmp.Or(after.Kubernetes, options.Kubernetes)
	options.Region = cmp.Or(after.Region, before.Region, options.Region)
	c := &comparison{
		Report: report, before: before, after: after, name: cmp.Or(after.Label, before.Label), options: options,
		deleted: map[objectKey]string{}, classChanges: map[objectKey][]Cause{}, reported: map[resource]bool{},
	}
	if c.hasTemplates() {
		c.oldTags, c.newTags = before.templates.tags(), after.templates.tags()
	}
	return c
}

func (c *comparison) hasTemplates() bool {
	return c.before.templates != nil && c.after.templates != nil
}

// running returns an object as the cluster has it after the deploy, or nil if it is not known to.
func (c *comparison) running(key objectKey) map[string]any {
	if document := c.after.documents[key]; document != nil || c.deleted[key] != "" {
		return document
	}
	return c.before.documents[key]
}

func (r *Report) hazard(kind HazardKind, steps, format string, args ...any) {
	if h := (Hazard{kind, readable(fmt.Sprintf(format, args...)), readable(steps)}); !slices.Contains(r.Hazards, h) {
		r.Hazards = append(r.Hazards, h)
	}
}

func (r *Report) notef(format string, args ...any) {
	r.Notes = append(r.Notes, readable(fmt.Sprintf(format, args...)))
}

func (r *Report) noteGuessedStacks(stacks []*assembly.Stack) {
	for _, s := range stacks {
		if s.IsGuessed {
			r.notef("Several stacks have the resources of %s, and it is taken to be %s. To choose another, name the file after that stack.", s.File, s.Name)
		}
	}
}

func (r *Report) noteRemovedStacks(before []*cluster, after *templates) {
	removed := map[string]bool{}
	for _, c := range before {
		for name := range c.stacks() {
			if after.Stack(name) == nil && !strings.Contains(name, "/") {
				removed[name] = true
			}
		}
	}
	for _, name := range keysOf(removed, nil) {
		r.notef("The stack %s is not on the new side, and is taken to be destroyed. A deploy alone leaves it running.", name)
	}
}
