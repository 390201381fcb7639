package karpentertest

import "slices"

// Statement is one statement of an IAM policy. What IAM lets one write as a single string is a list here.
type Statement struct {
	// Sid is upstream's name for the statement, if it is one of upstream's.
	Sid string
	// Effect is "Allow" or "Deny".
	Effect string
	// Action and Resource say what the statement covers.
	Action, Resource []string
	// NotAction and NotResource are only set in statements that were added to the role.
	NotAction, NotResource []string
	// Condition maps an operator, then a context key, to its values.
	Condition map[string]map[string][]string
}

// Policy is a list of statements.
type Policy []Statement

// Actions returns, sorted, each action that an Allow statement lists.
func (p Policy) Actions() []string {
	var actions []string
	for _, s := range p {
		if s.Effect == "Allow" {
			actions = append(actions, s.Action...)
		}
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

// Resources returns, sorted, each resource of the Allow statements that list an action.
// It compares text: it expands no wildcard, and weighs no condition or Deny.
func (p Policy) Resources(action string) []string {
	var resources []string
	for _, s := range p {
		if s.Effect == "Allow" && slices.Contains(s.Action, action) {
			resources = append(resources, s.Resource...)
		}
	}
	slices.Sort(resources)
	return slices.Compact(resources)
}
