package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/controller"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/monitoring"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/report"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/prometheus"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// Monitoring has the CloudWatch alarms and metrics that every installation offers. They need no agent. The props of
// all its methods may be nil.
type Monitoring interface {
	// AddAlarms adds the alarms that apply to this installation. Alarms says what each one needs. Call it once.
	AddAlarms(props *AlarmsProps) *Alarms
	// AddDashboard adds a dashboard of the signals that the alarms watch. Call it once.
	AddDashboard(props *DashboardProps) awscloudwatch.Dashboard
	// MetricUnschedulablePods is the number of pods that the scheduler found no node for, whatever the cause.
	// Default: the sum over 1 minute. A longer period counts a pod once for each minute.
	MetricUnschedulablePods(props *awscloudwatch.MetricOptions) awscloudwatch.Metric
	// MetricVcpuQuotaPercent is the share of a vCPU quota, such as "Standard/Spot", that the account uses in the region.
	// Default: the maximum over 5 minutes.
	MetricVcpuQuotaPercent(class *string, props *awscloudwatch.MathExpressionOptions) awscloudwatch.MathExpression

	core() *installation
}

// ControllerMonitoring watches the controller itself. A method panics if this app lacks the queue, EventBridge rule
// or chart that it needs. The props of all its methods may be nil.
type ControllerMonitoring interface {
	// MetricQueuePolls shows that the controller is alive. It adds up the controller's empty polls of the
	// interruption queue and the messages that it received.
	// Default: the sum over 5 minutes, which is about 15 for an idle controller.
	MetricQueuePolls(props *awscloudwatch.MathExpressionOptions) awscloudwatch.MathExpression
	// MetricInterruptionAge is the age, in seconds, of the oldest message in the interruption queue.
	// Default: the maximum over 5 minutes.
	MetricInterruptionAge(props *awscloudwatch.MetricOptions) awscloudwatch.Metric
	// MetricFailedEventDeliveries counts the events that EventBridge gave up sending to the interruption queue.
	// Default: the sum over 5 minutes.
	MetricFailedEventDeliveries(props *awscloudwatch.MetricOptions) awscloudwatch.Metric
	// AddPrometheusRule adds the alert rules as a PrometheusRule, and turns on the chart's ServiceMonitor. The
	// Prometheus Operator's CRDs must exist before the chart is installed. It returns a KubernetesManifest of awseks
	// or awseksv2, whichever the cluster is from. Call it once.
	AddPrometheusRule(props *PrometheusRuleProps) constructs.Construct
	// PrometheusRuleFile returns the alert rules for this version of Karpenter as a Prometheus rule file.
	PrometheusRuleFile() *string

	core() *installation
}

// ownController is nil where another app, or AWS, runs the controller.
func (in *installation) ownController() *controller.Controller {
	own, _ := in.controller.(*controller.Controller)
	return own
}

func (in *installation) monitored() monitoring.Installation {
	m := monitoring.Installation{Layout: in.layout, Kubernetes: in.target.Kubernetes}
	if own := in.ownController(); own != nil {
		m.Controller = own.Chart
		if own.Queue != nil {
			m.QueueName = *own.Queue.QueueName()
		}
		if own.Rule != nil {
			m.RuleName = *own.Rule.Ref()
		}
	}
	return m
}

// require panics, because a method that lacks its part has nothing to return.
func (in *installation) require(has bool, method, part string) {
	if !has {
		report.Panic("%s: %s: this installation has no %s", in.layout.Path, method, part)
	}
}

func (in *installation) AddDashboard(props *DashboardProps) awscloudwatch.Dashboard {
	p := opt.Value(props)
	dashboard, problems := in.monitored().AddDashboard(p.DashboardName, opt.Value(p.AdditionalVcpuClasses))
	in.reportAtCall(problems)
	return dashboard
}

func (in *installation) MetricUnschedulablePods(props *awscloudwatch.MetricOptions) awscloudwatch.Metric {
	return in.monitored().UnschedulablePods().With(new(opt.Value(props)))
}

func (in *installation) MetricVcpuQuotaPercent(class *string, props *awscloudwatch.MathExpressionOptions) awscloudwatch.MathExpression {
	var problems field.Problems
	checked := monitoring.ReadClass("MetricVcpuQuotaPercent", class, &problems)
	in.reportAtCall(problems)
	return in.monitored().VcpuQuotaPercent(checked).With(new(opt.Value(props)))
}

const ownQueue = "interruption queue: HandleInterruptions is off, or another app installs the controller"

func (in *installation) MetricQueuePolls(props *awscloudwatch.MathExpressionOptions) awscloudwatch.MathExpression {
	m := in.monitored()
	in.require(m.QueueName != "", "MetricQueuePolls", ownQueue)
	return m.QueuePolls().With(new(opt.Value(props)))
}

func (in *installation) MetricInterruptionAge(props *awscloudwatch.MetricOptions) awscloudwatch.Metric {
	m := in.monitored()
	in.require(m.QueueName != "", "MetricInterruptionAge", ownQueue)
	return m.InterruptionAge().With(new(opt.Value(props)))
}

func (in *installation) MetricFailedEventDeliveries(props *awscloudwatch.MetricOptions) awscloudwatch.Metric {
	m := in.monitored()
	in.require(m.RuleName != "", "MetricFailedEventDeliveries", "EventBridge rule: it makes one only with an interruption queue of its own")
	return m.FailedDeliveries().With(new(opt.Value(props)))
}

func (in *installation) AddPrometheusRule(props *PrometheusRuleProps) constructs.Construct {
	own := in.ownController()
	in.require(own != nil, "AddPrometheusRule", "chart: call this in the app that installs the controller, or use PrometheusRuleFile")

	const at field.Path = "PrometheusRuleProps.Labels"
	var c converter
	labels := c.textMap(at, opt.Value(props).Labels)
	added, problems := in.monitored().AddPrometheusRule(in.target.Karpenter, own.Helm.Namespace, labels)
	own.Helm.Values = values.Merge(prometheus.ChartValues(labels), own.Helm.Values)
	in.reportAtCall(c.problems, validate.ObjectLabels(at, labels), problems)
	return added
}

func (in *installation) PrometheusRuleFile() *string {
	return new(prometheus.RuleFile(in.target.Karpenter))
}

// DashboardProps are the options of AddDashboard.
type DashboardProps struct {
	// DashboardName may contain letters, digits, "-" and "_". All regions of an account share these names.
	// Default: CloudFormation generates a name.
	DashboardName *string
	// AdditionalVcpuClasses are the vCPU quotas to graph besides "Standard/OnDemand" and "Standard/Spot".
	// Default: none.
	AdditionalVcpuClasses *[]*string
}

// PrometheusRuleProps are the options of AddPrometheusRule.
type PrometheusRuleProps struct {
	// Labels go on the PrometheusRule and the ServiceMonitor, for your Prometheus to select them by.
	// Default: none.
	Labels *map[string]*string
}
