// Package wording has the parts of messages that name the library's Go props and calls. The command shares the
// library's checks, and puts its flags and YAML paths in their place.
package wording

import "strings"

// The phrases, as the library's users read them.
const (
	AddValue           = "add it to Values"
	AddToAutoMode      = "add it to NewAutoMode, or "
	InValues           = " in Values"
	ApplyOtherKind     = "apply it with the cluster's AddManifest"
	ClassIsElsewhere   = "say so with ExternalNodeClass or YamlOptions.ExternalNodeClasses"
	HelmValues         = "HelmValues"
	MergeNewerField    = "; set a field that is newer than this library with the construct's MergeSpec"
	MergeOnProvisioner = " (a provisioner's class takes it through MergeSpec)"
	NotInApp           = "which this app does not define"
	PathForText        = "; AddYaml takes the text itself, and AddYamlFile a path"
	PlainPart          = ", with MultipartBody_FromRawBody or with a UserData that is not multipart"
	TheVersionIs       = ", and Version is "
	VersionSetsTag     = "the tag follows Version"
)

var forCommand = strings.NewReplacer(
	AddValue, "give it one with --set",
	AddToAutoMode, "",
	InValues, " with --set",
	ApplyOtherKind, "check its kind and apiVersion",
	ClassIsElsewhere, "say so with --external-class",
	HelmValues, "Values",
	MergeNewerField, "; if a later Karpenter has this field, give that version with --karpenter-version",
	MergeOnProvisioner, "",
	NotInApp, "which is in none of the sources",
	PathForText, "; give it as an argument",
	PlainPart, "",
	TheVersionIs, ", and the version is ",
	VersionSetsTag, "the tag follows the chart's version",
)

// ForCommand rewords a message for the command's users.
func ForCommand(message string) string { return forCommand.Replace(message) }
