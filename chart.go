package cdkkarpenter

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
)

const (
	controllerChart    = "karpenter"
	crdChart           = "karpenter-crd"
	publicCharts       = "oci://public.ecr.aws/karpenter"
	helmTimeoutSeconds = 600
)

// addCharts installs the CRDs as a release of their own, because Helm never upgrades those that a chart bundles.
func (k *karpenter) addCharts() {
	if valueOr(k.props.InstallCrds, true) {
		k.crdChart, _ = k.addChart("CrdChart", crdChart, awseks.HelmChartOptions{Release: &k.crdRelease, Values: new(chart.CRDValues())})
	}
	// The values follow at synthesis, when the objects have asked for their feature gates.
	k.chart, k.chartResource = k.addChart("Chart", controllerChart, awseks.HelmChartOptions{Release: &k.release, SkipCrds: new(true)})
	if k.crdChart != nil {
		k.chart.Node().AddDependency(k.crdChart)
	}
	// By default a dependency on k would miss charts that sit below the cluster, and make k's own pools a cycle.
	constructs.Dependable_Implement(k, constructs.Dependable_Of(constructs.NewDependencyGroup(k.chart)))
}

func (k *karpenter) addChart(job, name string, options awseks.HelmChartOptions) (constructs.Construct, awscdk.CfnResource) {
	repository := k.repository
	if !strings.HasPrefix(repository, "http") {
		repository += "/" + name // the handler pulls an OCI chart by this path alone
	}
	options.Chart, options.Repository, options.Version = &name, &repository, &k.target.Karpenter.Chart
	options.Namespace, options.Wait, options.Timeout = &k.namespace, new(true), k.props.HelmTimeout
	if options.Timeout == nil {
		options.Timeout = awscdk.Duration_Seconds(new(float64(helmTimeoutSeconds)))
	}

	var scope constructs.Construct
	if k.clusterStack != k.home {
		scope = k
	}
	added := k.cluster.addChart(scope, name, options)
	resource := k.pin(added, job)
	k.lifecycle.apply(resource)
	return added, resource
}

func (k *karpenter) setChartValues() map[string]any {
	settings := chart.Settings{
		Version:         k.target.Karpenter,
		ClusterName:     k.cluster.name(),
		ServiceAccount:  k.serviceAccount,
		Region:          *k.home.Region(),
		ImageRepository: valueOf(k.props.ImageRepository),
		Isolated:        valueOf(k.props.IsolatedVpc),
		ZonalShift:      valueOf(k.props.ZonalShift),
		Gates:           k.gates,
	}
	if k.queue != nil {
		settings.QueueName = *k.queue.QueueName()
	}
	if k.identity == Identity_IRSA {
		settings.IRSARoleArn = *k.controllerRole.RoleArn()
	}
	values, problems := chart.Values(settings, k.helmValues)
	k.problems = append(k.problems, problems...)
	k.chartResource.AddPropertyOverride(new("Values"), k.home.ToJsonString(withNulls(values), nil))
	return values
}

// withNulls marks each nil, which jsii would drop, as the null by which Helm removes a default.
func withNulls(value any) any {
	switch typed := value.(type) {
	case nil:
		return awscdk.JsonNull_INSTANCE()
	case map[string]any:
		marked := make(map[string]any, len(typed))
		for key, element := range typed {
			marked[key] = withNulls(element)
		}
		return marked
	case []any:
		marked := make([]any, len(typed))
		for i, element := range typed {
			marked[i] = withNulls(element)
		}
		return marked
	}
	return value
}
