package objects

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

const resourceID = "Resource"

// Emit adds the object's manifest to its stack. The checks wait for synthesis, which reports them all at once.
func (all *Objects) Emit(o *stacks.Object) {
	if all.Set.Find(o.Kind(), o.FullName()) != o.Entry {
		return // it repeats a name, and would repeat a logical id
	}
	text, ok := all.manifest(o)
	if !ok {
		return
	}
	o.Resource = awscdk.NewCfnResource(o.Construct, new(resourceID), all.patternFor(o).With("Manifest", text))
	all.Pin(o.Resource, stacks.KubernetesObject(o.Kind(), o.FullName()))
	o.Lifecycle.Apply(o.Resource)
	o.Stack.Objects++
}

type patternKey struct {
	stack     *stacks.Stack
	overwrite bool
}

// patternFor is what a KubernetesManifest of the cluster's module would put in the object's stack. It makes one to
// copy from, and removes it again: one for each object would double the time that they add to synthesis.
func (all *Objects) patternFor(o *stacks.Object) cdkx.Pattern {
	key := patternKey{o.Stack, o.Lifecycle.Adopt}
	pattern, known := all.patterns[key]
	if !known {
		pattern = cdkx.PatternOf(cdkx.ResourceOf(all.Cluster.AddManifest(o.Construct, resourceID, map[string]any{}, key.overwrite)))
		o.Construct.Node().TryRemoveChild(new(resourceID))
		all.patterns[key] = pattern
	}
	return pattern
}

// update renders the manifest again after a change.
func (all *Objects) update(o *stacks.Object) {
	if text, ok := all.manifest(o); ok && o.Resource != nil {
		o.Resource.AddPropertyOverride(new("Manifest"), text)
	}
}

// manifest returns the JSON list that the kubectl handler applies.
func (all *Objects) manifest(o *stacks.Object) (text string, ok bool) {
	document, err := o.Document()
	if err != nil {
		return "", false // a number that is not finite, which the checks report with its place
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode([]any{document})
	text, all.sizes[o] = strings.TrimSpace(out.String()), out.Len()

	// The CDK's own encoder is slow, but it knows which deploy-time values to quote and which to escape.
	if err != nil || o.IsMerged() || token.InJSON(all.withoutIDs(o, text)) {
		text = *o.Stack.ToJsonString([]any{document}, nil)
	}
	return text, true
}

// withoutIDs removes the deploy-time values that every class has, and that need no escaping.
func (all *Objects) withoutIDs(o *stacks.Object, text string) string {
	if class, ok := o.Model.(*manifest.EC2NodeClass); ok {
		for _, id := range slices.Concat(all.network.SubnetIDs, all.network.SecurityGroupIDs, []string{class.Spec.InstanceProfile}) {
			text = strings.ReplaceAll(text, `"`+id+`"`, "")
		}
	}
	return text
}
