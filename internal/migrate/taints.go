package migrate

import (
	"regexp"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

var taintPath = regexp.MustCompile(`\.(taints|startupTaints)\[[0-9]+\]$`)

// watchTaints deals with the fields of a toleration that were copied into a taint. It adds its notes to the problems.
func watchTaints(d *document.Document, problems *field.Problems) {
	next := d.TakeUnknown
	d.TakeUnknown = func(f document.UnknownField) bool {
		switch {
		case f.Name != "operator" && f.Name != "tolerationSeconds" || !taintPath.MatchString(string(f.In)):
			return next != nil && next(f)
		case d.Root.Peek("kind") == "Provisioner":
			NoteTaintField(problems, f.In, f.Name)
		default:
			f.Value.Errorf(rule.UnknownField, "a taint has no %s; that field belongs to a pod's toleration, so remove it here", f.Name)
		}
		return true
	}
}

// NoteTaintField says that a toleration's field was left out of an old provisioner's taint.
func NoteTaintField(problems *field.Problems, taint field.Path, name string) {
	problems.Notef(rule.TaintField, taint.Child(name), "this field was left out: a taint has no %s; that field belongs to a pod's toleration", name)
}
