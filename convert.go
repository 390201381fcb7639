package cdkkarpenter

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/set"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// converter turns props into the model, and remembers which Go field each part came from.
type converter struct {
	origins  field.Origins
	problems field.Problems
	implied  migrate.Implied
	// renames are the nested fields whose Go name is not just the manifest's name with a capital.
	renames map[string]string
	// knowSubnet is told of each subnet that the props name.
	knowSubnet func(id string, subnet awsec2.ISubnet)
}

// newConverter takes the Go names of fields that differ from the manifest's. The origin "spec" is the props themselves.
func newConverter(origins field.Origins, renames map[string]string) *converter {
	return &converter{origins: maps.Clone(origins), renames: renames}
}

// typedConverter adds what the props of pools, classes and overlays have in common.
func (in *installation) typedConverter(origins field.Origins, renames map[string]string, on Karpenter, name *string) *converter {
	c := newConverter(origins, renames)
	c.knowSubnet = in.objects.KnowSubnet
	c.origins["metadata"], c.origins["metadata.name"] = field.Position{Field: "Metadata"}, field.Position{Field: "Name"}
	if name == nil {
		c.origins["metadata.name"] = field.Position{Field: "id (the default of Name)"}
	}
	if on != nil && on.core() != in {
		c.problems.Invalid(rule.Props, "Karpenter", on.core().layout.Path, "nil, or the installation that this is added to")
	}
	return c
}

var pathSegment = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\.\w+`)

func (c *converter) locate(at field.Path) field.Position {
	origin, rest := c.origins.Nearest(at)
	if origin.Field == "" && !strings.HasPrefix(string(at), "spec") {
		return field.Position{Field: string(at)}
	}
	below := pathSegment.ReplaceAllStringFunc(string(rest), func(segment string) string {
		if segment[0] != '.' {
			return segment
		}
		if renamed, ok := c.renames[segment]; ok {
			return renamed
		}
		return "." + strings.ToUpper(segment[1:2]) + segment[2:]
	})
	return field.Position{Field: strings.TrimPrefix(strings.TrimPrefix(origin.Field+below, "spec"), ".")}
}

// draft hands the model over. What could not be converted stands in it as a zero value, of which the checks say no more.
func (c *converter) draft(model manifest.Object, adopt bool, removal awscdk.RemovalPolicy) draft {
	lifecycle := readLifecycle(adopt, removal, &c.problems)
	d := draft{&set.Entry{Model: model, Locate: c.locate, Problems: c.problems, Implied: c.implied}, lifecycle}
	for _, failed := range c.problems.Only(field.Error) {
		d.Ignore(failed.Path)
	}
	return d
}

func (c *converter) metadata(name string, m *ObjectMetadata) manifest.Metadata {
	return manifest.Metadata{
		Name:        name,
		Labels:      c.textMap("metadata.labels", opt.Value(m).Labels),
		Annotations: c.textMap("metadata.annotations", opt.Value(m).Annotations),
	}
}

// each converts a list whose elements may be nil. An empty list stays distinct from none.
func each[In comparable, Out any](c *converter, at field.Path, list *[]In, convert func(field.Path, In) Out) []Out {
	if list == nil {
		return nil
	}
	var none In
	converted := make([]Out, len(*list))
	for i, element := range *list {
		if element == none {
			c.problems.Invalid(rule.Props, at.Index(i), "nil", "a value, or no element")
			continue
		}
		converted[i] = convert(at.Index(i), element)
	}
	return converted
}

// eachEntry converts a map whose values may be nil.
func eachEntry[In comparable, Out any](c *converter, at field.Path, entries *map[string]In, convert func(field.Path, In) Out) map[string]Out {
	if len(opt.Value(entries)) == 0 {
		return nil
	}
	var none In
	converted := make(map[string]Out, len(*entries))
	for _, key := range slices.Sorted(maps.Keys(*entries)) {
		if (*entries)[key] == none {
			c.problems.Invalid(rule.Props, at.Key(key), "nil", "a value, or no entry")
			continue
		}
		converted[key] = convert(at.Key(key), (*entries)[key])
	}
	return converted
}

func (c *converter) texts(at field.Path, list *[]*string) []string {
	return each(c, at, list, func(at field.Path, text *string) string {
		if len(*list) > 1 && token.IsList(*text) {
			c.problems.Invalid(rule.Props, at, "a deploy-time list beside other values", "that list alone, or single values")
			return ""
		}
		return *text
	})
}

func (c *converter) textMap(at field.Path, entries *map[string]*string) map[string]string {
	return eachEntry(c, at, entries, func(_ field.Path, text *string) string { return *text })
}

func enumTexts[T ~string](list []T) []string {
	texts := make([]string, len(list))
	for i, element := range list {
		texts[i] = string(element)
	}
	return texts
}

func numberText(n float64) string {
	if token.IsNumber(n) {
		return *awscdk.Token_AsString(n, nil)
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// switchText spells a flag as the manifest's pair of words.
func switchText(flag *bool, on, off string) string {
	switch {
	case flag == nil:
		return ""
	case *flag:
		return on
	default:
		return off
	}
}

// oneOf refuses an enum value that is neither unset nor one of the choices.
func oneOf[T ~string](problems *field.Problems, at field.Path, got T, choices ...T) {
	if got == "" || slices.Contains(choices, got) {
		return
	}
	problems.Invalid(rule.Props, at, strconv.Quote(string(got)), "one of "+strings.Join(enumTexts(choices), ", "))
}

func readLifecycle(adopt bool, removal awscdk.RemovalPolicy, problems *field.Problems) stacks.Lifecycle {
	oneOf(problems, "RemovalPolicy", removal,
		awscdk.RemovalPolicy_DESTROY, awscdk.RemovalPolicy_RETAIN, awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE)
	if !adopt {
		return stacks.Lifecycle{Removal: removal}
	}
	return stacks.Lifecycle{Adopt: true, Removal: cmp.Or(removal, awscdk.RemovalPolicy_RETAIN)}
}
