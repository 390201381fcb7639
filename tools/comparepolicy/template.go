package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// readTemplate reads upstream's template, and spells its deploy-time values as our policy does.
func readTemplate(data []byte) (setup, error) {
	template, err := parseYAML(data)
	if err != nil {
		return setup{}, err
	}
	resolver := cfn.Placeholders(template)
	otherAttribute := resolver.GetAtt
	resolver.GetAtt = func(id, attribute string) (any, error) {
		if r := template.Resources[id]; r != nil && attribute == "Arn" {
			switch r.Type {
			case "AWS::IAM::Role":
				return "${NodeRoleArn}", nil
			case "AWS::SQS::Queue":
				return "${QueueArn}", nil
			}
		}
		return otherAttribute(id, attribute)
	}

	var theirs setup
	for _, resource := range template.OfType("AWS::IAM::ManagedPolicy") {
		properties, err := resolver.Properties(resource)
		if err != nil {
			return setup{}, err
		}
		statements, err := cfn.Statements(properties["PolicyDocument"])
		if err != nil {
			return setup{}, fmt.Errorf("%s: %w", resource.ID, err)
		}
		theirs.statements = append(theirs.statements, statements...)
	}
	if len(theirs.statements) == 0 {
		return setup{}, errors.New("found no AWS::IAM::ManagedPolicy; want the template of Karpenter's getting-started guide")
	}
	for _, rule := range template.OfType("AWS::Events::Rule") {
		pattern, _ := rule.Properties["EventPattern"].(map[string]any)
		sources, detailTypes := cfn.Texts(pattern["source"]), cfn.Texts(pattern["detail-type"])
		if len(pattern) != 2 || len(sources) == 0 || len(detailTypes) == 0 {
			return setup{}, fmt.Errorf("%s: got the pattern %v, want a source and a detail-type alone", rule.ID, pattern)
		}
		for _, source := range sources {
			for _, detailType := range detailTypes {
				theirs.events = append(theirs.events, release.Event{Source: source, DetailType: detailType})
			}
		}
	}
	return theirs, nil
}

func parseYAML(data []byte) (*cfn.Template, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, err
	}
	expandShortForms(&root)
	var document map[string]any
	if err := root.Decode(&document); err != nil {
		return nil, err
	}
	data, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	return cfn.Parse(data)
}

// expandShortForms rewrites each "!Sub x" as "Fn::Sub: x".
func expandShortForms(node *yaml.Node) {
	for _, child := range node.Content {
		expandShortForms(child)
	}
	function, isTagged := strings.CutPrefix(node.Tag, "!")
	if !isTagged || strings.HasPrefix(function, "!") {
		return
	}
	if function != "Ref" && function != "Condition" {
		function = "Fn::" + function
	}
	argument := *node
	argument.Tag = ""
	*node = yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: function}, &argument}}
}
