package assembly

import (
	"slices"
	"strings"
)

// Align makes two apps comparable where either has loose templates, such as one from
// "aws cloudformation get-template". Call it before anything else is read from them.
//
// A loose template takes the name and environment of the other side's stack with which it shares most resources.
// If one side has only loose templates and the other a cloud assembly, the first also borrows the stacks that it
// lacks. Its imports then resolve, and the stacks that it says nothing about count as unchanged.
func Align(before, after *App) {
	before.takeNames(after)
	after.takeNames(before)
	before.borrow(after)
	after.borrow(before)
	before.lookups, after.lookups = lookups{}, lookups{}
}

func (a *App) takeNames(other *App) {
	taken := map[*Stack]bool{}
	for _, s := range a.Stacks {
		if !s.Loose {
			continue
		}
		var best *Stack
		most := 0
		for _, candidate := range other.Stacks {
			if n := likeness(s, candidate); n > most && !taken[candidate] {
				best, most = candidate, n
			}
		}
		if best == nil && len(a.Stacks) == 1 && len(other.Stacks) == 1 {
			best = other.Stacks[0]
		}
		if best != nil {
			taken[best] = true
			s.Name, s.deployedAs, s.Account, s.Region, s.Loose = best.Name, best.deployedAs, best.Account, best.Region, best.Loose
			s.twin = best
		}
	}
}

// likeness counts the logical ids that two stacks share. Among stacks that are alike, as those of several stages are,
// the file's name decides, and then the construct paths that the CDK records.
func likeness(s, other *Stack) int {
	shared, samePath := 0, 0
	for id, r := range s.Template.Resources {
		if twin := other.Template.Resources[id]; twin != nil && twin.Type == r.Type && r.Type != "AWS::CDK::Metadata" {
			shared++
			if path := asText(r.Metadata["aws:cdk:path"]); path != "" && path == asText(twin.Metadata["aws:cdk:path"]) {
				samePath++
			}
		}
	}
	if strings.EqualFold(s.Name, other.Name) {
		return 3*shared + 1
	}
	return shared + samePath
}

func (a *App) borrow(other *App) {
	isWhole := func(s *Stack) bool { return s.twin == nil && !s.Loose }
	hasTwin := func(s *Stack) bool { return s.twin != nil }
	if slices.ContainsFunc(a.Stacks, isWhole) || !slices.ContainsFunc(a.Stacks, hasTwin) || !slices.ContainsFunc(other.Stacks, isWhole) {
		return
	}
	own := map[*Stack]*Stack{}
	var stacks []*Stack
	for _, s := range other.Stacks {
		if own[s] = a.Stack(s.Name); own[s] == nil {
			own[s] = new(*s)
		}
		mine := own[s]
		mine.app, mine.After, mine.nested = a, nil, map[string]*Stack{}
		if parent := own[s.Holder.Stack]; parent != nil {
			holder, ok := parent.Resource(s.Holder.ID)
			if !ok {
				delete(own, s) // the nested stack is new
				continue
			}
			mine.Holder, parent.nested[holder.ID] = holder, mine
		} else if s.Holder.Stack != nil {
			delete(own, s)
			continue
		}
		stacks = append(stacks, mine)
	}
	for s, mine := range own {
		for _, earlier := range s.After {
			mine.After = append(mine.After, own[earlier])
		}
	}
	a.Stacks = append(stacks, slices.DeleteFunc(a.Stacks, func(s *Stack) bool { return slices.Contains(stacks, s) })...)
}
