package chart

import (
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// shapes says what each value of the controller chart may be, by dotted path. What lies inside a value is free-form.
// A key is in every version unless a row of release.Lines introduces it. A key that is only in such a row takes any value.
var shapes = map[string]shape{
	"additionalAnnotations":         textMapping,
	"additionalClusterRoleRules":    list,
	"additionalLabels":              textMapping,
	"affinity":                      mapping,
	"dnsConfig":                     mapping,
	"dnsPolicy":                     oneOf("Default", "ClusterFirst", "ClusterFirstWithHostNet", "None"),
	"extraVolumes":                  list,
	"fullnameOverride":              text,
	"hostNetwork":                   boolean,
	"imagePullPolicy":               oneOf("IfNotPresent", "Always", "Never"),
	"imagePullSecrets":              list,
	"initContainers":                list,
	"logErrorOutputPaths":           textOrList,
	"logLevel":                      oneOf("debug", "info", "error"),
	"logOutputPaths":                textOrList,
	"nameOverride":                  text,
	"nodeSelector":                  textMapping,
	"podAnnotations":                textMapping,
	"podLabels":                     textMapping,
	"podSecurityContext":            mapping,
	"priorityClassName":             text,
	"replicas":                      count,
	"revisionHistoryLimit":          count,
	"schedulerName":                 text,
	"strategy":                      mapping,
	"terminationGracePeriodSeconds": count,
	"tolerations":                   list,
	"topologySpreadConstraints":     list,

	"podDisruptionBudget.maxUnavailable": countOrShare,
	"podDisruptionBudget.name":           required(text),
	"service.annotations":                textMapping,
	"serviceAccount.annotations":         textMapping,
	"serviceAccount.create":              boolean,
	"serviceAccount.name":                text,
	"serviceMonitor.additionalLabels":    textMapping,
	"serviceMonitor.enabled":             boolean,
	"serviceMonitor.endpointConfig":      mapping,
	"serviceMonitor.metricRelabelings":   list,
	"serviceMonitor.relabelings":         list,
	"serviceMonitor.sampleLimit":         count,

	"controller.containerName":                   text,
	"controller.env":                             list,
	"controller.envFrom":                         list,
	"controller.extraVolumeMounts":               list,
	"controller.healthProbe.port":                required(count),
	"controller.image.digest":                    text,
	"controller.image.repository":                required(repository),
	"controller.image.tag":                       text,
	"controller.metrics.port":                    required(count),
	"controller.resources":                       mapping,
	"controller.securityContext.appArmorProfile": mapping,
	"controller.securityContext.seLinuxOptions":  mapping,
	"controller.securityContext.seccompProfile":  mapping,
	"controller.sidecarContainer":                list,
	"controller.sidecarVolumeMounts":             list,

	"settings.amiRefreshInterval":               refreshInterval,
	"settings.batchIdleDuration":                duration,
	"settings.batchMaxDuration":                 duration,
	"settings.clusterCABundle":                  text,
	"settings.clusterEndpoint":                  endpoint,
	"settings.clusterName":                      text,
	"settings.disableClusterStateObservability": flag,
	"settings.disableDryRun":                    flag,
	"settings.eksControlPlane":                  flag,
	"settings.enableDRA":                        condition,
	"settings.enableZonalShift":                 flag,
	"settings.ignoreDRARequests":                flag,
	"settings.interruptionQueue":                text,
	"settings.isolatedVPC":                      flag,
	"settings.legacyNodeRepair":                 flag,
	"settings.minValuesPolicy":                  oneOf("Strict", "BestEffort"),
	"settings.preferencePolicy":                 oneOf("Respect", "Ignore"),
	"settings.reservedENIs":                     count,
	"settings.securityGroupRefreshInterval":     refreshInterval,
	"settings.subnetRefreshInterval":            refreshInterval,
	"settings.vmMemoryOverheadPercent":          fraction,

	"settings.featureGates.capacityBuffer":            required(flag),
	"settings.featureGates.nodeOverlay":               required(flag),
	"settings.featureGates.nodeRepair":                required(flag),
	"settings.featureGates.podDeletionCostManagement": required(flag),
	"settings.featureGates.reservedCapacity":          required(flag),
	"settings.featureGates.spotToSpotConsolidation":   required(flag),
	"settings.featureGates.staticCapacity":            required(flag),
	"settings.featureGates.terminateFirstDrift":       required(flag),
	"settings.featureGates.terminateFirstRepair":      required(flag),

	"settings.awsFeatureGates.draEFA":          condition,
	"settings.awsFeatureGates.draNVIDIAGPU":    condition,
	"settings.awsFeatureGates.nodeClassCEL":    required(flag),
	"settings.awsFeatureGates.rebootForRepair": required(flag),
}

// Keys returns the dotted path of every value that the version's controller chart defines, sorted.
func Keys(v release.Version) []string {
	var keys []string
	for key, minor := range keyMinors() {
		if minor <= v.Minor {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// keyMinors maps each key of any version to the minor that brings it.
func keyMinors() map[string]int {
	minors := map[string]int{}
	for key := range shapes {
		minors[key] = release.Lines[0].Minor
	}
	for _, line := range release.Lines {
		for _, key := range line.HelmKeys {
			minors[key] = line.Minor
		}
	}
	return minors
}

// keyNode is a value of the chart or, if it has children, a group of values.
type keyNode struct {
	dotted   string
	minor    int
	children map[string]*keyNode
}

func keyTree() *keyNode {
	root := &keyNode{}
	for key, minor := range keyMinors() {
		node := root
		names := strings.Split(key, ".")
		for i, name := range names {
			if node.children == nil {
				node.children = map[string]*keyNode{}
			}
			if node.children[name] == nil {
				node.children[name] = &keyNode{dotted: strings.Join(names[:i+1], "."), minor: minor}
			}
			node = node.children[name]
			node.minor = min(node.minor, minor)
		}
	}
	return root
}

func sortedKeys[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}
