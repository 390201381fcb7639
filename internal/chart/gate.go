package chart

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// Gate reports whether Helm values turn on a feature gate, such as "staticCapacity", and whether they settle that at all.
// The variable FEATURE_GATES in controller.env replaces the chart's gates, and leaves the others at the controller's defaults.
func Gate(helm map[string]any, name string) (isOn, isGiven bool) {
	setting := fmt.Sprint(values.Get(helm, "settings", "featureGates", name))
	environment, _ := values.Get(helm, "controller", "env").([]any)
	for _, entry := range environment {
		if variable, _ := entry.(map[string]any); variable["name"] == "FEATURE_GATES" {
			setting = gateIn(variable["value"], name)
		}
	}
	isOn, err := strconv.ParseBool(setting)
	return isOn, err == nil
}

// gateIn reads a list such as "NodeRepair=true,StaticCapacity=false". It returns "" if the list is not known.
func gateIn(list any, name string) string {
	text, ok := list.(string)
	if !ok || token.InString(text) {
		return ""
	}
	setting := strconv.FormatBool(name == GateReservedCapacity)
	for pair := range strings.SplitSeq(text, ",") {
		if key, value, _ := strings.Cut(pair, "="); strings.TrimSpace(key) == strings.ToUpper(name[:1])+name[1:] {
			setting = strings.TrimSpace(value)
		}
	}
	return setting
}
