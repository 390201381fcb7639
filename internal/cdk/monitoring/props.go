package monitoring

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	cw "github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// AlarmsProps has the fields of the public type of that name, with its durations in seconds.
type AlarmsProps struct {
	AlarmActions, OkActions                                          []cw.IAlarmAction
	Exclude                                                          []Kind
	ControllerStoppedAfter, MaxInterruptionAge, PodsUnschedulableFor *float64
	MaxUnschedulablePods, MaxVcpuQuotaPercent                        *float64
	AdditionalVcpuClasses                                            []*string
}

type settings struct {
	alarmActions, okActions                             []cw.IAlarmAction
	stoppedMinutes, maxAgeSeconds, unschedulableMinutes float64
	toleratedPods, quotaPercent                         float64
	classes                                             []string
}

// AlarmsPath is where the problems with AlarmsProps lie.
const AlarmsPath field.Path = "AlarmsProps"

func (p AlarmsProps) read(problems *field.Problems) settings {
	at := AlarmsPath.Child
	for i, kind := range p.Exclude {
		if !slices.Contains(kinds, kind) {
			problems.Invalid(rule.Props, at("Exclude").Index(i), strconv.Quote(string(kind)), fmt.Sprintf("one of %q", kinds))
		}
	}
	return settings{
		alarmActions: readActions(at("AlarmActions"), p.AlarmActions, problems),
		okActions:    readActions(at("OkActions"), p.OkActions, problems),
		// Under five minutes, a restart of the controller or a late metric would set the alarm off.
		stoppedMinutes: bounds{fallback: 15, least: 5, most: 60}.minutes(at("ControllerStoppedAfter"), p.ControllerStoppedAfter, problems),
		// The queue drops a message after five minutes.
		maxAgeSeconds: bounds{fallback: 60, least: 1, most: 240, unit: " seconds"}.number(at("MaxInterruptionAge"), p.MaxInterruptionAge, problems),
		// In a first install CoreDNS may wait for the controller and then for its first node. An alarm looks back a day at most.
		unschedulableMinutes: bounds{fallback: 30, least: 1, most: 24 * 60}.minutes(at("PodsUnschedulableFor"), p.PodsUnschedulableFor, problems),
		// Kubernetes supports no more pods in a cluster.
		toleratedPods: bounds{most: 150_000}.number(at("MaxUnschedulablePods"), p.MaxUnschedulablePods, problems),
		quotaPercent:  bounds{fallback: 80, least: 1, most: 99}.number(at("MaxVcpuQuotaPercent"), p.MaxVcpuQuotaPercent, problems),
		classes:       readClasses(at("AdditionalVcpuClasses"), p.AdditionalVcpuClasses, problems),
	}
}

func readActions(at field.Path, given []cw.IAlarmAction, problems *field.Problems) []cw.IAlarmAction {
	const most = 5 // CloudWatch's limit for one state
	if len(given) > most {
		problems.Invalid(rule.Props, at, fmt.Sprint(len(given), " actions"), fmt.Sprint("at most ", most))
	}
	if i := slices.Index(given, nil); i >= 0 {
		problems.Invalid(rule.Props, at.Index(i), "nil", "an action")
		return nil
	}
	return given
}

// bounds are the default and the range of a numeric prop.
type bounds struct {
	fallback, least, most float64
	unit                  string
}

func (b bounds) number(at field.Path, given *float64, problems *field.Problems) float64 {
	if given == nil {
		return b.fallback
	}
	if token.IsNumber(*given) || (*given >= b.least && *given <= b.most) {
		return *given
	}
	problems.Invalid(rule.Props, at, fmt.Sprint(*given, b.unit), fmt.Sprint(b.least, " to ", b.most, b.unit))
	return b.fallback
}

// minutes refuses a deploy-time value, from which no period or count of periods can be worked out.
func (b bounds) minutes(at field.Path, seconds *float64, problems *field.Problems) float64 {
	if seconds == nil {
		return b.fallback
	}
	n, want := *seconds/60, fmt.Sprintf("a whole number of minutes from %v to %v", b.least, b.most)
	switch {
	case token.IsNumber(*seconds):
		problems.Invalid(rule.Props, at, "a deploy-time value", want)
	case n < b.least || n > b.most || n != math.Trunc(n):
		problems.Invalid(rule.Props, at, fmt.Sprint(*seconds, " seconds"), want)
	default:
		return n
	}
	return b.fallback
}

var (
	classPattern = regexp.MustCompile(`^([A-Za-z0-9]{1,32})/(?:OnDemand|Spot)$`)
	// quotaFamilies are those that EC2's guide lists for its usage metrics.
	quotaFamilies  = []string{"Standard", "F", "G", "Inf", "P", "X"}
	defaultClasses = []string{"Standard/OnDemand", "Standard/Spot"}
)

// readClasses returns the default classes and then the given ones, each once.
func readClasses(at field.Path, given []*string, problems *field.Problems) []string {
	classes := slices.Clone(defaultClasses)
	for i, class := range given {
		if name := ReadClass(at.Index(i), class, problems); !slices.Contains(classes, name) {
			classes = append(classes, name)
		}
	}
	return classes
}

// ReadClass checks a class of vCPU quota. It returns a default in place of a bad one.
func ReadClass(at field.Path, class *string, problems *field.Problems) string {
	got, parts := "nil", []string(nil)
	if class != nil {
		got, parts = strconv.Quote(token.Hide(*class)), classPattern.FindStringSubmatch(*class)
	}
	if parts == nil {
		problems.Invalid(rule.Props, at, got, `a class of vCPU quota such as "Standard/OnDemand" or "G/Spot"`)
		return defaultClasses[0]
	}
	if !slices.Contains(quotaFamilies, parts[1]) {
		problems.Warnf(rule.VcpuClass, at, "%s starts with none of %s; if CloudWatch has no such class under AWS/Usage, "+
			"nothing watches that quota", got, strings.Join(quotaFamilies, ", "))
	}
	return *class
}
