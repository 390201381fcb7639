package rule

import "github.com/cdkkarpenter/cdkkarpenter/internal/field"

// The groups of rules about objects say what would happen to a mistake that synthesis let through.
var (
	// GroupSchema rules refuse only what the API server refuses.
	GroupSchema = Group{10, "What the API server refuses"}
	// GroupController rules refuse only what the API server or, later, Karpenter refuses.
	GroupController = Group{20, "What the controller refuses later"}
	// GroupUnworkable rules are about what may be accepted everywhere, yet does not do what it says.
	GroupUnworkable = Group{30, "What is accepted, yet does not work"}
	// GroupVersion rules depend on the version of Karpenter or Kubernetes.
	GroupVersion = Group{40, "Versions"}
)

// The rules about the content of pools, classes and overlays.
var (
	ObjectName        = refuse("object-name", GroupSchema, "A name that is not a literal DNS subdomain")
	Required          = refuse("required", GroupSchema, "A required field that is missing")
	Enum              = refuse("enum", GroupSchema, "A value that is none of the field's choices")
	NumberRange       = refuse("number-range", GroupSchema, "A number that is not whole, or is out of range")
	TooMany           = refuse("too-many", GroupSchema, "A list or map with more entries than the CRD takes")
	Exclusive         = refuse("exclusive", GroupSchema, "Fields that exclude each other, such as `role` and `instanceProfile`")
	Duration          = refuse("duration", GroupSchema, "A duration in units that Karpenter does not take, such as `30d`")
	Quantity          = refuse("quantity", GroupSchema, "An amount that is not a Kubernetes quantity")
	RequirementValues = refuse("requirement-values", GroupSchema, "Too few values for `In`, or a comparison without one whole number")
	ClassRef          = refuse("class-ref", GroupSchema, "A `nodeClassRef` that is incomplete, malformed or only known at deploy time")
	StaticPool        = refuse("static-pool", GroupSchema, "`replicas` beside a weight, or beside a limit other than `nodes`")
	Budget            = refuse("budget", GroupSchema, "A budget with a malformed `nodes`, a repeated reason, or only one of schedule and duration")
	SelectorTerm      = refuse("selector-term", GroupSchema, "A selector term that is empty, or combines fields that must stand alone")
	IDFormat          = refuse("id-format", GroupSchema, "A selector's id or account number that does not fit the CRD's pattern")
	Alias             = refuse("alias", GroupSchema, "An image alias that is not `family@version`, pins Windows, or contradicts `amiFamily`")
	ReservedTag       = refuse("reserved-tag", GroupSchema, "An empty tag key, or one that Karpenter sets itself")
	Kubelet           = refuse("kubelet", GroupSchema, "A malformed reservation or eviction threshold, or image thresholds out of order")
	Volume            = refuse("volume", GroupSchema, "A volume with a missing or malformed size, or a second root volume")
	NetworkInterfaces = refuse("network-interfaces", GroupSchema, "Interfaces without a primary one, or that clash")
	Overlay           = refuse("overlay", GroupSchema, "An overlay with a malformed price or adjustment, or with `minValues`")

	NameLength       = refuse("name-length", GroupController, "A pool's or class's name over 63 characters")
	LabelSyntax      = refuse("label-syntax", GroupController, "A label key or value that Kubernetes does not take")
	Annotation       = refuse("annotation", GroupController, "An annotation key that Kubernetes does not take, or annotations over 256 KiB")
	RestrictedLabel  = refuse("restricted-label", GroupController, "A label that only Karpenter or Kubernetes may set")
	RequirementCount = refuse("requirement-count", GroupController, "Requirements and labels that, with those that Karpenter adds, come to more than 100")
	Taint            = refuse("taint", GroupController, "A taint with a malformed key, value or time")
	DuplicateTaint   = refuse("duplicate-taint", GroupController, "One key and effect twice among the taints and startup taints")
	BudgetSchedule   = refuse("budget-schedule", GroupController, "A schedule outside Karpenter's cron grammar")
	Overflow         = refuse("overflow", GroupController, "A duration or a number too large for Karpenter to read")
	OverlayCapacity  = refuse("overlay-capacity", GroupController, "An overlay that sets a resource which Karpenter works out itself")
	UserData         = refuse("user-data", GroupController, "User data that Karpenter cannot merge, such as broken MIME or TOML")

	LabelValue      = refuse("label-value", GroupUnworkable, "A value that a well-known label never has, such as `x86_64` or `ondemand`")
	NoChoice        = refuse("no-choice", GroupUnworkable, "Requirements and labels that leave nothing to choose from")
	Architecture    = refuse("architecture", GroupUnworkable, "Requirements that contradict the architecture")
	MinValues       = refuse("min-values", GroupUnworkable, "`minValues` above the number of values that the requirements leave")
	TaintValue      = refuse("taint-value", GroupUnworkable, "A taint value with a slash, with which no node can register")
	QuantityRange   = refuse("quantity-range", GroupUnworkable, "A quantity or count that is empty, negative or unreadable")
	AutoMode        = refuse("auto-mode", GroupUnworkable, "A pool that refers to a class of EKS Auto Mode")
	ClassKind       = refuse("class-kind", GroupUnworkable, "A pool that refers to anything other than an EC2NodeClass")
	IDPrefix        = refuse("id-prefix", GroupUnworkable, "An id without its AWS prefix, or several ids in one")
	ProfileName     = refuse("profile-name", GroupUnworkable, "An ARN or path in place of an instance profile's name")
	AliasVersion    = refuse("alias-version", GroupUnworkable, "An alias version in the wrong form for its family")
	EC2Tag          = refuse("ec2-tag", GroupUnworkable, "A tag that is too long or starts with `aws:`, or more than 50 with Karpenter's own")
	KubeletValue    = refuse("kubelet-value", GroupUnworkable, "A malformed grace period or DNS address")
	BlockDevice     = refuse("block-device", GroupUnworkable, "A block device that has no name, has no volume, or is listed twice")
	EBS             = refuse("ebs", GroupUnworkable, "Volume settings that EC2 rejects")
	UserDataSize    = refuse("user-data-size", GroupUnworkable, "User data over EC2's 16 KiB")
	DuplicateName   = refuse("duplicate-name", GroupUnworkable, "Two objects of one kind and name")
	MissingClass    = refuse("missing-class", GroupUnworkable, "A pool whose class does not exist")
	ImageMismatch   = refuse("image-mismatch", GroupUnworkable, "A requirement that the class's image cannot serve")
	NoReservation   = refuse("no-reservation", GroupUnworkable, "A pool that needs a capacity reservation, and has none")
	OverlayConflict = refuse("overlay-conflict", GroupUnworkable, "Overlays of equal weight that change the same thing")

	UnpinnedImage    = warn("unpinned-image", GroupUnworkable, "An image that follows new releases, unless you wrote `latest` as its version")
	ScheduledBudgets = register("scheduled-budgets", GroupUnworkable, "A reason for disruption that has no limit outside its budgets' schedules", field.Error, field.Warning)
	NoBudget         = warn("no-budget", GroupUnworkable, "A reason for disruption that no budget covers")
	CappedReplicas   = refuse("capped-replicas", GroupUnworkable, "More `replicas` than the limit on nodes")
	UnknownLimit     = register("unknown-limit", GroupUnworkable, "A limit on a resource that no node reports, such as `mem`", field.Error, field.Warning)
	LimitUnit        = warn("limit-unit", GroupUnworkable, "An amount that probably has the wrong unit, such as `512m` of memory")
	UnknownLabel     = warn("unknown-label", GroupUnworkable, "A key that only resembles a well-known label")
	UnknownValue     = warn("unknown-value", GroupUnworkable, "An unknown instance size, manufacturer or GPU name")
	ForeignZone      = warn("foreign-zone", GroupUnworkable, "A requirement that names a zone of another region than the cluster's")
	NoGPU            = refuse("no-gpu", GroupUnworkable, "A GPU is required of instance categories that have none")
	InstantExpiry    = refuse("instant-expiry", GroupUnworkable, "Nodes that expire as soon as they launch")
	IgnoredSetting   = warn("ignored-setting", GroupUnworkable, "A setting that has no effect where it stands")
	RoleName         = register("role-name", GroupUnworkable, "An ARN or path in place of a role's name", field.Error, field.Warning)
	VolumeSize       = register("volume-size", GroupUnworkable, "A boot volume smaller than its image, or a needlessly large one on Bottlerocket", field.Error, field.Warning, field.Note)
	RootVolume       = warn("root-volume", GroupUnworkable, "`rootVolume` does not mark the volume that holds pods' data")
	NotNodeConfig    = refuse("not-node-config", GroupUnworkable, "User data that Karpenter would mistake for a NodeConfig")
	AL2UserData      = register("al2-user-data", GroupUnworkable, "User data for AL2023 that uses AL2's `bootstrap.sh` or `kubelet-config.json`", field.Error, field.Warning)
	UserDataHeadroom = warn("user-data-headroom", GroupUnworkable, "User data that leaves less than 2 KiB for what Karpenter adds")
	ExternalClass    = warn("external-class", GroupUnworkable, "With `ProtectNodes` off, a pool whose class is managed elsewhere. A destroy does not wait for its nodes")

	TooNew             = refuse("too-new", GroupVersion, "Something that needs a later Karpenter")
	ImageVersion       = refuse("image-version", GroupVersion, "An alias with no image for the cluster's Kubernetes")
	KubeletUnsupported = refuse("kubelet-unsupported", GroupVersion, "A kubelet setting that Karpenter refuses from 1.15")
	KubernetesVersion  = refuse("kubernetes-version", GroupVersion, "A Karpenter that does not support the cluster's Kubernetes")
	KubeletExpression  = warn("kubelet-expression", GroupVersion, "A kubelet expression, which is not checked and needs the `nodeClassCEL` gate")
	UnknownVersion     = warn("unknown-version", GroupVersion, "A Karpenter newer than this library knows")
	EmptyBuffer        = refuse("empty-buffer", GroupUnworkable, "A CapacityBuffer with neither `podTemplateRef` nor `scalableRef`")
)
