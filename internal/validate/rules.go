package validate

import "github.com/cdkkarpenter/cdkkarpenter/internal/field"

// Group says what would happen to a mistake that synthesis let through.
type Group int

const (
	// Schema rules refuse only what the API server refuses.
	Schema Group = iota + 1
	// Controller rules refuse only what the API server or, later, Karpenter refuses.
	Controller
	// Unworkable rules are about what may be accepted everywhere, yet does not do what it says.
	Unworkable
	// Version rules depend on the version of Karpenter or Kubernetes.
	Version
)

// Rule is one check. Its name is lasting, since users acknowledge warnings by it.
type Rule struct {
	Name     field.Rule
	Group    Group
	Severity field.Severity
	// Description says, in one line of Markdown, what sets the rule off.
	Description string
}

// Rules is the table below, in order.
var Rules []*Rule

func refuse(name field.Rule, group Group, description string) *Rule {
	Rules = append(Rules, &Rule{name, group, field.Error, description})
	return Rules[len(Rules)-1]
}

func warn(name field.Rule, group Group, description string) *Rule {
	rule := refuse(name, group, description)
	rule.Severity = field.Warning
	return rule
}

var (
	objectName        = refuse("object-name", Schema, "A name that is no DNS subdomain, or is only known at deploy time")
	required          = refuse("required", Schema, "A required field that is missing")
	enum              = refuse("enum", Schema, "A value that is none of the field's choices")
	numberRange       = refuse("number-range", Schema, "A number that is not whole, or is outside the field's range")
	tooMany           = refuse("too-many", Schema, "A list or map with more entries than the CRD takes")
	exclusive         = refuse("exclusive", Schema, "Fields that exclude each other, such as `role` and `instanceProfile`, or `price` and `priceAdjustment`")
	durationFormat    = refuse("duration", Schema, "A duration in other units than h, m and s, such as `30d`; a budget's takes h and m")
	quantityFormat    = refuse("quantity", Schema, "A limit, capacity, reservation or eviction threshold that is no Kubernetes quantity")
	requirementValues = refuse("requirement-values", Schema, "`In` with no value or fewer than `minValues`; a comparison with anything but one whole number")
	classRef          = refuse("class-ref", Schema, "A `nodeClassRef` with an empty part, a version in its group, or a name only known at deploy time")
	staticPool        = refuse("static-pool", Schema, "`replicas` beside a weight, or beside a limit other than `nodes`")
	budgetFormat      = refuse("budget", Schema, "A budget whose `nodes` is no count or percentage, that repeats a reason, or that has only one of schedule and duration")
	selectorTerm      = refuse("selector-term", Schema, "A selector term that is empty, has an empty tag, or combines fields that must stand alone")
	idFormat          = refuse("id-format", Schema, "A selector's id or account number that does not fit the CRD's pattern")
	aliasFormat       = refuse("alias", Schema, "An image alias that is not `family@version`, pins Windows, or contradicts `amiFamily`")
	reservedTag       = refuse("reserved-tag", Schema, "An empty tag key, or one that Karpenter sets itself")
	kubeletSetting    = refuse("kubelet", Schema, "An unknown resource or eviction signal, a negative reservation, a soft threshold without its grace period, or image thresholds out of order")
	volumeFormat      = refuse("volume", Schema, "A volume without size or snapshot, a size that the CRD does not take, an initialization rate without a snapshot, or two root volumes")
	interfaceLayout   = refuse("network-interfaces", Schema, "Interfaces without a primary one, two in one slot, or two EFA-only ones on a card")
	overlayFormat     = refuse("overlay", Schema, "An overlay with a malformed price or adjustment, or with `minValues`")

	nameLength       = refuse("name-length", Controller, "A pool's or class's name over 63 characters: it becomes the value of a node label")
	labelSyntax      = refuse("label-syntax", Controller, "A key or value of a label or requirement that Kubernetes does not take")
	annotationSyntax = refuse("annotation", Controller, "An annotation key that Kubernetes does not take, or annotations over 256 KiB")
	restrictedLabel  = refuse("restricted-label", Controller, "`kubernetes.io/hostname`, or a key in Karpenter's own domains that this kind of object may not use")
	requirementCount = refuse("requirement-count", Controller, "Requirements and labels that, with those that Karpenter adds, come to more than 100")
	taintSyntax      = refuse("taint", Controller, "A taint with a malformed key, value or time")
	duplicateTaint   = refuse("duplicate-taint", Controller, "One key and effect twice among the taints and startup taints")
	budgetSchedule   = refuse("budget-schedule", Controller, "A schedule outside Karpenter's cron grammar; one such schedule blocks all voluntary disruption")
	overflow         = refuse("overflow", Controller, "A duration or a number too large for Karpenter to read")
	overlayCapacity  = refuse("overlay-capacity", Controller, "An overlay that sets a resource which Karpenter works out itself")
	userDataFormat   = refuse("user-data", Controller, "User data that Karpenter cannot merge: broken MIME on Amazon Linux; on Bottlerocket, broken TOML, a setting of the wrong type, or nesting deeper than 32 levels")

	labelValue      = refuse("label-value", Unworkable, "A value that a well-known label never has, such as `x86_64` or `ondemand`")
	noChoice        = refuse("no-choice", Unworkable, "Requirements and labels that leave nothing to choose from, such as under 512 MiB of memory, or only zones of another region")
	archMismatch    = refuse("architecture", Unworkable, "Instance types, families, a processor maker or a system that contradict the architecture")
	minValues       = refuse("min-values", Unworkable, "`minValues` above the number of values that the requirements leave")
	taintValue      = refuse("taint-value", Unworkable, "A taint value with a slash, with which no node can register")
	quantityRange   = refuse("quantity-range", Unworkable, "A quantity or count that fits the CRD's pattern but is empty, negative or unreadable")
	autoMode        = refuse("auto-mode", Unworkable, "A pool that refers to a class of EKS Auto Mode")
	classKind       = refuse("class-kind", Unworkable, "A pool that refers to anything else but an EC2NodeClass")
	idPrefix        = refuse("id-prefix", Unworkable, "An id that does not start with its AWS prefix, or several ids in one")
	profileName     = refuse("profile-name", Unworkable, "An ARN or path in place of an instance profile's name")
	aliasVersion    = refuse("alias-version", Unworkable, "An alias version in a form that the family's releases do not have")
	ec2Tag          = refuse("ec2-tag", Unworkable, "A tag that EC2 rejects: the `aws:` prefix, too long, or more than 50 with Karpenter's own")
	kubeletValue    = refuse("kubelet-value", Unworkable, "A grace period that is no duration, or a DNS server that is no IP address")
	blockDevice     = refuse("block-device", Unworkable, "A device that has no name, has no volume, or is named twice")
	ebsSetting      = refuse("ebs", Unworkable, "A size, IOPS or throughput that EC2 rejects for the volume type, a key without encryption, or a hard disk to boot from")
	userDataSize    = refuse("user-data-size", Unworkable, "User data over EC2's 16 KiB")
	duplicateName   = refuse("duplicate-name", Unworkable, "Two objects of one kind and name")
	missingClass    = refuse("missing-class", Unworkable, "A pool whose class does not exist")
	imageMismatch   = refuse("image-mismatch", Unworkable, "A system, Windows build, architecture or instance family that the class's image cannot serve")
	noReservation   = refuse("no-reservation", Unworkable, "A pool that needs a capacity reservation, with a class that selects none")
	overlayConflict = refuse("overlay-conflict", Unworkable, "Overlays of one weight that visibly set the same price or resource of the same instances")

	unpinnedImage    = warn("unpinned-image", Unworkable, "An `@latest` alias, which replaces nodes at each image release")
	scheduledBudgets = warn("scheduled-budgets", Unworkable, "Only scheduled budgets: outside their windows nothing limits disruption")
	noBudget         = warn("no-budget", Unworkable, "An empty list of budgets: nothing limits disruption")
	cappedReplicas   = warn("capped-replicas", Unworkable, "More `replicas` than the limit on nodes allows")
	unknownLimit     = warn("unknown-limit", Unworkable, "A limit on a resource that no node reports, such as `mem`")
	limitUnit        = warn("limit-unit", Unworkable, "A limit or reservation that probably has the wrong unit, such as `512m` of memory or `1000Gi` of CPU")
	unknownLabel     = warn("unknown-label", Unworkable, "A requirement whose key resembles a well-known label, but is none")
	unknownValue     = warn("unknown-value", Unworkable, "An instance size, a manufacturer or a GPU name that this library has not heard of")
	unusedType       = warn("unused-instance-type", Unworkable, "Some of the listed instance types or families have an architecture that the pool excludes")
	foreignZone      = warn("foreign-zone", Unworkable, "A requirement that names a zone of another region than the cluster's")
	noGPU            = warn("no-gpu", Unworkable, "A GPU is required of instance categories that have none")
	instantExpiry    = warn("instant-expiry", Unworkable, "Nodes that expire as soon as they launch")
	ignoredSetting   = warn("ignored-setting", Unworkable, "A setting that has no effect where it stands")
	roleName         = warn("role-name", Unworkable, "An ARN or path in place of a role's name")
	volumeSize       = warn("volume-size", Unworkable, "A boot volume smaller than the image, or a large one on Bottlerocket, which keeps its data on `/dev/xvdb`")
	rootVolume       = warn("root-volume", Unworkable, "A volume at `/dev/sda1` on Amazon Linux's families that is not marked as the root, so that Karpenter counts on 20 GiB")
	notNodeConfig    = warn("not-node-config", Unworkable, "User data for AL2023 that Karpenter takes for a NodeConfig because it reads as a YAML map, such as `#cloud-config`")
	al2UserData      = warn("al2-user-data", Unworkable, "User data for AL2023 that uses AL2's `bootstrap.sh` or `kubelet-config.json`")
	userDataHeadroom = warn("user-data-headroom", Unworkable, "User data that leaves less than 2 KiB for what Karpenter adds")
	externalClass    = warn("external-class", Unworkable, "A class that is managed elsewhere: on delete, nothing waits for the pool's nodes")

	tooNew             = refuse("too-new", Version, "A field, value or label that a later Karpenter brings, or the syntax of TOML 1.1 before Karpenter 1.14")
	imageVersion       = refuse("image-version", Version, "An alias with no image for the cluster's Kubernetes: AL2 from 1.33, Windows 2025 before 1.35")
	kubeletUnsupported = refuse("kubelet-unsupported", Version, "From Karpenter 1.15: `podsPerCore` on Bottlerocket, several DNS servers on AL2, Bottlerocket or Windows, or a negative `evictionMaxPodGracePeriod`")
	kubernetesVersion  = refuse("kubernetes-version", Version, "A Karpenter that does not support the cluster's Kubernetes")
	kubeletExpression  = warn("kubelet-expression", Version, "From Karpenter 1.15: an expression as a reservation, which is not checked and needs the `nodeClassCEL` gate")
	unknownVersion     = warn("unknown-version", Version, "A Karpenter newer than this library knows")
)
