package rule

// VcpuClass is about the alarms, the dashboard and the metrics of vCPU quotas.
var VcpuClass = warn("vcpu-class", GroupInstallation, "A class of vCPU quota to [monitor](monitoring.md) is not one that EC2 is known to report")
