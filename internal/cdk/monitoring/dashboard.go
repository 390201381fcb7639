package monitoring

import (
	"regexp"
	"strconv"

	cw "github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

var dashboardName = regexp.MustCompile(`^[\w-]{1,255}$`)

// AddDashboard graphs the signals of the parts that the installation has. The name may be nil.
func (in Installation) AddDashboard(name *string, moreClasses []*string) (_ cw.Dashboard, problems field.Problems) {
	const id, at = "Dashboard", field.Path("DashboardProps")
	if !in.isFree(id, "AddDashboard", &problems) {
		first, _ := in.Scope.Node().FindChild(new(id)).(cw.Dashboard)
		return first, problems
	}
	if name != nil && !token.InString(*name) && !dashboardName.MatchString(*name) {
		problems.Invalid(rule.Props, at.Child("DashboardName"), strconv.Quote(*name), `1 to 255 letters, digits, "-" and "_"`)
		name = nil
	}

	var widgets []cw.IWidget
	graph := func(title string, metrics ...cw.IMetric) {
		widgets = append(widgets, cw.NewGraphWidget(&cw.GraphWidgetProps{
			Title: &title, Left: &metrics, Width: new(12.0), LeftYAxis: &cw.YAxisProps{Min: new(0.0), ShowUnits: new(false)},
		}))
	}
	if in.hasSchedulerMetrics() {
		graph("Unschedulable pods in "+in.Cluster.Name(), in.UnschedulablePods())
	}
	var quotas []cw.IMetric
	for _, class := range readClasses(at.Child("AdditionalVcpuClasses"), moreClasses, &problems) {
		quotas = append(quotas, in.VcpuQuotaPercent(class))
	}
	graph("vCPUs of the account in this region, % of quota", quotas...)
	if in.QueueName != "" {
		graph("Polls of the interruption queue", in.QueuePolls())
		graph("Age of the oldest interruption, in seconds", in.InterruptionAge())
	}
	if in.RuleName != "" {
		graph("Events not delivered to the queue", in.FailedDeliveries())
	}

	dashboard := cw.NewDashboard(in.Scope, new(id), &cw.DashboardProps{
		DashboardName:  name,
		PeriodOverride: cw.PeriodOverride_INHERIT, // a longer period would multiply the count of pods
	})
	dashboard.AddWidgets(widgets...)
	in.Pin(dashboard, stacks.Dashboard)
	return dashboard, problems
}
