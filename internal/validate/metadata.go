package validate

import (
	"regexp"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

const (
	nameAt field.Path = "metadata.name"

	maxSubdomain   = 253
	maxLabelValue  = 63
	maxAnnotations = 256 << 10

	wantSubdomain  = "lower-case letters, digits, '-' and '.', each dotted part starting and ending with a letter or digit"
	wantLabelValue = "at most 63 letters, digits, '-', '_' and '.', starting and ending with a letter or digit"
	wantLabelKey   = "an optional lower-case domain and '/', then " + wantLabelValue
)

var (
	subdomainPattern  = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
	labelValuePattern = regexp.MustCompile(`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$`)
)

func isSubdomain(s string) bool { return len(s) <= maxSubdomain && subdomainPattern.MatchString(s) }

func isLabelValue(s string) bool { return len(s) <= maxLabelValue && labelValuePattern.MatchString(s) }

// isLabelKey reports whether s is what Kubernetes calls a qualified name.
func isLabelKey(s string) bool {
	if domain, name, ok := strings.Cut(s, "/"); ok {
		return isSubdomain(domain) && name != "" && isLabelValue(name)
	}
	return s != "" && isLabelValue(s)
}

func (c *checker) metadata(o manifest.Object) {
	meta := o.Meta()
	switch name := meta.Name; {
	case token.InString(name):
		c.report(rule.ObjectName, nameAt, "got a value that is only known at deploy time, want a literal name")
	case longestName(o.Kind()) == maxLabelValue && len(name) > maxLabelValue:
		c.nameTooLong(nameAt, name)
	case !isSubdomain(name):
		c.report(rule.ObjectName, nameAt, "got %s, want a name of at most %d %s", quote(name), longestName(o.Kind()), wantSubdomain)
	}
	c.objectLabels("metadata.labels", meta.Labels)
	c.annotations("metadata.annotations", meta.Annotations)
}

// ObjectLabels checks the labels of a Kubernetes object of any kind.
func ObjectLabels(at field.Path, labels map[string]string) field.Problems {
	var c checker
	c.objectLabels(at, labels)
	return c.problems
}

func (c *checker) objectLabels(at field.Path, labels map[string]string) {
	for _, key := range sortedKeys(labels) {
		c.expect(isLabelKey(key), rule.LabelSyntax, at.Key(key), key, "a key of "+wantLabelKey)
		c.labelValueSyntax(at.Key(key), labels[key])
	}
}

func longestName(kind manifest.Kind) int {
	if kind == manifest.KindNodeOverlay || kind == manifest.KindCapacityBuffer {
		return maxSubdomain
	}
	return maxLabelValue
}

func (c *checker) nameTooLong(at field.Path, name string) {
	c.report(rule.NameLength, at, "got %s, want a name of at most %d characters, since Karpenter puts it in a node label", quote(name), maxLabelValue)
}

func (c *checker) labelValueSyntax(at field.Path, value string) bool {
	return c.expect(isLabelValue(value), rule.LabelSyntax, at, value, "a value of "+wantLabelValue)
}

func (c *checker) annotations(at field.Path, annotations map[string]string) {
	size := 0
	for _, key := range sortedKeys(annotations) {
		c.expect(isLabelKey(strings.ToLower(key)), rule.Annotation, at.Key(key), key, "a key of "+wantLabelKey)
		size += len(key) + len(annotations[key])
	}
	if size > maxAnnotations {
		c.report(rule.Annotation, at, "got %d bytes of annotations, want at most %d", size, maxAnnotations)
	}
}
