package monitoring

import (
	"slices"

	cw "github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// Kind names an alarm. It is part of the alarm's logical id, so it never changes.
type Kind string

// The kinds of alarm.
const (
	ControllerStopped    Kind = "ControllerStopped"
	QueueUnread          Kind = "QueueUnread"
	InterruptionsWaiting Kind = "InterruptionsWaiting"
	EventsNotDelivered   Kind = "EventsNotDelivered"
	PodsUnschedulable    Kind = "PodsUnschedulable"
	VcpuQuota            Kind = "VcpuQuota"
)

var kinds = []Kind{ControllerStopped, QueueUnread, InterruptionsWaiting, EventsNotDelivered, PodsUnschedulable, VcpuQuota}

// Alarm is an alarm that was made. Only a VcpuQuota alarm has a Class.
type Alarm struct {
	cw.Alarm
	Kind  Kind
	Class string
}

// AddAlarms makes the alarms for the parts that the installation has. A bad prop is reported and left at its default.
func (in Installation) AddAlarms(props AlarmsProps) (made []Alarm, problems field.Problems) {
	const id = "Alarms"
	if !in.isFree(id, "AddAlarms", &problems) {
		return nil, problems
	}
	s := props.read(&problems)
	scope := constructs.NewConstruct(in.Scope, new(id))
	if in.Controller != nil {
		scope.Node().AddDependency(in.Controller)
	}
	add := func(kind Kind, class string, definition cw.AlarmProps) {
		if slices.Contains(props.Exclude, kind) {
			return
		}
		alarm := cw.NewAlarm(scope, new(string(kind)+class), &definition)
		in.Pin(alarm, stacks.Alarm.For(string(kind)).For(class))
		if len(s.alarmActions) > 0 {
			alarm.AddAlarmAction(s.alarmActions...)
		}
		if len(s.okActions) > 0 {
			alarm.AddOkAction(s.okActions...)
		}
		made = append(made, Alarm{alarm, kind, class})
	}

	if in.QueueName != "" {
		add(ControllerStopped, "", in.controllerStopped(s.stoppedMinutes))
		add(QueueUnread, "", in.queueUnread())
		add(InterruptionsWaiting, "", in.interruptionsWaiting(s.maxAgeSeconds))
	}
	if in.RuleName != "" {
		add(EventsNotDelivered, "", in.eventsNotDelivered())
	}
	if in.hasSchedulerMetrics() {
		add(PodsUnschedulable, "", in.podsUnschedulable(s.toleratedPods, s.unschedulableMinutes))
	}
	for _, class := range s.classes {
		add(VcpuQuota, class, in.vcpuQuota(class, s.quotaPercent))
	}
	return made, problems
}

// isFree refuses a second call of a method, whose resources would have the logical ids of the first one's.
func (in Installation) isFree(id string, method field.Path, problems *field.Problems) bool {
	if in.Scope.Node().TryFindChild(&id) == nil {
		return true
	}
	problems.Errorf(rule.Props, method, "the id %q is taken; call this once, and give no other construct that id", id)
	return false
}
