//go:build e2e

package rehearsal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// A stack stands in for CloudFormation.
type stack struct {
	*world
	template  *cfn.Template
	resources map[string]*resource
	exports   map[string]any
	imports   map[string]bool
}

// A resource is one that exists.
type resource struct {
	*cfn.Resource
	properties map[string]any // resolved
	name       string         // for the service, where the template gives none
	ref, arn   string
	key        string // its natural key, if it has one
	remove     func(context.Context) error
}

func (w *world) newStack() *stack {
	s := &stack{world: w, template: &cfn.Template{}, resources: map[string]*resource{}, imports: map[string]bool{}}
	w.stacks = append(w.stacks, s)
	return s
}

// deploy creates and changes first, and deletes what is left over last. On failure it rolls back.
func (s *stack) deploy(ctx context.Context, template *cfn.Template) error {
	before := maps.Clone(s.resources)
	for _, id := range slices.Backward(deleteOrder(template)) {
		if err := s.put(ctx, template, template.Resources[id]); err != nil {
			return errors.Join(fmt.Errorf("deploying %s: %w", id, err), s.rollBack(ctx, template, before))
		}
	}
	if err := s.removeReplaced(ctx, s.template, before); err != nil {
		return err
	}
	leftOver := slices.DeleteFunc(deleteOrder(s.template), func(id string) bool { return template.Resources[id] != nil })
	s.template = template
	return errors.Join(s.export(), s.delete(ctx, leftOver))
}

// rollBack gives the resources that existed before their old properties, and then deletes those that are new.
func (s *stack) rollBack(ctx context.Context, failed *cfn.Template, before map[string]*resource) error {
	attempted := maps.Clone(s.resources)
	for _, id := range slices.Backward(deleteOrder(s.template)) {
		switch old := before[id]; {
		case old == nil:
		case old.ref != s.resources[id].ref:
			s.resources[id] = old
		default:
			if err := s.put(ctx, s.template, old.Resource); err != nil {
				return fmt.Errorf("rolling back %s: %w", id, err)
			}
		}
	}
	created := slices.DeleteFunc(deleteOrder(failed), func(id string) bool { return before[id] != nil })
	return errors.Join(s.removeReplaced(ctx, failed, attempted), s.delete(ctx, created))
}

// removeReplaced removes those of a template's earlier resources whose place another has taken.
func (s *stack) removeReplaced(ctx context.Context, template *cfn.Template, earlier map[string]*resource) error {
	for _, id := range deleteOrder(template) {
		if old := earlier[id]; old != nil && old.ref != s.resources[id].ref {
			if err := s.remove(ctx, old); err != nil {
				return fmt.Errorf("deleting the replaced %s: %w", id, err)
			}
		}
	}
	return nil
}

// destroy stops at the first failure, and can then be tried again.
func (s *stack) destroy(ctx context.Context) error {
	if err := s.checkExportsUnused(); err != nil {
		return err
	}
	return s.delete(ctx, deleteOrder(s.template))
}

func (s *stack) put(ctx context.Context, template *cfn.Template, definition *cfn.Resource) error {
	properties, err := s.resolver(template).Properties(definition)
	if err != nil {
		return err
	}
	r := &resource{name: fmt.Sprintf("%.40s-%.12s", definition.ID, rand.Text())}
	old := s.resources[definition.ID]
	if old != nil && needsReplacement(old, properties) {
		old = nil
	}
	if old != nil {
		*r = *old
	}
	r.Resource, r.properties = definition, properties
	switch {
	case old != nil && reflect.DeepEqual(old.properties, properties):
	case strings.HasPrefix(r.Type, "Custom::"):
		err = s.putCustom(ctx, r, old)
	default:
		err = s.putAWS(ctx, r, old)
	}
	if err != nil && old != nil {
		r.ref = old.ref
	}
	// An update that has failed is rolled back too.
	if err == nil || old != nil {
		s.resources[r.ID] = r
	}
	return err
}

func (s *stack) delete(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if r := s.resources[id]; r != nil && r.DeletionPolicy != "Retain" {
			if err := s.remove(ctx, r); err != nil {
				return fmt.Errorf("deleting %s: %w", id, err)
			}
		}
		delete(s.resources, id)
	}
	return nil
}

func (s *stack) remove(ctx context.Context, r *resource) error {
	if r.remove != nil {
		if err := r.remove(ctx); err != nil {
			return err
		}
	}
	delete(s.takenKeys, r.key)
	return nil
}

// find returns the resource of a type whose logical id has the prefix.
func (s *stack) find(t *testing.T, resourceType, prefix string) *resource {
	found := slices.DeleteFunc(s.template.OfType(resourceType), func(r *cfn.Resource) bool { return !strings.HasPrefix(r.ID, prefix) })
	require.Len(t, found, 1, "%s %s", resourceType, prefix)
	return s.resources[found[0].ID]
}

// deleteOrder is the most harmful order that the graph allows, and so is its reverse for creation:
// all that a Kubernetes object does not depend on goes before it, and comes after it.
func deleteOrder(template *cfn.Template) (order []string) {
	rank := map[string]int{helmChart: 1, manifest: 2}
	ids := template.IDs()
	slices.SortStableFunc(ids, func(a, b string) int {
		ra, rb := template.Resources[a], template.Resources[b]
		return cmp.Or(
			rank[ra.Type]-rank[rb.Type],
			// Deleting the better guarded object first frees what the other has failed to depend on.
			len(template.AllDependencies(b))-len(template.AllDependencies(a)),
			strings.Compare(kindOf(ra), kindOf(rb)), // An EC2NodeClass waits for its NodePools.
		)
	})
	for len(ids) > 0 {
		next := slices.IndexFunc(ids, func(id string) bool {
			return !slices.ContainsFunc(ids, func(other string) bool { return slices.Contains(template.Dependencies(other), id) })
		})
		if next < 0 {
			panic(fmt.Sprint("the template has a cycle among ", ids))
		}
		order, ids = append(order, ids[next]), slices.Delete(ids, next, next+1)
	}
	return order
}

// kindOf tells a manifest's pool or class from all else.
func kindOf(r *cfn.Resource) string {
	for _, kind := range []string{"NodePool", "EC2NodeClass"} { // A pool also names its class's kind.
		if strings.Contains(fmt.Sprint(r.Properties["Manifest"]), `"kind":"`+kind+`"`) {
			return kind
		}
	}
	return ""
}
