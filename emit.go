package cdkkarpenter

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// emit adds the object's manifest to its stack. The checks wait for synthesis, which reports them all at once.
func (o *object) emit() {
	key := objectKey{o.model.Kind(), o.model.Meta().Name}
	if o.k.byName[key] != nil {
		return
	}
	o.k.byName[key] = o
	text, ok := o.render()
	if !ok {
		return
	}
	props := o.blankResource()
	(*props.Properties)["Manifest"] = text
	o.resource = awscdk.NewCfnResource(o.self, new("Resource"), &props)
	o.k.pin(o.resource, string(key.kind)+"/"+key.name)
	o.lifecycle.apply(o.resource)
	o.stack.objects++
}

// blankResource is what a KubernetesManifest of the cluster's module would put in this stack. It makes one, to copy
// from: one for each object would double the time that they add to synthesis.
func (o *object) blankResource() awscdk.CfnResourceProps {
	blank, known := o.stack.blanks[o.lifecycle.adopt]
	if !known {
		sample := o.k.cluster.addManifest(o.self, map[string]any{}, o.lifecycle.adopt)
		blank = awscdk.CfnResourceProps{Type: sample.CfnResourceType(), Properties: sample.CfnProperties()}
		o.self.Node().TryRemoveChild(new("Resource"))
		o.stack.blanks[o.lifecycle.adopt] = blank
	}
	blank.Properties = new(maps.Clone(*blank.Properties))
	return blank
}

// update renders the manifest again after a change.
func (o *object) update() {
	if text, ok := o.render(); ok && o.resource != nil {
		o.resource.AddPropertyOverride(new("Manifest"), text)
	}
}

// render returns the JSON list that the kubectl handler applies.
func (o *object) render() (text string, ok bool) {
	document, err := manifest.Render(o.model)
	if err != nil {
		return "", false // a number that is not finite, which validation reports with its place
	}
	if o.extraSpec != nil {
		document = values.Merge(document, map[string]any{"spec": o.extraSpec})
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode([]any{document})
	text, o.size = strings.TrimSpace(out.String()), out.Len()

	// The CDK's own encoder is slow, but it knows which deploy-time values to quote and which to escape.
	if err != nil || o.extraSpec != nil || token.InJSON(o.withoutIDs(text)) {
		text = *o.stack.ToJsonString([]any{document}, nil)
	}
	return text, true
}

// withoutIDs removes the deploy-time values that every class has, and that need no escaping.
func (o *object) withoutIDs(text string) string {
	if class, ok := o.model.(*manifest.EC2NodeClass); ok {
		for _, id := range slices.Concat(o.k.subnetIDs, o.k.securityGroupIDs, []string{class.Spec.InstanceProfile}) {
			text = strings.ReplaceAll(text, `"`+id+`"`, "")
		}
	}
	return text
}
