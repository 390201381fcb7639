package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/snapshot"
)

// answer is what a verb has found, as plain data. Its fields are the members of the JSON report.
type answer interface {
	// print ends with a paragraph that sums the answer up.
	print(p page)
	// fails reports whether the exit status is 1. isIncomplete is set if something that was not read may change the answer.
	fails(isIncomplete bool) bool
}

// report is what every verb says besides its answer: the problems in what it read, and what it did not read.
type report struct {
	*console
	problems field.Problems
	sources  []*snapshot.Sources
	// failed are the sources that could not be read to the end. The error may quote their secrets.
	failed []*snapshot.Sources
	// given has the values of --set.
	given map[string]string
	// ignored has the rules whose warnings and notes are left out.
	ignored []string
}

// errStopped ends a verb whose report has the errors that keep it from an answer.
var errStopped = errors.New("there is no answer, because of the errors in the report")

// report prints a verb's answer in a format. If there is none, it prints why in its place, so that a pull request shows that too.
func (c *console) report(format string, find func(*report) (answer, error)) error {
	r := &report{console: c}
	found, err := find(r)
	r.addUnused()
	r.problems = slices.DeleteFunc(r.problems, func(p field.Problem) bool {
		return p.Severity != field.Error && slices.Contains(r.ignored, string(p.Rule))
	})
	if err != nil {
		if found = nil; !errors.Is(err, errStopped) {
			r.problems = append(r.problems, snapshot.ProblemOf(err))
		}
		err = &snapshot.Failure{Problem: r.problems.Only(field.Error)[0]}
	}
	c.hider = snapshot.Hider(r.given, slices.Concat(r.sources, r.failed)...)
	if format == "json" {
		err = errors.Join(err, c.printJSON(found, r.asJSON()))
	} else {
		r.print(c.newPage(c.out, format), found)
	}
	if err != nil {
		return err
	}
	return finding(found.fails(r.isIncomplete()))
}

// read reads sources, and adds their doubts to the report. It fails if there is an error among those.
func (r *report) read(paths []string, options snapshot.Options) (*snapshot.Sources, error) {
	sources, err := r.readUnchecked(paths, options)
	if err != nil {
		return nil, err
	}
	return sources, r.add(sources.Doubts())
}

func (r *report) readUnchecked(paths []string, options snapshot.Options) (*snapshot.Sources, error) {
	r.given = options.Values
	sources, err := snapshot.Read(paths, options)
	if err != nil {
		r.failed = append(r.failed, sources)
		return nil, err
	}
	r.sources = append(r.sources, sources)
	return sources, nil
}

// add puts problems in the report. It fails if one of them is an error.
func (r *report) add(problems field.Problems) error {
	r.problems = append(r.problems, problems...)
	if len(problems.Only(field.Error)) > 0 {
		return errStopped
	}
	return nil
}

// addUnused warns of each --set that has filled nothing in any of the sources.
func (r *report) addUnused() {
	for _, name := range slices.Sorted(maps.Keys(r.given)) {
		if len(r.sources) > 0 && !slices.ContainsFunc(r.sources, func(s *snapshot.Sources) bool { return !slices.Contains(s.Unused(), name) }) {
			r.problems.Warnf(rule.SetUnused, "", `--set %s fills nothing; "cdkkarpenter render" shows the placeholders`, name)
		}
	}
}

func (r *report) isIncomplete() bool {
	return slices.ContainsFunc(r.sources, (*snapshot.Sources).IsIncomplete)
}

// basis is the part of a JSON report that every verb has.
type basis struct {
	Problems []problemJSON     `json:"problems"`
	Unread   []snapshot.Unread `json:"unread"`
	// Skipped counts the objects that have no part in the answer, by kind.
	Skipped map[string]int `json:"skipped,omitempty"`
}

// severity is a type of its own, because JSON hides secrets in each plain string.
type severity string

type problemJSON struct {
	Severity severity   `json:"severity"`
	Rule     field.Rule `json:"rule"`
	File     string     `json:"file"`
	Line     int        `json:"line"`
	Message  string     `json:"message"`
}

func (r *report) asJSON() basis {
	b := basis{Skipped: map[string]int{}}
	for _, p := range r.problems {
		message := joinSet(p.Position.Field, p.Text(field.Command))
		b.Problems = append(b.Problems, problemJSON{severity(p.Severity.String()), p.Rule, p.Position.File, p.Position.Line, message})
	}
	for _, s := range r.sources {
		b.Unread = append(b.Unread, s.Unread...)
		for kind, n := range s.Skipped {
			if n > 0 {
				b.Skipped[kind] = max(b.Skipped[kind], n) // the two sides of a change mostly have the same
			}
		}
	}
	return b
}

var severityTones = map[severity]tone{"error": bad, "warning": risky, "note": neutral}

func (r *report) print(p page, found answer) {
	b := r.asJSON()
	for _, problem := range b.Problems {
		place := field.Position{File: problem.File, Line: problem.Line}
		p.item(place.String(), severityTones[problem.Severity], string(problem.Severity), problem.Message+" ["+string(problem.Rule)+"]")
	}
	if found == nil {
		p.paragraph("There is no answer, because of " + count(len(r.problems.Only(field.Error)), "error") + ".")
	} else {
		found.print(p)
	}
	b.printUnread(p)
	if found != nil && r.isIncomplete() {
		p.paragraph("The answer is unknown, because what was not read may change it. Give that in a form that can be read, or leave it out with --exclude.")
	}
}

func (b basis) printUnread(p page) {
	const most = 20
	others := 0
	for _, unread := range b.Unread {
		if unread.MayChangeAnswer {
			p.item(unread.File, risky, "not read, and may change the answer", unread.Reason)
		} else if others++; others <= most {
			p.item(unread.File, neutral, "not read", unread.Reason)
		}
	}
	if others > most {
		p.paragraph(fmt.Sprintf("And %d more that were not read, which --output json lists.", others-most))
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(b.Skipped)) {
		kinds = append(kinds, fmt.Sprintf("%s (%d)", kind, b.Skipped[kind]))
	}
	if len(kinds) > 0 {
		p.paragraph("Skipped objects of other kinds: " + strings.Join(kinds, ", ") + ".")
	}
}
