package rule

import "github.com/cdkkarpenter/cdkkarpenter/internal/field"

// GroupMigration rules are about manifests of older API versions, and Azure's labels.
var GroupMigration = Group{80, "Migrating older manifests"}

// The rules of GroupMigration.
var (
	AzureLabel              = register("azure-label", GroupMigration, "An Azure label. It is translated where AWS has a counterpart, and refused where it has none", field.Error, field.Note)
	ClassCopy               = refuse("class-copy", GroupMigration, "A class that cannot be copied for a pool's kubelet settings")
	ConsolidationBesideTTL  = refuse("consolidation-beside-ttl", GroupMigration, "A Provisioner with both consolidation and `ttlSecondsAfterEmpty`")
	FamilyNeedsImages       = refuse("family-needs-images", GroupMigration, "A class with no image, of a family that has no alias")
	KubeletAnnotation       = refuse("kubelet-annotation", GroupMigration, "Karpenter 1.0's kubelet conversion annotation, with anything but kubelet settings as JSON")
	NoEquivalent            = refuse("no-equivalent", GroupMigration, "A field or label that v1 has no counterpart for")
	ProviderBesideRef       = refuse("provider-beside-ref", GroupMigration, "A Provisioner with both `provider` and `providerRef`")
	RenamedTwice            = refuse("renamed-twice", GroupMigration, "Different values under the old and the new key of a label")
	SelectorEmptyValue      = refuse("selector-empty-value", GroupMigration, "An old selector with an empty value")
	SelectorIDsBesideOthers = refuse("selector-ids-beside-others", GroupMigration, "An old selector with ids beside other conditions")
	SelectorTooWide         = refuse("selector-too-wide", GroupMigration, "An old selector that needs more tags or terms than v1 takes")
	TTLSeconds              = refuse("ttl-seconds", GroupMigration, "A time to live that is not a whole number of seconds, or is out of range")

	AzureMemoryUnit  = warn("azure-memory-unit", GroupMigration, "A memory label of the early Azure provider was read as GiB")
	MetadataDefaults = warn("metadata-defaults", GroupMigration, "Migrated metadata options leave fields out, for which v1 has different defaults")
	OtherCluster     = refuse("other-cluster", GroupMigration, "A v1alpha3 Provisioner that names another cluster")

	ClassAdded          = note("class-added", GroupMigration, "A Provisioner's AWS settings became an EC2NodeClass of the same name")
	ClusterDropped      = note("cluster-dropped", GroupMigration, "A v1alpha3 Provisioner's `cluster` was left out")
	ContainerRuntime    = note("container-runtime", GroupMigration, "`containerRuntime` was left out, since nodes always run containerd")
	Disruption          = note("disruption", GroupMigration, "The old settings for removing nodes were written as v1's")
	Expiry              = note("expiry", GroupMigration, "Expiry moved to the pool's template, and ignores disruption budgets in v1")
	FamilyAlias         = note("family-alias", GroupMigration, "An image family with no selector became an `@latest` alias")
	HopLimit            = note("hop-limit", GroupMigration, "The old default hop limit for instance metadata, 2, was written out")
	ImageOwners         = note("image-owners", GroupMigration, "Tags select images of any owner")
	ImpliedFamily       = register("implied-family", GroupMigration, "The old default image family was written out. It is an error for user data on a Kubernetes that has no AL2", field.Error, field.Note)
	ImpliedRequirements = note("implied-requirements", GroupMigration, "The old default requirements were written out")
	ImpliedTag          = note("implied-tag", GroupMigration, "The cluster tag that v1alpha3 required was written out")
	KubeletMoved        = note("kubelet-moved", GroupMigration, "A pool's kubelet settings moved to a copy of its class")
	KubeletReplaced     = note("kubelet-replaced", GroupMigration, "A pool's kubelet settings replace the class's own in that copy")
	MetadataIPv6        = note("metadata-ipv6", GroupMigration, "The old default of instance metadata over IPv6 was written out")
	Migrated            = note("migrated", GroupMigration, "An object was migrated from an older API version")
	RenamedAnnotation   = note("renamed-annotation", GroupMigration, "An annotation has a new key in v1")
	RenamedLabel        = note("renamed-label", GroupMigration, "A label has a new key or new values in v1")
	Ubuntu              = note("ubuntu", GroupMigration, "A class of the Ubuntu family boots its images as AL2 does")
	TaintField          = note("taint-field", GroupMigration, "A toleration's field was left out of a Provisioner's taint")
)
