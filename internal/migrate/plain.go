package migrate

import (
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Plain says how to read an input for the command, where there is no construct.
type Plain struct {
	// Defer makes a deploy-time value of a ${NAME} that has no value, so that the rest can be checked.
	Defer func(name string) string
	// Literal is set where ${NAME} is no placeholder.
	Literal bool
	// Decoded, if set, is the object that the document was made from.
	Decoded map[string]any
}

// ReadObject reads one document of a plain input, for which Takes holds. The problems of its text go to its file.
func ReadObject(d *document.Document, o Options) Result {
	o.Adopt = true
	r := reader{options: o}
	r.read(d)
	return r.result
}

// Takes reports whether an object is meant as a pool, a class, an overlay or a buffer. What may be a misspelling of one
// is taken too, to be refused. Either text may be empty.
func Takes(apiVersion, kind string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	isOurKind := slices.ContainsFunc(formats, func(f format) bool { return f.kind == kind })
	isOurGroup := func(groups ...string) bool {
		return strings.Contains(group, "karpenter") || field.Nearest(group, groups) != ""
	}
	switch {
	case slices.ContainsFunc(formats, func(f format) bool { return f.kind == kind && f.apiVersion == apiVersion }):
		return true
	case kind == "NodeClaim" || kind == "Machine":
		return false
	case isOurKind:
		// Other projects have a NodePool too. Their API groups always have a dot.
		return !strings.Contains(group, ".") || isOurGroup(manifest.CoreGroup, manifest.AWSGroup, manifest.AutoModeGroup, manifest.BufferGroup)
	}
	return group == manifest.CoreGroup || group == manifest.AWSGroup || slices.ContainsFunc(formats, func(f format) bool {
		return f.apiVersion == apiVersion && (kind == "" || field.Nearest(kind, []string{f.kind}) != "")
	})
}

// readPlain reads an object of a plain input. One that needs no migration is also kept as it is written.
func (r *reader) readPlain(f format, d *document.Document) {
	if f.isOld() {
		d.Root.Field("apiVersion").Warnf(rule.OldAPI,
			"Karpenter no longer serves %s, so kubectl cannot apply this; \"cdkkarpenter render\" migrates it to v1", f.apiVersion)
		f.read(r, d)
		return
	}
	d.WantsText = wantsText
	f.read(r, d)
	written := r.options.Plain.Decoded
	if written == nil {
		written, _ = d.Root.Plain().(map[string]any)
	}
	r.result.Objects[len(r.result.Objects)-1].Written = written
}

func (f format) isOld() bool {
	return f.kind == "Provisioner" || f.kind == "AWSNodeTemplate" || (strings.HasPrefix(f.apiVersion, "karpenter.") && strings.HasSuffix(f.apiVersion, "/v1beta1"))
}

// wantsText is false for the quantities, which the CRDs also take as numbers.
func wantsText(at field.Path) bool {
	return !at.IsWithin("spec.limits") && !at.IsWithin("spec.capacity")
}

const profilePlaceholder = "INSTANCE_PROFILE"

// OpenValues are the placeholders that the migration of a plain input may bring in.
var OpenValues = []string{clusterNamePlaceholder, profilePlaceholder}

// openValue stands for what an old object left to the controller's settings, and a plain input has no construct to give.
func (r *reader) openValue(i *Imported, at field.Path, name, why string) string {
	if value, given := r.options.Values[name]; given {
		return value
	}
	i.Problems.Warnf(rule.UnknownPlaceholder, at, "%s, so the placeholder ${%s} is put in", why, name)
	i.Problems.Advise(rule.GiveValue)
	return r.options.Plain.Defer(name)
}
