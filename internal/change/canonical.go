package change

import (
	"maps"
	"time"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// These are the lines in which the hash of a class changed. Each such change makes the controller stamp the running
// nodes with the new hash, so an upgrade alone replaces none.
const (
	hashesCABundleSince    = 12
	hashesKubeletTextSince = 15
)

func classHashChanges(from, to release.Version) bool {
	crosses := func(minor int) bool { return (from.Minor < minor) != (to.Minor < minor) }
	return crosses(hashesCABundleSince) || crosses(hashesKubeletTextSince)
}

// parsed is text that Karpenter reads as an amount before it hashes it, so that "60m" equals "1h".
type parsed struct {
	text   string
	amount float64
}

// ordered is a list whose order counts. Karpenter hashes every other list as a set.
type ordered []any

// hashedTemplate returns what Karpenter hashes of a pool's spec.template, with the CRD's defaults.
func hashedTemplate(pool map[string]any) map[string]any {
	template := withoutNulls(mapAt(pool, "spec", "template"))
	template["metadata"] = withDefaults(mapAt(template, "metadata"), nil)
	expiry := "720h"
	if classOf(pool).isAutoModeClass() {
		expiry = "336h"
	}
	spec := withDefaults(mapAt(template, "spec"), map[string]any{"expireAfter": expiry})
	template["spec"] = spec

	delete(spec, "requirements")
	parse(spec, "expireAfter", duration)
	parse(spec, "terminationGracePeriod", duration)
	for _, list := range []string{"taints", "startupTaints"} {
		for _, taint := range mapsAt(spec, list) {
			dropZero(taint, "value", "")
			parse(taint, "timeAdded", instant)
		}
	}
	return template
}

// unhashedClassFields are compared with each node instead, or never. Karpenter hashes a field unless it says
// otherwise, so one that is newer than this list counts.
var unhashedClassFields = []string{subnetTerms, securityGroupTerms, reservationTerms, imageTerms, "ipPrefixCount"}

// hashedClass returns what Karpenter hashes of an EC2NodeClass's spec, with the CRD's defaults.
func hashedClass(class map[string]any, version release.Version) map[string]any {
	spec := withoutNulls(mapAt(class, "spec"))
	spec["amiFamily"] = imageFamily(class)
	for _, name := range unhashedClassFields {
		delete(spec, name)
	}
	spec["metadataOptions"] = withDefaults(mapAt(spec, "metadataOptions"), map[string]any{
		"httpEndpoint": "enabled", "httpProtocolIPv6": "disabled", "httpPutResponseHopLimit": 1.0, "httpTokens": "required",
	})
	for _, device := range mapsAt(spec, "blockDeviceMappings") {
		dropZero(device, "rootVolume", false)
		parse(mapAt(device, "ebs"), "volumeSize", manifest.ParseQuantity)
	}

	kubelet := mapAt(spec, "kubelet")
	switch {
	case version.Minor < hashesKubeletTextSince:
		periods := mapAt(kubelet, "evictionSoftGracePeriod")
		for signal := range periods {
			parse(periods, signal, duration)
		}
	case len(kubelet) == 0:
		delete(spec, "kubelet")
	default:
		spec["kubelet"] = inOrder(kubelet)
	}
	return spec
}

// imageFamily is the family that boots the nodes: the one given, else the alias's.
func imageFamily(class map[string]any) any {
	if family := values.Get(class, "spec", "amiFamily"); family != nil {
		return family
	}
	alias := imageAlias(class)
	spec := manifest.EC2NodeClassSpec{AMISelectorTerms: []manifest.AMITerm{{Alias: alias}}}
	switch {
	case spec.AliasFamily() != "":
		return spec.AliasFamily()
	case alias != "":
		return alias // a deploy-time value, or a family that is newer than the model
	}
	return manifest.Custom
}

func withDefaults(given, defaults map[string]any) map[string]any {
	all := map[string]any{}
	maps.Copy(all, defaults)
	maps.Copy(all, given)
	return all
}

// withoutNulls returns a deep copy without the nulls, which the API server drops.
func withoutNulls(entries map[string]any) map[string]any {
	kept := make(map[string]any, len(entries))
	for key, value := range entries {
		if value != nil {
			kept[key] = copyValue(value)
		}
	}
	return kept
}

func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return withoutNulls(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = copyValue(item)
		}
		return items
	}
	return value
}

// inOrder marks every list within a value as ordered, in place.
func inOrder(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, entry := range value {
			value[key] = inOrder(entry)
		}
	case []any:
		for i, item := range value {
			value[i] = inOrder(item)
		}
		return ordered(value)
	}
	return value
}

// dropZero is for the few fields that are no pointers upstream, so that their zero value is the same as none.
func dropZero[T comparable](entries map[string]any, key string, zero T) {
	if value, ok := entries[key].(T); ok && value == zero {
		delete(entries, key)
	}
}

func parse(entries map[string]any, key string, read func(string) (float64, bool)) {
	if text, ok := entries[key].(string); ok {
		if amount, ok := read(text); ok {
			entries[key] = parsed{text, amount}
		}
	}
}

func duration(text string) (float64, bool) {
	d, err := time.ParseDuration(text)
	return float64(d), err == nil
}

func instant(text string) (float64, bool) {
	t, err := time.Parse(time.RFC3339, text)
	return float64(t.Unix()), err == nil
}
