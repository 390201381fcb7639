package fit

import (
	"fmt"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// settings are the Helm values that change what Karpenter launches.
type settings struct {
	// memoryOverhead is the share of a type's memory that the virtual machine takes.
	memoryOverhead, reservedENIs       float64
	relaxesMinValues, ignoresPreferred bool
	appliesOverlays, usesReservations  bool
	claimsDevices                      bool
	// unknown says why the settings cannot be known, or is "".
	unknown string
}

// readSettings reads the controller chart's values. Overlays apply unless their gate is turned off, since the
// construct turns it on for them, and plain manifests do not say.
func readSettings(helm map[string]any) settings {
	var s settings
	text := func(key, variable string) string {
		value := values.Get(helm, "settings", key)
		if value == 0.0 || value == 0 || value == false {
			value = nil // The chart passes on no zero or false, so the controller's default applies.
		}
		// The chart puts controller.env last, and the last of two variables of one name wins.
		environment, _ := values.Get(helm, "controller", "env").([]any)
		for _, entry := range environment {
			if entry, _ := entry.(map[string]any); entry["name"] == variable {
				if value = entry["value"]; entry["valueFrom"] != nil {
					s.unknown = "the controller reads " + variable + " from the cluster"
				}
			}
		}
		if value == nil {
			return ""
		}
		if n, _ := value.(float64); token.IsNumber(n) || unresolved(fmt.Sprint(value)) {
			s.unknown = atDeployTime("the Helm value settings." + key)
			return ""
		}
		return fmt.Sprint(value)
	}
	number := func(key, variable string, otherwise float64) float64 {
		given := text(key, variable)
		if given == "" {
			return otherwise
		}
		n, err := strconv.ParseFloat(given, 64)
		if err != nil || !(n >= 0) {
			s.unknown = "the Helm value settings." + key + " is not a plain number"
		}
		return n
	}
	isOn := func(gate string) bool {
		on, err := strconv.ParseBool(fmt.Sprint(values.Get(helm, "settings", "featureGates", gate)))
		return on || err != nil
	}
	s.memoryOverhead = number("vmMemoryOverheadPercent", "VM_MEMORY_OVERHEAD_PERCENT", 0.075)
	s.reservedENIs = number("reservedENIs", "RESERVED_ENIS", 0)
	s.relaxesMinValues = text("minValuesPolicy", "MIN_VALUES_POLICY") == "BestEffort"
	s.ignoresPreferred = text("preferencePolicy", "PREFERENCE_POLICY") == "Ignore"
	s.claimsDevices = text("enableDRA", "ENABLE_DRA") == "true" || text("ignoreDRARequests", "IGNORE_DRA_REQUESTS") == "false"
	s.appliesOverlays, s.usesReservations = isOn("nodeOverlay"), isOn("reservedCapacity")
	return s
}
