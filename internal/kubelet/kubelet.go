// Package kubelet lists the fields of the kubelet's configuration file, KubeletConfiguration v1beta1, as of Kubernetes 1.37.
package kubelet

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Type is what a field holds.
type Type int

// The types of fields. Nothing is known here of the content of an Object or of a List.
const (
	Text Type = iota
	Duration
	Integer
	Number
	Boolean
	TextList
	TextMap
	List
	Object
)

var fields = index(map[Type]string{
	Text: `address apiVersion cgroupDriver cgroupRoot clusterDomain configMapAndSecretChangeDetectionStrategy containerLogMaxSize
		containerRuntimeEndpoint contentType cpuManagerPolicy hairpinMode healthzBindAddress imagePullCredentialsVerificationPolicy
		imageServiceEndpoint kind kubeletCgroups kubeReservedCgroup memoryManagerPolicy memoryReservationPolicy podCIDR podLogsDir
		providerID reservedSystemCPUs resolvConf showHiddenMetricsForVersion staticPodPath staticPodURL systemCgroups
		systemReservedCgroup tlsCertFile tlsMinVersion tlsPrivateKeyFile topologyManagerPolicy topologyManagerScope volumePluginDir`,
	Duration: `containerLogMonitorInterval cpuCFSQuotaPeriod cpuManagerReconcilePeriod evictionPressureTransitionPeriod
		fileCheckFrequency httpCheckFrequency imageMaximumGCAge imageMinimumGCAge nodeStatusReportFrequency nodeStatusUpdateFrequency
		runtimeRequestTimeout shutdownGracePeriod shutdownGracePeriodCriticalPods streamingConnectionIdleTimeout syncFrequency
		volumeStatsAggPeriod`,
	Integer: `containerLogMaxFiles containerLogMaxWorkers eventBurst eventRecordQPS evictionMaxPodGracePeriod healthzPort
		imageGCHighThresholdPercent imageGCLowThresholdPercent iptablesDropBit iptablesMasqueradeBit kubeAPIBurst kubeAPIQPS
		maxOpenFiles maxParallelImagePulls maxPods nodeLeaseDurationSeconds nodeStatusMaxImages oomScoreAdj podPidsLimit podsPerCore
		port readOnlyPort registryBurst registryPullQPS`,
	Number: `memoryThrottlingFactor`,
	Boolean: `cgroupsPerQOS cpuCFSQuota enableContentionProfiling enableControllerAttachDetach enableDebugFlagsHandler
		enableDebuggingHandlers enableProfilingHandler enableServer enableSystemLogHandler enableSystemLogQuery failCgroupV1
		failSwapOn kernelMemcgNotification localStorageCapacityIsolation makeIPTablesUtilChains mergeDefaultEvictionSettings
		protectKernelDefaults registerNode rotateCertificates runOnce seccompDefault serializeImagePulls serverTLSBootstrap
		singleProcessOOMKill`,
	TextList: `allowedUnsafeSysctls clusterDNS enforceNodeAllocatable preloadedImagesVerificationAllowlist tlsCipherSuites`,
	TextMap: `cpuManagerPolicyOptions defaultPodSysctls evictionHard evictionMinimumReclaim evictionSoft evictionSoftGracePeriod
		kubeReserved qosReserved systemReserved topologyManagerPolicyOptions`,
	List:   `registerWithTaints reservedMemory shutdownGracePeriodByPodPriority tlsCurvePreferences`,
	Object: `authentication authorization crashLoopBackOff featureGates logging memorySwap staticPodURLHeader tracing userNamespaces`,
})

func index(names map[Type]string) map[string]Type {
	types := map[string]Type{}
	for t, list := range names {
		for name := range strings.FieldsSeq(list) {
			types[name] = t
		}
	}
	return types
}

// Field returns the type of a field, and whether the kubelet has that field.
func Field(name string) (Type, bool) {
	t, ok := fields[name]
	return t, ok
}

// Names returns the names of all fields, in order.
func Names() []string { return slices.Sorted(maps.Keys(fields)) }

var variable = regexp.MustCompile(`\b(instance_type|vcpus|memory_mib|default_enis|ips_per_eni|max_pods)\b`)

// IsExpression reports whether a value uses a variable of the expressions that Karpenter evaluates for each instance type.
func IsExpression(value string) bool {
	return !strings.Contains(value, "${") && variable.MatchString(value)
}
