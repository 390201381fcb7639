package conformance_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// assembly is a synthesized app as CloudFormation would deploy it, with every generated name at its longest.
type assembly struct {
	t         *testing.T
	dir       string
	stacks    map[string]*stack
	resources []resource
}

type stack struct {
	*cfn.Template
	name, region string
	// after names the stacks that a top-level one is deployed after.
	after []string
	// holder is the resource in its parent that stands for a nested stack.
	holder resource
	nested map[string]*stack
	// paths has the construct path of each resource.
	paths map[string]string
	in    *assembly
}

type resource struct {
	*cfn.Resource
	stack *stack
}

const (
	accountID     = "111122223333"
	longestRegion = "ap-southeast-7"
	issuer        = "oidc.eks.ap-southeast-7.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF"
)

func readAssembly(t *testing.T, dir string) *assembly {
	a := &assembly{t: t, dir: dir, stacks: map[string]*stack{}}
	var manifest struct {
		Artifacts map[string]struct {
			Type, Environment string
			Dependencies      []string
			Properties        struct{ TemplateFile string }
		}
	}
	a.readJSON("manifest.json", &manifest)
	for name, artifact := range manifest.Artifacts {
		if artifact.Type == "aws:cloudformation:stack" {
			region := strings.Replace(filepath.Base(artifact.Environment), "unknown-region", longestRegion, 1)
			a.readStack(&stack{name: name, region: region, after: artifact.Dependencies}, artifact.Properties.TemplateFile)
		}
	}
	return a
}

func (a *assembly) readJSON(file string, into any) []byte {
	text, err := os.ReadFile(filepath.Join(a.dir, file))
	require.NoError(a.t, err)
	require.NoError(a.t, json.Unmarshal(text, into))
	return text
}

func (a *assembly) readStack(s *stack, file string) *stack {
	var raw struct {
		Resources map[string]struct{ Metadata map[string]any }
	}
	template, err := cfn.Parse(a.readJSON(file, &raw))
	require.NoError(a.t, err)
	s.Template, s.in, s.nested, a.stacks[s.name] = template, a, map[string]*stack{}, s
	s.paths = map[string]string{}
	for _, id := range s.IDs() {
		s.paths[id] = asText(raw.Resources[id].Metadata["aws:cdk:path"])
		r := resource{s.Resources[id], s}
		a.resources = append(a.resources, r)
		if r.Type == "AWS::CloudFormation::Stack" {
			nested := &stack{name: r.String(), region: s.region, holder: r}
			s.nested[id] = a.readStack(nested, asText(raw.Resources[id].Metadata["aws:asset:path"]))
		}
	}
	return s
}

// where returns the resources that have one of the types and pass the test, if there is one.
func (a *assembly) where(test func(resource) bool, types ...string) []resource {
	return slices.DeleteFunc(slices.Clone(a.resources), func(r resource) bool {
		return !slices.Contains(types, r.Type) || (test != nil && !test(r))
	})
}

func (r resource) String() string { return r.stack.name + "/" + r.ID }

func (r resource) isOurs() bool {
	return strings.HasPrefix(r.ID, "Karpenter") && r.stack.nested[r.ID] == nil
}

// lineage starts with the resource of a top-level stack that holds r, and ends with r.
func (r resource) lineage() []resource {
	if r.stack.holder.Resource == nil {
		return []resource{r}
	}
	return append(r.stack.holder.lineage(), r)
}

// goesBefore reports whether r is created after other, and deleted before it.
func (r resource) goesBefore(other resource) bool {
	mine, theirs := r.lineage(), other.lineage()
	if mine[0].stack != theirs[0].stack {
		return mine[0].stack.isAfter(theirs[0].stack)
	}
	for i := range min(len(mine), len(theirs)) {
		if mine[i] != theirs[i] {
			return mine[i].stack.DependsOn(mine[i].ID, theirs[i].ID)
		}
	}
	return false
}

