package stacks

import (
	"cmp"
	"slices"
	"strings"
)

// EntryStack chooses the stack of a role's access entry among those of its classes, whatever their order. An adopted
// class comes last, so that adopting one moves no entry. Every class can depend on the role's own stack, and on ours.
func (l *Layout) EntryStack(classes []*Object, roleStack *Stack) *Stack {
	rank := func(class *Object) (r int) {
		if class.Lifecycle.Adopt {
			r += 4
		}
		if class.Stack != l.Home {
			r += 2
		}
		if class.Stack != roleStack {
			r++
		}
		return r
	}
	return slices.MinFunc(classes, func(x, y *Object) int {
		return cmp.Or(rank(x)-rank(y), strings.Compare(x.Stack.Path, y.Stack.Path))
	}).Stack
}

// CanWaitForEntry is false for an adopted class in another stack, since the entry's stack may depend on that one.
func (l *Layout) CanWaitForEntry(class *Object, entryStack *Stack) bool {
	return !class.Lifecycle.Adopt || entryStack == class.Stack || entryStack == l.Home
}
