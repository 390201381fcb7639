// Package manifest is the plain-Go model of Karpenter's v1 objects, which every way in produces.
//
// Fields have the names and shapes of upstream's CRDs. A zero value means "not set"; an empty list that is not nil
// is rendered where it means something other than none. Numbers are float64 because the CDK encodes a deploy-time
// number as one.
package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

// Kind is the Kubernetes kind of an object.
type Kind string

// The kinds that users write.
const (
	KindNodePool     Kind = "NodePool"
	KindEC2NodeClass Kind = "EC2NodeClass"
	KindNodeOverlay  Kind = "NodeOverlay"
)

// The API groups of those kinds.
const (
	CoreGroup = "karpenter.sh"
	AWSGroup  = "karpenter.k8s.aws"
)

// APIVersion is the group and version in which the kind is rendered.
func (k Kind) APIVersion() string {
	switch k {
	case KindEC2NodeClass:
		return AWSGroup + "/v1"
	case KindNodeClass:
		return AutoModeGroup + "/v1"
	case KindCapacityBuffer:
		return BufferGroup + "/v1beta1"
	case KindNodeOverlay:
		return CoreGroup + "/v1alpha1"
	default:
		return CoreGroup + "/v1"
	}
}

// Object is a *NodePool, an *EC2NodeClass, a *NodeClass, a *NodeOverlay or a *CapacityBuffer.
type Object interface {
	Kind() Kind
	Meta() *Metadata
}

// Metadata is the part of an object's metadata that users own.
type Metadata struct {
	Name string `json:"name"`
	// Namespace is only for a CapacityBuffer.
	Namespace   string            `json:"namespace,omitzero"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// FullName tells an object from the others of its kind. For a kind that has namespaces it is "namespace/name".
func FullName(o Object) string {
	if o.Kind() == KindCapacityBuffer {
		return cmp.Or(o.Meta().Namespace, "default") + "/" + o.Meta().Name
	}
	return o.Meta().Name
}

// Render returns the object as the JSON document that kubectl applies.
// It fails only on a number that JSON cannot hold.
func Render(o Object) (map[string]any, error) {
	text, err := json.Marshal(o)
	if err != nil {
		return nil, fmt.Errorf("rendering %s %q: %w", o.Kind(), o.Meta().Name, err)
	}
	document := map[string]any{"apiVersion": o.Kind().APIVersion(), "kind": string(o.Kind())}
	return document, json.Unmarshal(text, &document)
}

var mapsOfUsers = regexp.MustCompile(`\.(labels|annotations|tags|limits|capacity|systemReserved|kubeReserved|eviction(Hard|Soft|SoftGracePeriod))$`)

// HasUsersKeys reports whether the map at a path of a document has keys that the user chooses, rather than fields.
func HasUsersKeys(at field.Path) bool { return mapsOfUsers.MatchString(string(at)) }