func (s *stack) isAfter(other *stack) bool {
	return slices.ContainsFunc(s.after, func(name string) bool {
		earlier := s.in.stacks[name]
		return earlier != nil && (earlier == other || earlier.isAfter(other))
	})
}

// get resolves the property at a path.
func (r resource) get(path ...string) any {
	var value any = r.Properties
	for _, key := range path {
		entries, _ := value.(map[string]any)
		value = entries[key]
	}
	resolved, err := r.stack.resolver().Resolve(value)
	require.NoError(r.stack.in.t, err, "%s %s", r, path)
	return resolved
}

// text is a resolved property, as JSON unless it is a string. It is empty for one that is absent.
func (r resource) text(path ...string) string { return asText(r.get(path...)) }

func asText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	text, _ := json.Marshal(value)
	return string(text)
}

// physicalName is the result of Ref.
func (r resource) physicalName() string {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(r.String())))
	generated := func(length int) string { return strings.Repeat(hash, 2)[:length] }
	switch r.Type {
	case "AWS::EKS::Cluster", "Custom::AWSCDK-EKS-Cluster":
		return cmp.Or(r.text("Name"), r.text("Config", "name"), generated(100))
	case "AWS::EC2::Subnet":
		return "subnet-" + generated(17)
	case "AWS::SQS::Queue":
		return generated(80)
	case "AWS::IAM::OIDCProvider", "Custom::AWSCDKOpenIdConnectProvider":
		return "arn:" + r.stack.partition() + ":iam::" + accountID + ":oidc-provider/" + issuer
	}
	return generated(64)
}

func (r resource) arn() string {
	switch prefix := "arn:" + r.stack.partition(); r.Type {
	case "AWS::IAM::Role":
		return prefix + ":iam::" + accountID + ":role/" + r.physicalName()
	case "AWS::KMS::Key":
		return prefix + ":kms:" + r.stack.region + ":" + accountID + ":key/" + r.physicalName()
	default:
		return prefix + ":service:" + r.stack.region + ":" + accountID + ":" + r.physicalName()
	}
}

func (s *stack) partition() string {
	switch {
	case strings.HasPrefix(s.region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(s.region, "us-gov-"):
		return "aws-us-gov"
	}
	return "aws"
}

func (s *stack) resolver() cfn.Resolver {
	return cfn.Resolver{Template: s.Template, Ref: s.ref, GetAtt: s.attribute, ImportValue: s.in.export}
}

func (s *stack) ref(name string) (any, error) {
	pseudo := map[string]string{
		"AWS::Partition": s.partition(), "AWS::Region": s.region, "AWS::AccountId": accountID, "AWS::URLSuffix": "amazonaws.com",
	}
	parameter, isParameter := s.Parameters[name]
	switch {
	case pseudo[name] != "":
		return pseudo[name], nil
	case s.Resources[name] != nil:
		return resource{s.Resources[name], s}.physicalName(), nil
	case isParameter && s.holder.Resource != nil:
		return s.holder.get("Parameters", name), nil
	case isParameter:
		return parameter.Default, nil
	}
	return nil, fmt.Errorf("%s has no %s", s.name, name)
}

func (s *stack) attribute(id, attribute string) (any, error) {
	r := resource{s.Resources[id], s}
	switch output, isOutput := strings.CutPrefix(attribute, "Outputs."); {
	case r.Resource == nil:
		return nil, fmt.Errorf("%s has no %s", s.name, id)
	case isOutput:
		return s.nested[id].resolver().Resolve(s.nested[id].Outputs[output].Value)
	case attribute == "Arn":
		return r.arn(), nil
	case attribute == "ClusterSecurityGroupId":
		return "sg-0123456789abcdef0", nil
	}
	return r.physicalName(), nil
}

func (a *assembly) export(name string) (any, error) {
	for _, s := range a.stacks {
		for _, output := range s.Outputs {
			if output.Export.Name == name {
				return s.resolver().Resolve(output.Value)
			}
		}
	}
	return nil, fmt.Errorf("no stack exports %s", name)
}
