package validate

import (
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

const (
	aws = manifest.AWSGroup + "/"

	labelNodeClass       = aws + "ec2nodeclass"
	labelReservationID   = aws + "capacity-reservation-id"
	labelReservationType = aws + "capacity-reservation-type"
	labelWindowsBuild    = "node.kubernetes.io/windows-build"
	labelZoneID          = "topology.k8s.aws/zone-id"
	labelRegion          = "topology.kubernetes.io/region"
	labelGPUMemory       = aws + "instance-gpu-memory"
)

// label is what is known of a well-known label.
type label struct {
	// always says that every node has the label.
	always bool
	// poolOnly says that the NodeOverlay CRD refuses it.
	poolOnly bool
	// At most one of the rest is set. values are all that it can have; usual are those that it has had so far.
	values, usual []string
	// unit is what its values count.
	unit  string
	check func(c *checker, at field.Path, value string) bool
}

var (
	booleans      = []string{"true", "false"}
	windowsBuilds = map[string]string{
		manifest.Windows2019: "10.0.17763", manifest.Windows2022: "10.0.20348", manifest.Windows2025: "10.0.26100",
	}
	processorMakers = map[string]string{
		"intel": manifest.AMD64, "amd": manifest.AMD64, "aws": manifest.ARM64, "nvidia": manifest.ARM64, "apple": manifest.ARM64,
	}
)

// wellKnown has the labels of every known version; release.Lines says which came later.
var wellKnown = map[string]label{
	manifest.LabelArch:         {always: true, values: []string{manifest.AMD64, manifest.ARM64}},
	manifest.LabelOS:           {always: true, values: []string{manifest.Linux, manifest.Windows}},
	manifest.LabelCapacityType: {always: true, values: []string{manifest.Spot, manifest.OnDemand, manifest.Reserved}},
	manifest.LabelNodePool:     {always: true},
	labelWindowsBuild: {values: []string{
		windowsBuilds[manifest.Windows2019], windowsBuilds[manifest.Windows2022], windowsBuilds[manifest.Windows2025],
	}},

	manifest.LabelZone: {always: true, check: place(`^`+region+`(-[a-z])?$|^`+zoneID+`$`, `a zone's name, such as "%sa"`)},
	labelZoneID:        {check: unlike(`[A-Z_]|^`+region+`[a-z]?$`, `a zone's id, such as "use1-az1"`)},
	labelRegion:        {always: true, check: place(`^`+region+`[a-z]$|^`+zoneID+`$`, `a region, such as "%s"`)},

	manifest.LabelInstanceType:       {always: true, check: (*checker).instanceType},
	manifest.LabelInstanceFamily:     {always: true, check: like(`^`+family+`$`, `a family in lower case and without a size, such as "m7g"`)},
	manifest.LabelInstanceCategory:   {always: true, check: like(`^[a-z]+$`, `the lower-case letters that a family starts with, such as "m"`)},
	manifest.LabelInstanceSize:       {always: true, check: (*checker).instanceSize},
	manifest.LabelInstanceGeneration: {always: true, unit: "generations"},
	manifest.LabelInstanceCPU:        {always: true, unit: "vCPUs"},
	manifest.LabelInstanceMemory:     {always: true, unit: "MiB"},
	manifest.LabelCPUManufacturer:    {usual: sortedKeys(processorMakers)},

	aws + "instance-cpu-sustained-clock-speed-mhz":   {unit: "MHz"},
	aws + "instance-local-nvme":                      {unit: "GB"},
	aws + "instance-ebs-bandwidth":                   {unit: "Mbit/s"},
	aws + "instance-network-bandwidth":               {unit: "Mbit/s"},
	aws + "instance-hypervisor":                      {values: []string{"nitro", "xen", ""}},
	aws + "instance-encryption-in-transit-supported": {always: true, values: booleans},
	aws + "instance-capability-flex":                 {always: true, values: booleans},
	aws + "instance-tenancy":                         {always: true, poolOnly: true, values: []string{"default", "dedicated"}},

	manifest.LabelGPUName:                     {check: (*checker).gpuName},
	manifest.LabelGPUManufacturer:             {usual: []string{"nvidia", "amd", "habana"}},
	manifest.LabelGPUCount:                    {unit: "GPUs"},
	labelGPUMemory:                            {unit: "MiB"},
	aws + "instance-accelerator-name":         {check: unlike(`[A-Z]`, `a name in lower case, such as "trainium"`)},
	aws + "instance-accelerator-manufacturer": {usual: []string{"aws", "qualcomm"}},
	aws + "instance-accelerator-count":        {unit: "accelerators"},

	labelReservationID:                         {poolOnly: true, check: like(`^cr-`, `an id that starts with "cr-"`)},
	labelReservationType:                       {poolOnly: true, values: []string{"default", "capacity-block"}},
	aws + "capacity-reservation-interruptible": {poolOnly: true, values: booleans},
	aws + "placement-group-id":                 {poolOnly: true, check: like(`^pg-`, `an id that starts with "pg-"`)},
	aws + "placement-group-partition":          {poolOnly: true, unit: "partitions"},
}

// WellKnownLabels are the keys that Karpenter gives a meaning to, in any known version.
var WellKnownLabels = sortedKeys(wellKnown)

// labelAliases are the older keys that Karpenter reads as well-known ones.
var labelAliases = map[string]string{
	"beta.kubernetes.io/arch":                  manifest.LabelArch,
	"beta.kubernetes.io/os":                    manifest.LabelOS,
	"beta.kubernetes.io/instance-type":         manifest.LabelInstanceType,
	"failure-domain.beta.kubernetes.io/zone":   manifest.LabelZone,
	"failure-domain.beta.kubernetes.io/region": labelRegion,
	"topology.ebs.csi.aws.com/zone":            manifest.LabelZone,
}

// nodeLabelKey checks the key of a node's label or of a requirement, and returns the key that Karpenter reads it as.
func (c *checker) nodeLabelKey(at field.Path, key string, kind manifest.Kind) (string, bool) {
	const longestRequirementKey = 316
	if stable, ok := labelAliases[key]; ok {
		return stable, true
	}
	known, isKnown := wellKnown[key]
	domain, _, _ := strings.Cut(key, "/")
	switch {
	case !isKnown && !c.expect(isLabelKey(key) && len(key) <= longestRequirementKey, rule.LabelSyntax, at, key, "a key of "+wantLabelKey):
	case key == labelNodeClass || key == "kubernetes.io/hostname" || key == manifest.LabelNodePool && kind == manifest.KindNodePool:
		c.report(rule.RestrictedLabel, at, "%s is set on each node as it launches; a %s cannot use it", quote(key), kind)
	case known.poolOnly && kind == manifest.KindNodeOverlay:
		c.report(rule.RestrictedLabel, at, "only a NodePool can use %s", quote(key))
	case isKnown:
		return key, c.labelHasArrived(at, key)
	case strings.HasSuffix(domain, manifest.CoreGroup) || strings.HasSuffix(domain, manifest.AWSGroup):
		c.unknownKarpenterLabel(at, key)
	default:
		return key, true
	}
	return key, false
}

func (c *checker) unknownKarpenterLabel(at field.Path, key string) {
	hint := didYouMean(key, WellKnownLabels)
	if hint == "" && strings.HasPrefix(key, aws) && !c.target.Karpenter.IsKnown() {
		c.report(rule.UnknownLabel, at, "%s is not known to this library; check that Karpenter %s has it", quote(key), c.target.Karpenter.Chart)
		return
	}
	c.report(rule.RestrictedLabel, at, "got %s, want a well-known label, or a key outside Karpenter's own domains%s", quote(key), hint)
}

// lookalike warns of a requirement on a custom label that was probably meant to be a well-known one.
// Karpenter would put that label on any node at all.
func (c *checker) lookalike(at field.Path, key string) {
	domain, name, _ := strings.Cut(key, "/")
	if !strings.HasSuffix(domain, "kubernetes.io") && !strings.HasSuffix(domain, "k8s.aws") && domain != "eks.amazonaws.com" {
		return
	}
	names := make([]string, len(WellKnownLabels))
	for i, known := range WellKnownLabels {
		_, names[i], _ = strings.Cut(known, "/")
	}
	const shortName = 6 // Up to this length, too many real names are a letter or two apart.
	if len(name) > shortName {
		name = field.Nearest(name, names)
	}
	if i := slices.Index(names, name); i >= 0 {
		c.report(rule.UnknownLabel, at, "%s is a custom label to Karpenter, and does not narrow the choice of instances; did you mean %s?", quote(key), quote(WellKnownLabels[i]))
	}
}
