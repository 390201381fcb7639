// Package policy holds IAM policies as data.
package policy

import "encoding/json"

// Statement is one statement of an IAM policy.
type Statement struct {
	Sid      string   `json:"Sid,omitempty"`
	Effect   string   `json:"Effect"`
	Action   []string `json:"Action"`
	Resource []string `json:"Resource"`
	// Condition maps an operator, then a context key, to the values that it accepts.
	Condition map[string]map[string][]string `json:"Condition,omitempty"`
}

// Document is one policy. Logical ids come from its name, so a name never changes.
type Document struct {
	Name       string
	Statements []Statement
}

// JSON returns the policy's text, without white space.
func (d Document) JSON() string {
	text, _ := json.Marshal(struct { // strings, and lists and maps of them, always encode
		Version   string
		Statement []Statement
	}{"2012-10-17", d.Statements})
	return string(text)
}
