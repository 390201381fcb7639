package migrate

import (
	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kubelet"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// furtherKubelet collects the kubelet settings that the model has no field for. Karpenter takes them from 1.15, and the
// validator knows the version. A name that the kubelet does not have either stays an unknown field.
type furtherKubelet map[string]any

// watch makes the decoding of an EC2NodeClass hand those settings over.
func (fields furtherKubelet) watch(d *document.Document) {
	if settings := d.Root.Field("spec").Field("kubelet"); kubelet.IsExpression(settings.Peek("maxPods")) {
		fields["maxPods"] = settings.Field("maxPods").Text()
		d.Taken = append(d.Taken, kubeletPath.Child("maxPods"))
	}
	d.TakeUnknown = func(f document.UnknownField) bool { return f.In == kubeletPath && fields.take(f) }
}

func (fields furtherKubelet) take(f document.UnknownField) bool {
	switch t, isKnown := kubelet.Field(f.Name); {
	case !isKnown:
		near := field.Nearest(f.Name, kubelet.Names())
		if near == "" || field.Nearest(f.Name, f.Known) != "" {
			return false
		}
		f.Value.Errorf(rule.UnknownField, "unknown field %.100q: did you mean %q?", f.Name, near)
	case !f.Value.IsSet():
	// Decoding turns the text of a placeholder into the field's type.
	case t == kubelet.Integer || t == kubelet.Number:
		var number float64
		f.Value.Decode(&number)
		fields[f.Name] = number
	case t == kubelet.Boolean:
		var flag bool
		f.Value.Decode(&flag)
		fields[f.Name] = flag
	default:
		fields[f.Name] = f.Value.Whole()
	}
	return true
}
