package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/workload"
)

// object is one that is not Karpenter's, as JSON.
type object struct {
	kube.Type
	json   []byte
	isLive bool
	// plain is the JSON decoded. It is only needed where the object is not live.
	plain any
	at    field.Position
}

// readOther reads an object of a text that is no pool, class or overlay.
func (r *reading) readOther(d *document.Document, t kube.Type) {
	if t.Kind == "Secret" {
		r.skipSecret(d)
		return
	}
	d.Root.Field("kind") // this reports a key that is there twice, the sign of a lost "---" that may hide a pool
	o := object{Type: t, at: r.sources.inFile(field.Position{File: r.name, Line: d.Origins[""].Line})}
	d.HasNoSchema = true
	d.KeepsLastKey = true // Many charts render a key twice, which Helm accepts.
	r.asOthers(false, func() {
		o.isLive = isLive(d.Root)
		d.Literal = o.isLive
		if t.Kind != "CustomResourceDefinition" {
			o.plain = d.Root.Plain()
		}
	})
	if o.json = asJSON(o.plain); !o.isLive {
		r.lookForEmbedded(o.plain, o.at)
	}
	r.keep(o)
}

// skipSecret looks only for a lost "---", so that no message can have any of a Secret's text.
func (r *reading) skipSecret(d *document.Document) {
	known := len(r.file.Problems)
	d.Root.Field("kind")
	r.file.Forget(known, func(p field.Problem) bool {
		return !slices.Contains([]field.Path{"apiVersion", "kind", "metadata"}, p.Path)
	})
	r.Kinds["Secret"]++
	r.sources.Skipped["Secret"]++
}

// keep takes what the answers need of an object.
func (c *Snapshot) keep(o object) {
	s := c.sources
	s.objects++
	c.Kinds[o.Kind]++
	isKept, err := c.keepTyped(o)
	if err == nil && !isKept {
		isKept, err = c.keepDocument(o)
	}
	if err != nil {
		o.at.Field = o.Kind
		s.reportOfOthers(field.Problem{Rule: rule.YAMLType, Position: o.at, Message: explain(err)}, o.isLive)
	}
	if !isKept || s.options.About&Workloads == 0 && !s.options.UsesWorkloads && !o.isLive {
		s.Skipped[o.Kind]++
	}
}

// ownsNoPods has common kinds that cannot own or scale pods.
var ownsNoPods = regexp.MustCompile(`^(Secret|ConfigMap|Service|ResourceQuota|Ingress|IngressClass|NetworkPolicy|CSIDriver|CustomResourceDefinition)$`)

func (c *Snapshot) keepDocument(o object) (isKept bool, err error) {
	var parts struct {
		Meta kube.Meta      `json:"metadata"`
		Spec jsontext.Value `json:"spec"`
	}
	isBuiltIn := !strings.Contains(o.Group(), ".") || strings.HasSuffix(o.Group(), ".k8s.io")
	if isBuiltIn && (ownsNoPods.MatchString(o.Kind)) {
		return false, nil
	}
	if written, _ := o.plain.(map[string]any); !isBuiltIn && !workload.Reads(o.Type) {
		o.plain = map[string]any{"metadata": written["metadata"]} // Another project's kind may have a field such as "specs".
	}
	if err := o.decode(&parts); err != nil {
		return false, err
	}
	if parts.Spec == nil && o.Group() != "apps" && o.Group() != "batch" && o.Kind != "Pod" {
		return false, nil
	}
	dropLargeAnnotations(&parts.Meta)
	d := &kube.Document{Type: o.Type, Meta: parts.Meta, IsLive: o.isLive, Position: o.at}
	if parts.Spec != nil {
		_ = parts.Spec.Compact() // it has just been parsed
		d.Spec = bytes.Clone(parts.Spec)
	}
	c.Documents = append(c.Documents, d)
	return true, nil
}

// reportOfOthers takes a problem of an object that is not Karpenter's. It stops only an answer that rests on such objects.
func (s *Sources) reportOfOthers(p field.Problem, isLive bool) {
	file := p.Position.File
	switch p.Position.File = ""; {
	case p.Severity != field.Error:
	case s.options.About&Workloads != 0 && !s.options.Runs:
		p.Position.File = file
		s.problems = append(s.problems, p)
	case isLive:
		s.leaveUnread(file, p.Line(field.Command), anything)
	default:
		s.leaveUnread(file, p.Line(field.Command), Workloads)
	}
}

func asJSON(plain any) []byte {
	text, _ := json.Marshal(plain, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // Plain gives only what JSON can hold
	return text
}

// explain says why JSON does not fit a struct. The library's own message names Go's types, and may quote a secret.
func explain(err error) string {
	mismatch, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err.Error()
	}
	path := strings.ReplaceAll(strings.TrimPrefix(string(mismatch.JSONPointer), "/"), "/", ".")
	if mismatch.Err != nil && strings.Contains(mismatch.Err.Error(), "want a quantity") {
		return fmt.Sprintf("%s: %v", path, mismatch.Err)
	}
	return path + ": got a value of a type that Kubernetes does not take here"
}
