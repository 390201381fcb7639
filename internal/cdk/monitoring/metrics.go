// Package monitoring builds CloudWatch metrics, alarms and a dashboard from what AWS publishes with no agent, and
// deploys the Prometheus rules.
package monitoring

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	cw "github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// Installation is what there is to monitor. Its strings may be deploy-time values.
type Installation struct {
	*stacks.Layout
	// Kubernetes is zero where the version is unknown.
	Kubernetes release.Kubernetes
	// QueueName is empty without an interruption queue, and RuleName without an EventBridge rule of ours.
	QueueName, RuleName string
	// Controller is created before the alarms and deleted after them. It is nil where this app runs no controller.
	Controller constructs.IDependable
}

// EKS publishes the scheduler's metrics from this version on.
const schedulerMetricsSince release.Kubernetes = 28

func (in Installation) hasSchedulerMetrics() bool {
	return in.Kubernetes == 0 || in.Kubernetes >= schedulerMetricsSince
}

// UnschedulablePods has a period of one minute: Sum is the only statistic that EKS supports for it, and over a longer
// period that would count a pod once a minute.
func (in Installation) UnschedulablePods() cw.Metric {
	return in.metric("AWS/EKS", "scheduler_pending_pods_UNSCHEDULABLE", "Sum", map[string]*string{"ClusterName": new(in.Cluster.Name())}).
		With(&cw.MetricOptions{Period: minutes(1)})
}

// vcpuUsage is the number of vCPUs that the account runs in the region, in one class of quota.
func (in Installation) vcpuUsage(class string) cw.Metric {
	return in.metric("AWS/Usage", "ResourceCount", "Maximum", map[string]*string{
		"Service": new("EC2"), "Type": new("Resource"), "Resource": new("vCPU"), "Class": &class,
	})
}

// VcpuQuotaPercent has no data where the quota is zero, since CloudWatch drops a point that divides by zero.
func (in Installation) VcpuQuotaPercent(class string) cw.MathExpression {
	id := "vcpus" + strings.ReplaceAll(class, "/", "") // expressions that share a graph also share their ids
	return expression(class+" vCPUs, % of quota", "100 * "+id+" / SERVICE_QUOTA("+id+")", map[string]cw.IMetric{id: in.vcpuUsage(class)})
}

// QueuePolls counts the controller's empty polls and the messages that its other polls returned.
func (in Installation) QueuePolls() cw.MathExpression {
	return expression("Polls of the interruption queue", "empty + received", map[string]cw.IMetric{
		"empty": in.queueMetric("NumberOfEmptyReceives", "Sum"), "received": in.messagesReceived(),
	})
}

// InterruptionAge is the age in seconds of the oldest message in the queue.
func (in Installation) InterruptionAge() cw.Metric {
	return in.queueMetric("ApproximateAgeOfOldestMessage", "Maximum")
}

// FailedDeliveries counts the events that EventBridge gave up sending to the queue.
func (in Installation) FailedDeliveries() cw.Metric {
	return in.metric("AWS/Events", "FailedInvocations", "Sum", map[string]*string{"RuleName": &in.RuleName})
}

func (in Installation) messagesReceived() cw.Metric {
	return in.queueMetric("NumberOfMessagesReceived", "Sum")
}

func (in Installation) queueMetric(name, statistic string) cw.Metric {
	return in.metric("AWS/SQS", name, statistic, map[string]*string{"QueueName": &in.QueueName})
}

// metric is attached to the scope, so that a dashboard in another region or account finds it.
func (in Installation) metric(namespace, name, statistic string, dimensions map[string]*string) cw.Metric {
	return cw.NewMetric(&cw.MetricProps{Namespace: &namespace, MetricName: &name, Statistic: &statistic, DimensionsMap: &dimensions}).
		AttachTo(in.Scope)
}

func expression(label, text string, using map[string]cw.IMetric) cw.MathExpression {
	return cw.NewMathExpression(&cw.MathExpressionProps{Label: &label, Expression: &text, UsingMetrics: &using})
}

func every(period float64, e cw.MathExpression) cw.MathExpression {
	return e.With(&cw.MathExpressionOptions{Period: minutes(period)})
}

func minutes(n float64) awscdk.Duration { return awscdk.Duration_Minutes(&n) }
