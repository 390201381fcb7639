package field

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity says how serious a problem is.
type Severity int

const (
	// Error is for what cannot work. It stops synthesis.
	Error Severity = iota
	// Warning is for what is merely risky. Users acknowledge it by its rule.
	Warning
	// Note tells users of a change that was made for them.
	Note
)

// String returns "error", "warning" or "note".
func (s Severity) String() string {
	return [...]string{Error: "error", Warning: "warning", Note: "note"}[s]
}

// Rule is the lasting id of a check, such as "budget-schedule". Package rule declares them all.
type Rule string

// Problem is one finding about one value.
type Problem struct {
	Severity Severity
	Rule     Rule
	Path     Path
	// Position is where the user wrote the value. It is zero until the problem is located.
	Position Position
	// Message gives the value and what would be right. It does not repeat the path.
	// In a check that the library and the command share, it names no prop, call or flag: Remedy does.
	Message string
	Remedy  Remedy
}

// Text is the message, followed by the reader's remedy.
func (p Problem) Text(reader Reader) string {
	if remedy := p.Remedy.For(reader); remedy != "" {
		return p.Message + "; " + remedy
	}
	return p.Message
}

// Line reads "<position>: <text>". The path stands in for a position that is not known.
func (p Problem) Line(reader Reader) string {
	if at := cmp.Or(p.Position.String(), string(p.Path)); at != "" {
		return at + ": " + p.Text(reader)
	}
	return p.Text(reader)
}

// String is the line for the library's users.
func (p Problem) String() string { return p.Line(Library) }

// Problems is every finding of a check, in the order found.
type Problems []Problem

// Invalid adds an error that reads "got <got>, want <want>".
func (ps *Problems) Invalid(rule Rule, at Path, got, want string) {
	ps.Errorf(rule, at, "got %s, want %s", got, want)
}

// Errorf adds an error.
func (ps *Problems) Errorf(rule Rule, at Path, format string, args ...any) {
	*ps = append(*ps, Problem{Severity: Error, Rule: rule, Path: at, Message: fmt.Sprintf(format, args...)})
}

// Warnf adds a warning.
func (ps *Problems) Warnf(rule Rule, at Path, format string, args ...any) {
	*ps = append(*ps, Problem{Severity: Warning, Rule: rule, Path: at, Message: fmt.Sprintf(format, args...)})
}

// Notef adds a note.
func (ps *Problems) Notef(rule Rule, at Path, format string, args ...any) {
	*ps = append(*ps, Problem{Severity: Note, Rule: rule, Path: at, Message: fmt.Sprintf(format, args...)})
}

// Advise gives a remedy to the problem that was added last.
func (ps Problems) Advise(remedy Remedy) { ps[len(ps)-1].Remedy = remedy }

// Located returns a copy in which each problem that had no position has the one that locate gives its path.
func (ps Problems) Located(locate func(Path) Position) Problems {
	located := slices.Clone(ps)
	for i, p := range located {
		if p.Position == (Position{}) {
			located[i].Position = locate(p.Path)
		}
	}
	return located
}

// Only returns the problems of one severity.
func (ps Problems) Only(s Severity) Problems {
	return slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return p.Severity != s })
}

// Outside returns the problems that are neither at nor below any of the paths.
func (ps Problems) Outside(paths ...Path) Problems {
	return slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return slices.ContainsFunc(paths, p.Path.IsWithin) })
}
