// Package kube has the parts of Kubernetes's objects that decide where pods run and whether nodes can go.
// The structs have Kubernetes's own field names, and need none of its packages. They are not changed once they are read,
// so equal parts may be shared.
package kube

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Type is an object's API version and kind.
type Type struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

// Group is the API group, which is "" for Kubernetes's core kinds.
func (t Type) Group() string {
	if group, _, hasGroup := strings.Cut(t.APIVersion, "/"); hasGroup {
		return group
	}
	return ""
}

// Meta is an object's metadata.
type Meta struct {
	Name              string            `json:"name"`
	GenerateName      string            `json:"generateName,omitzero"`
	Namespace         string            `json:"namespace,omitzero"`
	UID               string            `json:"uid,omitzero"`
	Labels            map[string]string `json:"labels,omitzero"`
	Annotations       map[string]string `json:"annotations,omitzero"`
	OwnerReferences   []OwnerReference  `json:"ownerReferences,omitzero"`
	CreationTimestamp time.Time         `json:"creationTimestamp,omitzero"`
	DeletionTimestamp time.Time         `json:"deletionTimestamp,omitzero"`
}

// FullName is "namespace/name", or the name of an object that has no namespace.
func (m Meta) FullName() string {
	if m.Namespace == "" {
		return m.Name
	}
	return m.Namespace + "/" + m.Name
}

// IsDeleting reports whether the object has been deleted, and waits for its finalizers or its grace period.
func (m Meta) IsDeleting() bool { return !m.DeletionTimestamp.IsZero() }

// Controller returns the owner that manages the object.
func (m Meta) Controller() (OwnerReference, bool) {
	for _, owner := range m.OwnerReferences {
		if owner.Controller {
			return owner, true
		}
	}
	return OwnerReference{}, false
}

// OwnerReference names an owner in the object's own namespace.
type OwnerReference struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	UID        string `json:"uid,omitzero"`
	Controller bool   `json:"controller,omitzero"`
}

// Condition is one entry of a status.
type Condition struct {
	Type string `json:"type"`
	// Status is "True", "False" or "Unknown".
	Status             string    `json:"status"`
	Reason             string    `json:"reason,omitzero"`
	Message            string    `json:"message,omitzero"`
	LastTransitionTime time.Time `json:"lastTransitionTime,omitzero"`
	LastHeartbeatTime  time.Time `json:"lastHeartbeatTime,omitzero"`
}

// String gives the condition in the controller's own words, as in "SubnetsReady is False: SubnetsNotFound: ...".
func (c Condition) String() string {
	text := c.Type + " is " + cmp.Or(c.Status, "not set")
	for _, part := range slices.Compact([]string{c.Reason, c.Message}) {
		if part != "" {
			text += ": " + part
		}
	}
	return text
}

// Conditions are those of one status.
type Conditions []Condition

// Get returns the condition of a type. Its Status is "" if there is none.
func (cs Conditions) Get(conditionType string) Condition {
	for _, c := range cs {
		if c.Type == conditionType {
			return c
		}
	}
	return Condition{Type: conditionType}
}

// IsTrue reports whether the condition of a type holds.
func (cs Conditions) IsTrue(conditionType string) bool { return cs.Get(conditionType).Status == "True" }

// Namespace is a namespace, which affinity terms select by its labels.
type Namespace struct {
	Meta `json:"metadata"`
}

// Metadata returns the metadata of any object that embeds it.
func (m *Meta) Metadata() *Meta { return m }
