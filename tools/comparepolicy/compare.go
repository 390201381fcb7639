package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// setup is what a template or the library gives the controller.
type setup struct {
	statements []cfn.Statement
	events     []release.Event
}

// compare returns each difference, sorted. Statements of one Sid must be equal: a wider one is a risk, and a narrower
// one may deny a call that upstream makes.
func compare(ours, theirs setup) []string {
	ours.statements = slices.DeleteFunc(slices.Clone(ours.statements), func(s cfn.Statement) bool {
		return isSpotGrant(s) && !slices.ContainsFunc(theirs.statements, func(t cfn.Statement) bool { return t.Sid == s.Sid })
	})
	ourFacts, theirFacts := ours.facts(), theirs.facts()
	differences := slices.Concat(only("we have", ourFacts, theirFacts), only("upstream has", theirFacts, ourFacts))
	slices.Sort(differences)
	return differences
}

func isSpotGrant(s cfn.Statement) bool {
	return slices.Equal(s.Action, []string{"iam:CreateServiceLinkedRole"}) &&
		slices.Equal(s.Condition["StringEquals"]["iam:AWSServiceName"], []string{"spot.amazonaws.com"})
}

// facts lists what each statement says, by Sid, and the events.
func (s setup) facts() map[string][]string {
	facts := map[string][]string{"events": nil}
	for _, event := range s.events {
		facts["events"] = append(facts["events"], fmt.Sprintf("%q from %s", event.DetailType, event.Source))
	}
	for _, statement := range s.statements {
		subject := "statement " + statement.Sid
		for facts[subject] != nil {
			subject += " (again)"
		}
		for element, values := range map[string][]string{
			"Effect": {statement.Effect}, "Action": statement.Action, "NotAction": statement.NotAction,
			"Resource": statement.Resource, "NotResource": statement.NotResource,
		} {
			for _, value := range values {
				facts[subject] = append(facts[subject], element+" "+value)
			}
		}
		for operator, keys := range statement.Condition {
			for key, values := range keys {
				facts[subject] = append(facts[subject], fmt.Sprintf("Condition %s %s %q", operator, key, slices.Sorted(slices.Values(values))))
			}
		}
	}
	return facts
}

// only words what is in facts and not in others.
func only(who string, facts, others map[string][]string) []string {
	var lines []string
	for subject, list := range facts {
		if _, ok := others[subject]; !ok {
			lines = append(lines, fmt.Sprintf("%s: only %s it (%s)", subject, who, strings.Join(slices.Sorted(slices.Values(list)), "; ")))
			continue
		}
		for _, fact := range list {
			if !slices.Contains(others[subject], fact) {
				lines = append(lines, fmt.Sprintf("%s: only %s %s", subject, who, fact))
			}
		}
	}
	return lines
}
