package migrate

import (
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// Plain says how to read an input that no construct takes in.
type Plain struct {
	// Defer makes a deploy-time value of a ${NAME} that has no value, so that the rest can be checked.
	Defer func(name string) string
	// Literal is set where ${NAME} is no placeholder, as in an object from a template.
	Literal bool
	// SkipStrays also skips documents that are no Kubernetes objects at all, as a folder may hold.
	SkipStrays bool
}

// skips counts a document of a plain input that is plainly not meant as a pool, a class or an overlay.
// What may be a misspelling of one is left to be refused.
func (r *reader) skips(d *document.Document) bool {
	if r.options.Plain == nil {
		return false
	}
	apiVersion, kind := d.Root.Peek("apiVersion"), d.Root.Peek("kind")
	group, _, _ := strings.Cut(apiVersion, "/")
	isOurKind := slices.ContainsFunc(formats, func(f format) bool { return f.kind == kind })
	var skip bool
	switch {
	case slices.ContainsFunc(formats, func(f format) bool { return f.kind == kind && f.apiVersion == apiVersion }):
	case strings.HasSuffix(kind, "List") && r.isPlainList(d, kind):
	case apiVersion == "" || kind == "":
		skip = r.options.Plain.SkipStrays && !isOurKind && !strings.HasPrefix(group, "karpenter.")
	case kind == "NodeClaim" || kind == "Machine":
		skip = true
	case isOurKind:
		// Other projects have a NodePool too. A group without a dot is none of theirs.
		skip = strings.Contains(group, ".") && !strings.Contains(group, "karpenter") &&
			field.Nearest(group, []string{manifest.CoreGroup, manifest.AWSGroup, manifest.AutoModeGroup}) == ""
	default:
		skip = group != manifest.CoreGroup && group != manifest.AWSGroup
	}
	if skip {
		r.result.Skipped++
	}
	return skip
}

// isPlainList reports whether a plain input's document is a list of any kind of object, such as a PodList.
func (r *reader) isPlainList(d *document.Document, kind string) bool {
	return r.options.Plain != nil && strings.HasSuffix(kind, "List") && (kind == "List" || d.Root.Field("items").IsSet())
}

// keepWritten gives the object that was just read the spec as it stands in the text, unless it was migrated.
func (r *reader) keepWritten(d *document.Document, apiVersion string) {
	if r.options.Plain == nil || len(r.result.Objects) == 0 {
		return
	}
	if last := &r.result.Objects[len(r.result.Objects)-1]; last.Object.Kind().APIVersion() == apiVersion && d.Root.Peek("kind") == string(last.Object.Kind()) {
		last.Written, _ = d.Root.Field("spec").Plain().(map[string]any)
	}
}
