package migrate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Variant is a class that is the class Base with one pool's kubelet settings, which v1 keeps on the class.
// Base may come from another file, or another way in.
type Variant struct {
	Name, Base string
	// Origin is where the kubelet settings were written.
	Origin field.Position

	kubelet *manifest.Kubelet
	source  Imported
}

// Of returns the variant as an independent copy of its base.
func (v Variant) Of(base *manifest.EC2NodeClass) Imported {
	draft := *base
	draft.Metadata.Name, draft.Spec.Kubelet = v.Name, v.kubelet
	class := &manifest.EC2NodeClass{Metadata: manifest.Metadata{Name: v.Name}}
	i := v.source
	i.Object, i.variant = class, true
	text, err := json.Marshal(draft)
	if err == nil {
		err = json.Unmarshal(text, class)
	}
	if err != nil {
		i.Problems.Errorf(rule.ClassCopy, kubeletPath, "cannot copy the class %q: %v", v.Base, err)
	}
	if base.Spec.Kubelet != nil {
		i.Problems.Notef(rule.KubeletReplaced, kubeletPath, "in the class %q, these settings replace all of spec.kubelet of %q", v.Name, v.Base)
	}
	return i
}

// splitClass points a pool that has kubelet settings, found at from, to a class of its own.
func (r *reader) splitClass(i *Imported, pool *manifest.NodePool, kubelet *manifest.Kubelet, from field.Path) {
	ref := &pool.Spec.Template.Spec.NodeClassRef
	if isEmpty(kubelet) {
		return
	}
	if ref.Name == "" || *ref != manifest.ClassRef(ref.Name) || i.isRefused(classRefPath) {
		return // the reference is a mistake, and is reported as one
	}
	v := Variant{Name: variantName(ref.Name, pool.Metadata.Name), Base: ref.Name, kubelet: kubelet, source: i.part(from, kubeletPath)}
	v.Origin = v.source.Origins[kubeletPath]
	r.result.Variants = append(r.result.Variants, v)
	ref.Name = v.Name
	i.Problems.Notef(rule.KubeletMoved, from, "v1 keeps kubelet settings on the class, so this pool uses %q, a copy of %q that has them", v.Name, v.Base)
}

func isEmpty(kubelet *manifest.Kubelet) bool {
	text, _ := json.Marshal(kubelet) // fails on no number that a manifest can hold
	return kubelet == nil || string(text) == "{}"
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// variantName returns a name that fits in a label value, as a class's name must. Its hash keeps the class "a-b" of the
// pool "c" apart from the class "a" of the pool "b-c".
func variantName(class, pool string) string {
	readable := notInName.ReplaceAllString(fmt.Sprintf("%.54s", class+"-"+pool), "-")
	hash := sha256.Sum256([]byte(class + "/" + pool))
	return strings.TrimLeft(fmt.Sprintf("%s-%x", strings.TrimRight(readable, "-"), hash[:4]), "-")
}
