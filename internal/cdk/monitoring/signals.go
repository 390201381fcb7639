package monitoring

import (
	"fmt"

	cw "github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
)

// A new alarm at once looks back at the time before it was made. In a first install, the queue is there long before
// the controller: nothing polls it, and events wait in it. Each alarm here must stay quiet on that history.

// controllerStopped has data only for a period in which, or just before which, the controller polled. So it fires
// when polling ends, keeps its state while there is no data, and sees nothing of the time before the first poll.
// SQS reports zeros for six hours after a queue's last use.
func (in Installation) controllerStopped(quietMinutes float64) cw.AlarmProps {
	polls := expression("Polls, from the first one on", "IF(polls > 0 OR DIFF(polls) < 0, polls)", map[string]cw.IMetric{"polls": in.QueuePolls()})
	return cw.AlarmProps{
		Metric:             every(quietMinutes, polls),
		ComparisonOperator: cw.ComparisonOperator_LESS_THAN_THRESHOLD, Threshold: new(1.0),
		EvaluationPeriods: new(1.0), TreatMissingData: cw.TreatMissingData_IGNORE,
		AlarmDescription: in.describe(fmt.Sprintf("Karpenter has stopped polling its interruption queue for %v minutes. "+
			"It is down or cannot reach SQS, so pods may stay pending and Spot nodes may go undrained. "+
			"First check that its pods are running, then read their logs.", quietMinutes)),
	}
}

// queueUnread catches what controllerStopped cannot: a controller that has never polled. It waits longer than an
// install takes. Missing data counts for nothing, since a new queue has none for the time before it existed.
func (in Installation) queueUnread() cw.AlarmProps {
	return cw.AlarmProps{
		Metric:             every(15, in.QueuePolls()),
		ComparisonOperator: cw.ComparisonOperator_LESS_THAN_THRESHOLD, Threshold: new(1.0),
		EvaluationPeriods: new(8.0), TreatMissingData: cw.TreatMissingData_IGNORE,
		AlarmDescription: in.describe("Nothing has read Karpenter's interruption queue for two hours, so Spot nodes go undrained. " +
			"First search the controller's log for SQS errors: it may lack a route to SQS, or permission to read the queue."),
	}
}

// interruptionsWaiting counts only the minutes in which the controller takes messages, which leaves out the wait
// before its first start. The two alarms above report a controller that takes none.
func (in Installation) interruptionsWaiting(maxSeconds float64) cw.AlarmProps {
	age := expression("Age of the oldest message while the queue is read", "IF(received > 0, age, 0)", map[string]cw.IMetric{
		"received": in.messagesReceived(), "age": in.InterruptionAge(),
	})
	return cw.AlarmProps{
		Metric:             every(1, age),
		ComparisonOperator: cw.ComparisonOperator_GREATER_THAN_THRESHOLD, Threshold: &maxSeconds,
		EvaluationPeriods: new(5.0), TreatMissingData: cw.TreatMissingData_NOT_BREACHING,
		AlarmDescription: in.describe("Karpenter reads its interruption queue but has fallen behind, and a Spot warning gives " +
			"only two minutes. First search the controller's log for errors of the interruption controller."),
	}
}

// eventsNotDelivered wants failures in three periods. The queue's policy names the rule and so is created after it,
// and the events that fail in between can fall in two.
func (in Installation) eventsNotDelivered() cw.AlarmProps {
	return cw.AlarmProps{
		Metric:             in.FailedDeliveries(),
		ComparisonOperator: cw.ComparisonOperator_GREATER_THAN_THRESHOLD, Threshold: new(0.0),
		EvaluationPeriods: new(12.0), DatapointsToAlarm: new(3.0), TreatMissingData: cw.TreatMissingData_NOT_BREACHING,
		AlarmDescription: in.describe("EventBridge keeps failing to deliver events to Karpenter's interruption queue, so Spot nodes " +
			"go undrained. First check that the queue's policy and encryption still let the rule send messages."),
	}
}

func (in Installation) podsUnschedulable(tolerated, forMinutes float64) cw.AlarmProps {
	return cw.AlarmProps{
		Metric:             in.UnschedulablePods(),
		ComparisonOperator: cw.ComparisonOperator_GREATER_THAN_THRESHOLD, Threshold: &tolerated,
		EvaluationPeriods: &forMinutes, TreatMissingData: cw.TreatMissingData_NOT_BREACHING,
		AlarmDescription: in.describe(fmt.Sprintf("Pods have been without a node for %v minutes. No pool may fit them, a pool may be "+
			"at its limit, or launches may be failing. First run kubectl describe on a pending pod, and read its events.", forMinutes)),
	}
}

// vcpuQuota waits 15 minutes, in which the extra nodes of a rolling update can come and go.
func (in Installation) vcpuQuota(class string, percent float64) cw.AlarmProps {
	return cw.AlarmProps{
		Metric:             in.VcpuQuotaPercent(class),
		ComparisonOperator: cw.ComparisonOperator_GREATER_THAN_THRESHOLD, Threshold: &percent,
		EvaluationPeriods: new(3.0), TreatMissingData: cw.TreatMissingData_NOT_BREACHING,
		AlarmDescription: in.describe("The account is near its quota of " + class + " vCPUs in this region, at which launches fail. " +
			"First find what grew, which may be outside this cluster; then ask for an increase in Service Quotas."),
	}
}

func (in Installation) describe(text string) *string {
	return new("Cluster " + in.Cluster.Name() + ": " + text)
}
