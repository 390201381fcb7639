package cdkkarpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/monitoring"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
)

// AlarmKind names one of the alarms of AddAlarms.
type AlarmKind string

// The kinds of alarm.
const (
	// AlarmKind_CONTROLLER_STOPPED fires when the controller stops polling its interruption queue.
	AlarmKind_CONTROLLER_STOPPED AlarmKind = "ControllerStopped"
	// AlarmKind_QUEUE_UNREAD fires when nothing has polled the queue for two hours, even if nothing ever did.
	AlarmKind_QUEUE_UNREAD AlarmKind = "QueueUnread"
	// AlarmKind_INTERRUPTIONS_WAITING fires when the controller falls behind its queue.
	AlarmKind_INTERRUPTIONS_WAITING AlarmKind = "InterruptionsWaiting"
	// AlarmKind_EVENTS_NOT_DELIVERED fires when EventBridge keeps failing to send events to the queue.
	AlarmKind_EVENTS_NOT_DELIVERED AlarmKind = "EventsNotDelivered"
	// AlarmKind_PODS_UNSCHEDULABLE fires when pods stay without a node.
	AlarmKind_PODS_UNSCHEDULABLE AlarmKind = "PodsUnschedulable"
	// AlarmKind_VCPU_QUOTA fires when the account nears a vCPU quota. There is one for each class of quota.
	AlarmKind_VCPU_QUOTA AlarmKind = "VcpuQuota"
)

// AlarmsProps are the options of AddAlarms.
type AlarmsProps struct {
	// AlarmActions run when any of the alarms fires. You can give at most five.
	// Default: none.
	AlarmActions *[]awscloudwatch.IAlarmAction
	// OkActions run when any of the alarms turns OK, which a new alarm also does once. You can give at most five.
	// Default: none.
	OkActions *[]awscloudwatch.IAlarmAction
	// Exclude lists the alarms to leave out.
	// Default: none.
	Exclude *[]AlarmKind
	// ControllerStoppedAfter is how long the controller may go without polling its queue: 5 to 60 whole minutes.
	// Default: 15 minutes.
	ControllerStoppedAfter awscdk.Duration
	// MaxInterruptionAge is how long a message may wait in the queue: 1 to 240 seconds.
	// Default: 60 seconds.
	MaxInterruptionAge awscdk.Duration
	// MaxUnschedulablePods is how many pods may stay without a node.
	// Default: 0.
	MaxUnschedulablePods *float64
	// PodsUnschedulableFor is how long MaxUnschedulablePods may be exceeded. It is whole minutes, up to a day.
	// Default: 30 minutes.
	PodsUnschedulableFor awscdk.Duration
	// MaxVcpuQuotaPercent is how much of a vCPU quota the account may use, from 1 to 99.
	// Default: 80.
	MaxVcpuQuotaPercent *float64
	// AdditionalVcpuClasses are the vCPU quotas to watch besides "Standard/OnDemand" and "Standard/Spot", such as
	// "G/OnDemand" or "P/Spot".
	// Default: none.
	AdditionalVcpuClasses *[]*string
}

// Alarms holds what AddAlarms made. An alarm is nil if it was excluded, or if the installation does not have what
// that alarm watches.
type Alarms struct {
	// All has every alarm that was made.
	All []awscloudwatch.Alarm
	// ControllerStopped, QueueUnread and InterruptionsWaiting need an interruption queue.
	ControllerStopped, QueueUnread, InterruptionsWaiting awscloudwatch.Alarm
	// EventsNotDelivered needs an interruption queue that this library created.
	EventsNotDelivered awscloudwatch.Alarm
	// PodsUnschedulable needs Kubernetes 1.28 or later.
	PodsUnschedulable awscloudwatch.Alarm
	// VcpuQuotas has one alarm for each class of quota, such as "Standard/Spot".
	VcpuQuotas map[string]awscloudwatch.Alarm
}

func (in *installation) AddAlarms(props *AlarmsProps) *Alarms {
	var c converter
	made, problems := in.monitored().AddAlarms(c.alarms(opt.Value(props)))
	in.reportAtCall(c.problems, problems)

	alarms := &Alarms{VcpuQuotas: map[string]awscloudwatch.Alarm{}}
	for _, a := range made {
		alarms.All = append(alarms.All, a.Alarm)
		switch a.Kind {
		case monitoring.ControllerStopped:
			alarms.ControllerStopped = a.Alarm
		case monitoring.QueueUnread:
			alarms.QueueUnread = a.Alarm
		case monitoring.InterruptionsWaiting:
			alarms.InterruptionsWaiting = a.Alarm
		case monitoring.EventsNotDelivered:
			alarms.EventsNotDelivered = a.Alarm
		case monitoring.PodsUnschedulable:
			alarms.PodsUnschedulable = a.Alarm
		case monitoring.VcpuQuota:
			alarms.VcpuQuotas[a.Class] = a.Alarm
		}
	}
	return alarms
}

func (c *converter) alarms(p AlarmsProps) monitoring.AlarmsProps {
	at := monitoring.AlarmsPath.Child
	plain := monitoring.AlarmsProps{
		AlarmActions:           opt.Value(p.AlarmActions),
		OkActions:              opt.Value(p.OkActions),
		ControllerStoppedAfter: c.seconds(at("ControllerStoppedAfter"), p.ControllerStoppedAfter),
		MaxInterruptionAge:     c.seconds(at("MaxInterruptionAge"), p.MaxInterruptionAge),
		PodsUnschedulableFor:   c.seconds(at("PodsUnschedulableFor"), p.PodsUnschedulableFor),
		MaxUnschedulablePods:   p.MaxUnschedulablePods,
		MaxVcpuQuotaPercent:    p.MaxVcpuQuotaPercent,
		AdditionalVcpuClasses:  opt.Value(p.AdditionalVcpuClasses),
	}
	for _, kind := range opt.Value(p.Exclude) {
		plain.Exclude = append(plain.Exclude, monitoring.Kind(kind))
	}
	return plain
}
