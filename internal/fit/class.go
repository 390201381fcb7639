package fit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// class is all that a pool's class decides. Only its constructors read the manifest.
type class struct {
	name, family string
	isWindows    bool
	// aliasFamily is "" where the images are the user's own, of which nothing is known.
	aliasFamily string
	// zones are those of the subnets. They are nil if they are not known.
	zones []string

	memoryOverhead, reservedENIs                 float64
	maxPods                                      *float64
	podsPerCore                                  float64
	reservedCPU, reservedMemory, reservedStorage reservation
	memoryThreshold, storageThreshold            threshold
	volumeBytes                                  float64
	usesInstanceDisks                            bool

	interfaces                                         []networkInterface
	efas, efasOnFirstCard                              int
	excludesA1, needsNitro, needsNesting, needsEnclave bool
	hasReservations, hasPlacementGroup                 bool

	// autoModePods is the most pods on a node of EKS Auto Mode. It is 0 for an EC2NodeClass.
	autoModePods float64

	// unknown says why the above cannot be known, or is "".
	unknown string
}

type networkInterface struct{ card, device int }

// firstWithoutA1 is the minor from which Karpenter leaves out the a1 family on AL2023, which does not boot there.
const firstWithoutA1 = 11

func (m *Model) newEC2Class(object *manifest.EC2NodeClass) *class {
	spec := &object.Spec
	c := &class{
		name: object.Metadata.Name, family: spec.Family(), aliasFamily: spec.AliasFamily(), isWindows: manifest.IsWindows(spec.Family()),
		memoryOverhead: m.memoryOverhead, reservedENIs: m.reservedENIs, unknown: m.unknown,
		hasReservations:   len(spec.CapacityReservationSelectorTerms) > 0 && m.usesReservations,
		hasPlacementGroup: spec.PlacementGroupSelector != nil,
		needsNitro:        spec.ConnectionTracking != nil,
		needsEnclave:      spec.EnclaveOptions != nil && spec.EnclaveOptions.Enabled != nil && *spec.EnclaveOptions.Enabled,
	}
	if c.family != manifest.Custom && !slices.Contains(manifest.AliasFamilies, c.family) {
		c.unknown = "the image family of the class " + c.name + " is not known"
	}
	if zones := m.Zones[c.name]; len(zones) > 0 && !slices.ContainsFunc(zones, unresolved) {
		c.zones = slices.Compact(slices.Sorted(slices.Values(zones)))
	}
	c.excludesA1 = c.family == manifest.AL2023 && m.Target.Karpenter.Minor >= firstWithoutA1
	c.needsNesting = spec.CPUOptions != nil && c.text("cpuOptions", spec.CPUOptions.NestedVirtualization) == "enabled"
	for _, given := range spec.NetworkInterfaces {
		added := networkInterface{int(c.number("networkInterfaces", given.NetworkCardIndex)), int(c.number("networkInterfaces", given.DeviceIndex))}
		c.interfaces = append(c.interfaces, added)
		if c.text("networkInterfaces", given.InterfaceType) == "efa-only" {
			if c.efas++; added.card == 0 {
				c.efasOnFirstCard++
			}
		}
	}
	c.usesInstanceDisks = c.text("instanceStorePolicy", spec.InstanceStorePolicy) == "RAID0"
	c.volumeBytes = c.volume(spec.BlockDeviceMappings)
	c.readKubelet(cmp.Or(spec.Kubelet, &manifest.Kubelet{}))
	return c
}

func (c *class) readKubelet(k *manifest.Kubelet) {
	if k.MaxPods != nil {
		c.maxPods = new(c.number("maxPods", k.MaxPods))
	}
	c.podsPerCore = c.number("podsPerCore", k.PodsPerCore)
	for _, amounts := range []map[string]string{k.KubeReserved, k.SystemReserved, k.EvictionHard} {
		for key := range maps.Keys(amounts) {
			c.text("a kubelet setting", key)
		}
	}
	reserved := func(resource string) (r reservation) {
		if given, ok := k.KubeReserved[resource]; ok {
			r.kube = new(c.amount("kubeReserved", resource, given))
		}
		r.system = c.amount("systemReserved", resource, cmp.Or(k.SystemReserved[resource], "0"))
		return r
	}
	c.reservedCPU, c.reservedMemory, c.reservedStorage = reserved(cpu), reserved(memory), reserved(storage)
	c.memoryThreshold = c.threshold(cmp.Or(k.EvictionHard["memory.available"], "100Mi"))
	c.storageThreshold = c.threshold(cmp.Or(k.EvictionHard["nodefs.available"], "10%"))
}

