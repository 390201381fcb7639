package conformance

import (
	"encoding/json"
	"fmt"

	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// byController starts the refusals that come after the API server has admitted the object.
const byController = "controller: "

// Refusals returns upstream's reasons for refusing a NodePool, EC2NodeClass or NodeOverlay: first the API server's
// and, if it has none, the controller's. It is empty if both accept the document, which it does not change.
func Refusals(document map[string]any) []string {
	object, refusals := Admit(document)
	if len(refusals) > 0 {
		return refusals
	}
	if err := reconcile(object); err != nil {
		return []string{byController + err.Error()}
	}
	return nil
}

// Admit returns the object as the API server would store it, with its defaults, or else the server's refusals.
func Admit(document map[string]any) (stored map[string]any, refusals []string) {
	object, err := asReceived(document)
	if err != nil {
		return nil, []string{err.Error()}
	}
	if refusals := defaultServer().admit(object); len(refusals) > 0 {
		return nil, refusals
	}
	return object, nil
}

// asReceived sends a value through JSON as kubectl would, so that whole numbers arrive as integers.
func asReceived(value any) (map[string]any, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("encoding the document: %w", err)
	}
	var object map[string]any
	return object, kubejson.Unmarshal(text, &object)
}
