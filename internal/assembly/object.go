package assembly

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/guard"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// Object is a Kubernetes object that a template applies.
type Object struct {
	APIVersion string
	Kind       manifest.Kind
	Name       string
	// Document is the whole object, as encoding/json decodes it. A deploy-time number is a string.
	Document map[string]any
	// Resource applies it, and has its stack, file and line.
	Resource Resource
}

// isKarpenters reports whether the object is in one of Karpenter's API groups, or is EKS Auto Mode's NodeClass.
func (o Object) isKarpenters() bool {
	return strings.HasPrefix(o.APIVersion, "karpenter.") || strings.HasPrefix(o.APIVersion, "eks.amazonaws.com/") && o.Kind == "NodeClass"
}

var karpentersAPI = regexp.MustCompile(`"apiVersion"\s*:\s*"karpenter\.|"kind"\s*:\s*"NodeClass"`)

func karpentersObjects(r Resource) ([]Object, error) {
	objects, err := readObjects(r)
	if err != nil && !karpentersAPI.MatchString(fmt.Sprint(r.Properties["Manifest"])) {
		return nil, nil //nolint:nilerr // others' manifests need not be readable
	}
	return slices.DeleteFunc(objects, func(o Object) bool { return !o.isKarpenters() }), err
}

// OtherObjects returns the objects that are neither Karpenter's nor the guard's, such as workloads, on whichever cluster.
// It leaves out manifests that it cannot read.
func (a *App) OtherObjects() []Object {
	var others []Object
	for _, r := range a.Resources(ManifestType) {
		objects, _ := readObjects(r)
		others = append(others, slices.DeleteFunc(objects, func(o Object) bool { return o.isKarpenters() || guard.Owns(o.Name) })...)
	}
	return others
}

// readObjects returns a list of its own. The documents in it are decoded once, and must not be changed.
func readObjects(r Resource) ([]Object, error) {
	found, err := r.Stack.once("the objects of "+r.ID, func() (any, error) { return decodeObjects(r) })
	objects, _ := found.([]Object)
	return slices.Clone(objects), err
}

func decodeObjects(r Resource) ([]Object, error) {
	var documents []map[string]any
	if err := r.decode("Manifest", &documents); err != nil {
		return nil, err
	}
	var objects []Object
	for len(documents) > 0 {
		document := documents[0]
		documents = documents[1:]
		if items, isList := document["items"].([]any); isList && strings.HasSuffix(asText(document["kind"]), "List") {
			for _, item := range items {
				if item, ok := item.(map[string]any); ok {
					documents = append(documents, item)
				}
			}
			continue
		}
		objects = append(objects, Object{
			APIVersion: asText(document["apiVersion"]), Kind: manifest.Kind(asText(document["kind"])),
			Name: asText(values.Get(document, "metadata", "name")), Document: document, Resource: r,
		})
	}
	return objects, nil
}

// decode reads a property that is JSON text.
func (r Resource) decode(property string, into any) error {
	resolved, err := r.Stack.Resolver().Resolve(r.Properties[property])
	if err != nil {
		return err
	}
	text := r.Stack.app.markDynamicReferences(asText(resolved))
	if err := json.Unmarshal(quotePlaceholders(text), into); err != nil {
		return fmt.Errorf("its %s is not the JSON that the CDK's handler reads: %w", property, err)
	}
	return nil
}