func (c *class) threshold(given string) threshold {
	number, isShare := strings.CutSuffix(given, "%")
	percent, err := strconv.ParseFloat(number, 64)
	switch {
	case !isShare || err != nil:
		return threshold{bytes: c.amount("evictionHard", memory, given)}
	case percent == 100: // The kubelet takes it to mean no threshold.
		return threshold{}
	}
	return threshold{percent: percent}
}

// volume returns the size of the volume that Karpenter expects pods to write to.
func (c *class) volume(mappings []manifest.BlockDeviceMapping) float64 {
	device, size := "/dev/xvda", "20Gi"
	switch {
	case c.family == manifest.Bottlerocket:
		device = "/dev/xvdb"
	case c.isWindows:
		device, size = "/dev/sda1", "50Gi"
	}
	root := slices.IndexFunc(mappings, func(m manifest.BlockDeviceMapping) bool { return m.RootVolume != nil && *m.RootVolume })
	sizeOf := func(i int) string {
		if i < 0 || mappings[i].EBS == nil {
			return ""
		}
		return mappings[i].EBS.VolumeSize
	}
	usual := len(mappings) - 1
	if c.family != manifest.Custom && sizeOf(root) == "" {
		usual = slices.IndexFunc(mappings, func(m manifest.BlockDeviceMapping) bool { return c.text("a device name", m.DeviceName) == device })
	}
	return c.amount("the volume size", storage, cmp.Or(sizeOf(root), sizeOf(usual), size))
}

// text, number and amount return the value of a setting. One that cannot be known makes the class unknown.
func (c *class) text(setting, value string) string {
	if unresolved(value) {
		c.unknown = atDeployTime(setting + " of the class " + c.name)
	}
	return value
}

func (c *class) number(setting string, value *float64) float64 {
	switch {
	case value == nil:
		return 0
	case token.IsNumber(*value):
		c.unknown = atDeployTime(setting + " of the class " + c.name)
		return 0
	}
	return *value
}

func (c *class) amount(setting, resource, value string) float64 {
	amount, ok := parseAmount(resource, value)
	if !ok {
		c.unknown = setting + " of the class " + c.name + " is not a plain quantity"
		c.text(setting, value)
	}
	return amount
}

// lack says what the class needs and the type lacks, or returns "".
func (c *class) lack(spec *instance.Spec) string {
	switch {
	case c.autoModePods > 0 && !spec.AutoModeMayLaunch():
		return "a family and size that Auto Mode launches"
	case c.excludesA1 && strings.HasPrefix(spec.Name, "a1."):
		return "a processor that runs AL2023"
	case c.needsNitro && spec.Hypervisor != "nitro":
		return "the Nitro hypervisor for connectionTracking"
	case c.needsNesting && !spec.NestedVirtualization:
		return "nested virtualization"
	case c.needsEnclave && !spec.Enclaves:
		return "Nitro Enclaves"
	case c.efas > spec.EFAs:
		return "enough EFA interfaces"
	}
	for _, needed := range c.interfaces {
		if !spec.ENA || needed.card < 0 || needed.card >= len(spec.CardENIs) || needed.device >= spec.CardENIs[needed.card] {
			return "room for the networkInterfaces"
		}
	}
	return ""
}

// hasImage reports whether the class may have an image for the type. The scheduler does not ask: the launch fails.
func (c *class) hasImage(spec *instance.Spec) bool {
	hasGPU, hasAccelerator := spec.GPU.Name != "", spec.Accelerator.Name != ""
	switch {
	case spec.Arch == manifest.AMD64:
		return true
	case c.isWindows:
		return false
	case c.aliasFamily == manifest.AL2:
		return !hasGPU && !hasAccelerator
	}
	return c.aliasFamily == "" || hasGPU || !hasAccelerator
}
