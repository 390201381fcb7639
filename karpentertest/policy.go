package karpentertest

import "slices"

// Statement is one statement of an IAM policy. Fields that IAM allows to be a string or a list are always lists here.
type Statement struct {
	// Sid is the statement's name. Statements from Karpenter's own policy have the names that Karpenter gives them.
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

// Resources returns, sorted, each resource of the Allow statements that list an action. It only compares text, so it
// does not expand wildcards, and ignores conditions and Deny statements.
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
