//go:build e2e

package rehearsal

import (
	"errors"
	"fmt"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

func (s *stack) resolver(template *cfn.Template) cfn.Resolver {
	return cfn.Resolver{Template: template, Ref: s.ref, GetAtt: s.attribute, ImportValue: s.importValue}
}

var pseudoParameters = map[string]string{
	"AWS::AccountId": accountID, "AWS::Region": region, "AWS::Partition": "aws", "AWS::URLSuffix": "amazonaws.com",
}

func (s *stack) ref(name string) (any, error) {
	if r := s.resources[name]; r != nil {
		return r.ref, nil
	}
	if value, ok := pseudoParameters[name]; ok {
		return value, nil
	}
	return nil, fmt.Errorf("%s has no value", name)
}

func (s *stack) attribute(id, name string) (any, error) {
	switch r := s.resources[id]; {
	case r != nil && (name == "Arn" || r.Type == nestedStack):
		return r.arn, nil
	case r != nil && name == "QueueName":
		return r.name, nil
	}
	return nil, fmt.Errorf("%s.%s has no value", id, name)
}

// export makes the stack's outputs available to other stacks.
func (s *stack) export() error {
	s.exports = map[string]any{}
	resolver := s.resolver(s.template)
	for _, output := range s.template.Outputs {
		name, noName := resolver.Resolve(output.Export.Name)
		value, noValue := resolver.Resolve(output.Value)
		if err := errors.Join(noName, noValue); err != nil {
			return err
		}
		if name, exported := name.(string); exported {
			s.exports[name] = value
		}
	}
	return nil
}

func (s *stack) importValue(name string) (any, error) {
	for _, other := range s.stacks {
		if value, ok := other.exports[name]; ok && len(other.resources) > 0 {
			s.imports[name] = true
			return value, nil
		}
	}
	return nil, fmt.Errorf("no stack exports %s", name)
}

// checkExportsUnused fails as the deletion of a stack does while another imports from it.
func (s *stack) checkExportsUnused() error {
	for _, other := range s.stacks {
		for name := range other.imports {
			if _, ours := s.exports[name]; ours && len(other.resources) > 0 {
				return fmt.Errorf("the export %s is in use", name)
			}
		}
	}
	return nil
}
