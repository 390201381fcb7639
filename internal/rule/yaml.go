package rule

import "github.com/cdkkarpenter/cdkkarpenter/internal/field"

// GroupYAML rules are about the text of a YAML or JSON input.
var GroupYAML = Group{70, "Reading YAML"}

// The rules of GroupYAML.
var (
	YAMLEncoding       = refuse("yaml-encoding", GroupYAML, "Bytes that are neither UTF-8 nor UTF-16 with a byte order mark")
	YAMLSyntax         = refuse("yaml-syntax", GroupYAML, "Text that is not valid YAML")
	YAMLLimit          = refuse("yaml-limit", GroupYAML, "An input over the limits on size, nesting, aliases, objects or problems")
	YAMLTag            = refuse("yaml-tag", GroupYAML, "A YAML tag that would change the meaning of a value, such as `!Ref`")
	YAMLType           = refuse("yaml-type", GroupYAML, "A value of the wrong type, such as a list in place of a map")
	DuplicateKey       = refuse("duplicate-key", GroupYAML, "The same key twice in one map")
	UnknownField       = register("unknown-field", GroupYAML, "A field that the object's kind and API version do not have", field.Error, field.Warning)
	UnknownPlaceholder = register("unknown-placeholder", GroupYAML, "A `${NAME}` outside user data that has no value. The command only warns", field.Error, field.Warning)
	NotAnObject        = refuse("not-an-object", GroupYAML, "Text, a list or a path in place of an object")
	NoObjects          = refuse("no-objects", GroupYAML, "An input with no manifest in it")
	OtherKind          = refuse("other-kind", GroupYAML, "An object of another kind, or an unknown API version")

	EmptyText           = warn("empty-text", GroupYAML, "A field is empty text, perhaps from a placeholder, so its default applies")
	PlaceholderBraces   = warn("placeholder-braces", GroupYAML, "`$NAME` has no braces, so it is not filled in")
	PlaceholderInScript = warn("placeholder-in-script", GroupYAML, "`${CLUSTER_NAME}` was filled in an adopted class's user data")
	DiscoveryNotBound   = warn("discovery-not-bound", GroupYAML, "The guide's discovery tag beside other conditions, so you must set it yourself")

	BoundToConstruct = note("bound-to-construct", GroupYAML, "The guide's role or discovery tag stands for the construct's own")
	DroppedMetadata  = note("dropped-metadata", GroupYAML, "The status, or metadata that the cluster sets or ignores, was left out")
	AmbiguousScalar  = warn("ambiguous-scalar", GroupYAML, "An unquoted value such as `0620` or `no`, which kubectl reads differently")
)
