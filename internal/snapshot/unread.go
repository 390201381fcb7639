package snapshot

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Content is a set of the things that a source may hold.
type Content uint8

// The things that answers rest on.
const (
	// Pools includes overlays.
	Pools Content = 1 << iota
	Classes
	// Workloads includes all that decides where they run, such as live nodes and volumes.
	Workloads

	anything = Pools | Classes | Workloads
)

// Unread is a file or a folder that was not read, wholly or in part.
type Unread struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	// MayChangeAnswer is set if it may hold what the answer rests on.
	MayChangeAnswer bool `json:"mayChangeAnswer"`

	// holder is set for a nested stack.
	holder assembly.Resource
}

func (s *Sources) leaveUnread(file, reason string, mayHold Content) {
	s.unreadContent |= mayHold
	s.Unread = append(s.Unread, Unread{File: file, Reason: reason, MayChangeAnswer: mayHold&s.options.About != 0})
}

// Excuse marks each unread nested stack that isHarmless accepts as unable to change the answer.
func (s *Sources) Excuse(isHarmless func(holder assembly.Resource) bool) {
	for i, unread := range s.Unread {
		if unread.holder.Resource != nil && isHarmless(unread.holder) {
			s.Unread[i].MayChangeAnswer = false
		}
	}
}

// IsIncomplete reports whether something that was not read may change the answer.
func (s *Sources) IsIncomplete() bool {
	return slices.ContainsFunc(s.Unread, func(u Unread) bool { return u.MayChangeAnswer })
}

// is matches what stands between a key and its value, in YAML, JSON or HCL, and in any of those inside a string.
const is = `[\\"']*\s*[:=]\s*[\\"']*`

// signs tell what a text that cannot be parsed may hold. A kind alone counts only at the start of a line, since
// references and CRDs name kinds too.
var signs = map[Content]*regexp.Regexp{
	Pools:     regexp.MustCompile(`(?m)apiVersion` + is + `karpenter\.sh/|^kind` + is + `(NodePool|Provisioner|NodeOverlay)\b`),
	Classes:   regexp.MustCompile(`(?m)apiVersion` + is + `karpenter\.k8s\.aws/|^kind` + is + `(EC2)?NodeClass\b`),
	Workloads: regexp.MustCompile(`(?m)\bcontainers` + is + `|^kind` + is + `(Deployment|StatefulSet|DaemonSet|Pod|PodDisruptionBudget)\b`),
}

// contentOf guesses from the words of a text.
func contentOf(text []byte) (content Content) {
	text = bytes.ReplaceAll(text, []byte{0}, nil) // UTF-16 without a byte order mark
	for thing, sign := range signs {
		if sign.Match(text) {
			content |= thing
		}
	}
	return content
}

// Failure is a mistake that stops the reading.
type Failure struct{ field.Problem }

func (f *Failure) Error() string { return f.Line(field.Command) }

func failure(file, message string) *Failure {
	return &Failure{field.Problem{Rule: rule.Unreadable, Position: field.Position{File: file}, Message: message}}
}

// ProblemOf returns any error as a problem for a report.
func ProblemOf(err error) field.Problem {
	if failed, ok := errors.AsType[*Failure](err); ok {
		return failed.Problem
	}
	return field.Problem{Rule: rule.Unreadable, Message: err.Error()}
}

// giveUp deals with a file that cannot be read. It is only listed if it lies in a folder and has nothing that the answer
// rests on, or if it is of the old side, whose mistakes the new one may mend.
func (s *Sources) giveUp(file input, err error, mayHold Content) error {
	matters := !file.isInFolder || mayHold&(s.options.About|Classes) != 0
	if matters && (!s.options.Runs || !file.isInFolder && mayHold&Pools == 0) {
		return err
	}
	p := ProblemOf(err)
	if p.Position.File = ""; matters {
		mayHold = anything
	}
	s.leaveUnread(file.name, p.Line(field.Command), mayHold)
	return nil
}
