package controller

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/deploytime"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hosting"
)

// The names of upstream's charts, and where they are.
const (
	ChartName    = "karpenter"
	CrdChartName = "karpenter-crd"
	PublicCharts = "oci://public.ecr.aws/karpenter"
)

// MaxHelmSeconds leaves time to spare before the CDK's handler dies, after 15 minutes.
const MaxHelmSeconds = 600

// Helm says how to install the charts.
type Helm struct {
	Namespace, ServiceAccount, Release, CrdRelease string
	// ImageRepository is "" without a mirror.
	Repository, ImageRepository string
	InstallCrds                 bool
	// Values are the user's own, as plain values.
	Values map[string]any
	// Timeout is nil for MaxHelmSeconds.
	Timeout awscdk.Duration
}

// Controller is the release, as far as it decides where its pods can run.
func (h Helm) Controller() hosting.Controller {
	return hosting.Controller{Namespace: h.Namespace, Release: h.Release, Values: h.Values}
}

// Charts are the two Helm releases.
type Charts struct {
	// CrdChart is nil where something else installs the CRDs.
	Chart, CrdChart constructs.Construct

	chartResource, crdResource awscdk.CfnResource
}

// addCharts installs the CRDs as a release of their own, because Helm never upgrades those that a chart bundles.
func (c *Config) addCharts() (charts Charts) {
	if c.Helm.Timeout == nil {
		c.Helm.Timeout = awscdk.Duration_Seconds(new(float64(MaxHelmSeconds)))
	}
	if c.Helm.InstallCrds {
		charts.CrdChart, charts.crdResource = c.addChart(stacks.CrdChart, CrdChartName, awseks.HelmChartOptions{Release: &c.Helm.CrdRelease, Values: new(chart.CRDValues())})
	}
	// The values follow at synthesis, when the objects have asked for their feature gates.
	charts.Chart, charts.chartResource = c.addChart(stacks.Chart, ChartName, awseks.HelmChartOptions{Release: &c.Helm.Release, SkipCrds: new(true)})
	if charts.CrdChart != nil {
		cdkx.Node(charts.Chart).AddDependency(charts.CrdChart)
		if c.Cluster.IgnoresSkipCrds() {
			c.protectCRDs(charts)
		}
	}
	// By default, to depend on the installation would be to depend on all its children. That would miss charts that
	// are children of the cluster, and make a cycle of its own pools.
	constructs.Dependable_Implement(c.Scope, constructs.Dependable_Of(charts.Chart))
	return charts
}

func (c *Config) addChart(name stacks.Name, chartName string, options awseks.HelmChartOptions) (constructs.Construct, awscdk.CfnResource) {
	repository := c.Helm.Repository
	if !strings.HasPrefix(repository, "http") {
		repository += "/" + chartName // the handler pulls an OCI chart by this path alone
	}
	options.Chart, options.Repository, options.Version = &chartName, &repository, &c.Target.Karpenter.Chart
	options.Namespace, options.Wait, options.Timeout = &c.Helm.Namespace, new(true), c.Helm.Timeout

	var scope constructs.Construct
	if c.ClusterStack != c.Home {
		scope = c.Scope
	}
	added := c.Cluster.AddChart(scope, chartName, options)
	resource := c.Pin(cdkx.OnlyResourceOf(added), name)
	c.Lifecycle.Apply(resource)
	return added, resource
}

// Render sets the chart's values, with the feature gates that the objects need.
func (c *Controller) Render(gates []string) (problems field.Problems) {
	settings := chart.Settings{
		Version:         c.Target.Karpenter,
		ClusterName:     c.Cluster.Name(),
		ServiceAccount:  c.Helm.ServiceAccount,
		Region:          c.Region,
		ImageRepository: c.Helm.ImageRepository,
		Isolated:        c.IsolatedVpc,
		ZonalShift:      c.ZonalShift,
		HasNodegroup:    c.hasNodegroup,
		Gates:           gates,
		NumberText:      func(n float64) string { return *awscdk.Token_AsString(n, nil) },
	}
	if c.Queue != nil {
		settings.QueueName = *c.Queue.QueueName()
	}
	if c.IRSA {
		settings.IRSARoleArn = *c.role.RoleArn()
	} else {
		settings.PodIdentityRoleArn = *c.role.RoleArn()
	}
	resolver := deploytime.NewResolver(c.Home.Stack)
	resolver.CheckText = chart.CheckText
	user, unquoting := chart.UnquoteSwitches(c.Helm.Values, resolver.Unquoted)
	user, settling := resolver.Settle("HelmValues", user, false)
	c.values, problems = chart.Values(settings, user)
	cdkx.SetValues(c.chartResource, resolver.JSON(cdkx.WithNulls(c.values)))
	return slices.Concat(unquoting, settling, problems)
}
