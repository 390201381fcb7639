package change

import (
	"path"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
)

// hosts returns what the controller's pods can run on. The cluster of an Auto Scaling group is not known.
func (c *cluster) hosts(chart assembly.Chart) []resource {
	t := c.templates
	found := slices.Concat(c.resources(nodegroupType), c.resources(fargateType), c.resources(customFargateType), t.byType[autoScalingType])
	found = slices.DeleteFunc(found, func(r resource) bool {
		properties, _ := t.get(r).(map[string]any)
		switch r.Type {
		case nodegroupType:
			return !admits(properties, chart)
		case fargateType, customFargateType:
			selectors := slices.Concat(mapsAt(properties, "Selectors"), mapsAt(properties, "Config", "selectors"))
			return !slices.ContainsFunc(selectors, func(selector map[string]any) bool { return selects(selector, chart) })
		}
		return !c.sharesEnvironment(r)
	})
	// The chart's own affinity keeps the pods off every node that has a pool, and so off Auto Mode's.
	if _, hasOwnAffinity := chart.Values["affinity"]; hasOwnAffinity && hasAutoMode(c.Resource) {
		found = append(found, c.Resource)
	}
	return found
}

// admits takes any tolerations that the values give to be enough. The chart's own are for CriticalAddonsOnly alone.
func admits(nodegroup map[string]any, chart assembly.Chart) bool {
	repels := func(taint map[string]any) bool {
		return textAt(taint, "Effect") != "PREFER_NO_SCHEDULE" && compareText(textAt(taint, "Key"), "CriticalAddonsOnly") == different
	}
	return !strings.HasPrefix(textAt(nodegroup, "AmiType"), "WINDOWS") &&
		(chart.Values["tolerations"] != nil || !slices.ContainsFunc(mapsAt(nodegroup, "Taints"), repels))
}

// selects reads a Fargate profile's selector as CloudFormation spells it, and as the CDK's custom resource does.
func selects(selector map[string]any, chart assembly.Chart) bool {
	matches := func(pattern, text string) bool {
		is, _ := path.Match(pattern, text)
		return is || compareText(pattern, text) != different
	}
	wanted := mapAt(selector, "labels")
	for _, label := range mapsAt(selector, "Labels") {
		wanted = withDefaults(wanted, map[string]any{textAt(label, "Key"): label["Value"]})
	}
	have := withDefaults(mapAt(chart.Values, "podLabels"), map[string]any{
		"app.kubernetes.io/name": assembly.ControllerChart, "app.kubernetes.io/instance": chart.Release,
	})
	for key := range wanted {
		if !slices.ContainsFunc(keysOf(have, nil), func(name string) bool { return matches(key, name) && matches(textAt(wanted, key), textAt(have, name)) }) {
			return false
		}
	}
	return matches(textAt(selector, "Namespace")+textAt(selector, "namespace"), chart.Namespace)
}
