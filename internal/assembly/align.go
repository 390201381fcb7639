package assembly

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// Align makes two apps comparable. Call it before anything else is read from them.
//
// A stack whose account or region only one side gives has it on both, since a stack cannot move.
//
// A loose template, such as one from "aws cloudformation get-template", takes the name and environment of the other
// side's stack with which it shares most resources. If one side has only loose templates and the other a cloud
// assembly, the first also borrows the stacks that it lacks. Its imports then resolve, and the stacks that it says
// nothing about count as unchanged.
func Align(before, after *App) {
	before.takeNames(after)
	after.takeNames(before)
	before.borrow(after)
	after.borrow(before)
	for _, s := range before.Stacks {
		if twin := after.Stack(s.Name); twin != nil {
			s.Account, s.Region = cmp.Or(s.Account, twin.Account), cmp.Or(s.Region, twin.Region)
			twin.Account, twin.Region = cmp.Or(twin.Account, s.Account), cmp.Or(twin.Region, s.Region)
		}
	}
	before.lookups, after.lookups = lookups{}, lookups{}
}

func (a *App) takeNames(other *App) {
	taken := map[*Stack]bool{}
	for _, s := range a.Stacks {
		if !s.Loose {
			continue
		}
		candidates := likeliest(other.Stacks, func(candidate *Stack) int {
			if taken[candidate] {
				return 0
			}
			return likeness(s, candidate)
		})
		var best *Stack
		if len(candidates) > 0 {
			best = slices.MaxFunc(candidates, func(a, b *Stack) int { return unchanged(s, a) - unchanged(s, b) })
			s.IsGuessed = len(candidates) > 1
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

// likeliest returns the stacks with the highest score, unless that is zero.
func likeliest(stacks []*Stack, score func(*Stack) int) (best []*Stack) {
	most := 1
	for _, s := range stacks {
		if n := score(s); n > most {
			best, most = []*Stack{s}, n
		} else if n == most {
			best = append(best, s)
		}
	}
	return best
}

// unchanged counts the resources whose properties are the same in both stacks.
func unchanged(s, other *Stack) (count int) {
	for id, r := range s.Template.Resources {
		if twin := other.Template.Resources[id]; twin != nil && reflect.DeepEqual(r.Properties, twin.Properties) {
			count++
		}
	}
	return count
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
