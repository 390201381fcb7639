package karpentertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// installation is what a template holds for one cluster.
type installation struct {
	objects map[manifest.Kind]map[string]Object
	values  Object
	policy  Policy
	// needs holds the resources on which its chart and objects depend directly.
	needs map[string]bool
}

type reader struct {
	template *cfn.Template
	resolver cfn.Resolver
	clusters map[string]*installation
}

// synthesize turns the CDK's panic into an error, so that it ends one test rather than all of them.
func synthesize(stack awscdk.Stack) (template assertions.Template, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("synthesis failed: %v", failure)
		}
	}()
	return assertions.Template_FromStack(stack, nil), nil
}

func read(document map[string]any) (map[string]*installation, error) {
	data, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	template, err := cfn.Parse(data)
	if err != nil {
		return nil, err
	}
	r := reader{template, cfn.Placeholders(template), map[string]*installation{}}
	// Policies come last: they find their cluster through the others.
	for _, step := range []struct {
		resourceType string
		read         func(*cfn.Resource) error
	}{
		{"Custom::AWSCDK-EKS-HelmChart", r.chart},
		{"Custom::AWSCDK-EKS-KubernetesResource", r.manifest},
		{"AWS::IAM::ManagedPolicy", r.policy},
		{"AWS::IAM::Policy", r.policy},
	} {
		for _, resource := range template.OfType(step.resourceType) {
			if err := step.read(resource); err != nil {
				return nil, fmt.Errorf("%s: %w", resource.ID, err)
			}
		}
	}
	return r.clusters, nil
}

func (r reader) chart(resource *cfn.Resource) error {
	if resource.Properties["Chart"] != "karpenter" {
		return nil
	}
	values := Object{}
	if source := resource.Properties["Values"]; source != nil {
		if err := r.decode(source, &values); err != nil {
			return err
		}
	}
	cluster, err := r.clusterOf(resource)
	if err != nil {
		return err
	}
	if cluster.values != nil {
		return errors.New("the cluster has a second controller chart")
	}
	cluster.values = values
	return nil
}

func (r reader) manifest(resource *cfn.Resource) error {
	source := resource.Properties["Manifest"]
	if !strings.Contains(fmt.Sprint(source), `"apiVersion":"karpenter.`) {
		return nil // others' manifests need not be readable
	}
	var objects []Object
	if err := r.decode(source, &objects); err != nil {
		return err
	}
	cluster, err := r.clusterOf(resource)
	if err != nil {
		return err
	}
	for _, object := range objects {
		kind, name := manifest.Kind(fmt.Sprint(object["kind"])), fmt.Sprint(object.Get("metadata", "name"))
		if !strings.HasPrefix(fmt.Sprint(object["apiVersion"]), "karpenter.") {
			continue
		}
		if cluster.objects[kind] == nil {
			cluster.objects[kind] = map[string]Object{}
		}
		if cluster.objects[kind][name] != nil {
			return fmt.Errorf("the cluster has a second %s %q", kind, name)
		}
		cluster.objects[kind][name] = object
	}
	return nil
}

func (r reader) policy(resource *cfn.Resource) error {
	roles := slices.DeleteFunc(cfn.References(resource.Properties["Roles"]), func(id string) bool {
		return !strings.HasPrefix(id, "KarpenterControllerRole")
	})
	// Grants may lie in a stack without the role.
	if len(roles) == 0 && !strings.HasPrefix(resource.ID, "KarpenterGrants") {
		return nil
	}
	cluster, err := r.clusterNeeding(resource.ID, roles)
	if err != nil {
		return err
	}
	document, err := r.resolver.Resolve(resource.Properties["PolicyDocument"])
	if err != nil {
		return err
	}
	statements, err := cfn.Statements(document)
	for _, s := range statements {
		cluster.policy = append(cluster.policy, Statement(s))
	}
	return err
}

// clusterOf returns the installation that a chart or manifest belongs to, and notes what the resource needs.
func (r reader) clusterOf(resource *cfn.Resource) (*installation, error) {
	source := resource.Properties["ClusterName"]
	// An owned cluster goes by a Ref even if it has a literal name: Config.name in awseks, Name in awseksv2.
	if id, ok := (Object{"name": source}).Get("name", "Ref").(string); ok && r.template.Resources[id] != nil {
		properties := Object(r.template.Resources[id].Properties)
		for _, literal := range []any{properties.Get("Config", "name"), properties.Get("Name")} {
			if _, ok := literal.(string); ok {
				source = literal
			}
		}
	}
	resolved, err := r.resolver.Resolve(source)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprint(resolved)
	if r.clusters[name] == nil {
		r.clusters[name] = &installation{objects: map[manifest.Kind]map[string]Object{}, needs: map[string]bool{}}
	}
	for _, id := range r.template.Dependencies(resource.ID) {
		r.clusters[name].needs[id] = true
	}
	return r.clusters[name], nil
}

// clusterNeeding returns the installation that a policy belongs to. A policy need not name its cluster, but a chart
// or class waits for it, or for its role.
func (r reader) clusterNeeding(policy string, roles []string) (*installation, error) {
	if len(r.clusters) == 0 {
		r.clusters[""] = &installation{}
	}
	names := slices.Sorted(maps.Keys(r.clusters))
	for _, id := range append([]string{policy}, roles...) {
		needing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return len(names) > 1 && !r.clusters[name].needs[id]
		})
		if len(needing) == 1 {
			return r.clusters[needing[0]], nil
		}
	}
	return nil, fmt.Errorf("cannot tell which of the clusters %q this policy serves", names)
}

func (r reader) decode(source, into any) error {
	resolved, err := r.resolver.Resolve(source)
	if err != nil {
		return err
	}
	return json.Unmarshal(quotePlaceholders(fmt.Sprint(resolved)), into)
}

// quotePlaceholders makes JSON of text in which the CDK has spliced in numbers and lists, which it does not quote.
func quotePlaceholders(text string) []byte {
	out := make([]byte, 0, len(text))
	inString, escaped, depth := false, false, 0
	for _, c := range []byte(text) {
		switch {
		case inString:
			inString, escaped = escaped || c != '"', !escaped && c == '\\'
		case c == '"':
			inString = true
		case c == '$':
			if depth++; depth == 1 {
				out = append(out, '"')
			}
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				out, c = append(out, '}'), '"'
			}
		}
		out = append(out, c)
	}
	return out
}
