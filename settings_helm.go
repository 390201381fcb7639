package cdkkarpenter

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/controller"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

var dnsLabel = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`)

func (s *settings) readHelm(problems *field.Problems) {
	name := func(at field.Path, given *string, fallback string, limit int) string {
		name := opt.Or(given, fallback)
		if !dnsLabel.MatchString(name) || len(name) > limit {
			problems.Invalid(rule.Props, at, strconv.Quote(name),
				"a literal name of at most "+strconv.Itoa(limit)+` lower-case letters, digits and inner "-"`)
		}
		return name
	}
	s.Helm.Namespace = name("Namespace", s.props.Namespace, "kube-system", 63)
	s.Helm.ServiceAccount = name("ServiceAccountName", s.props.ServiceAccountName, "karpenter", 63)
	s.Helm.Release = name("ReleaseName", s.props.ReleaseName, controller.ChartName, 53)
	s.Helm.CrdRelease = name("CrdReleaseName", s.props.CrdReleaseName, controller.CrdChartName, 53)
	if s.Helm.Release == s.Helm.CrdRelease {
		problems.Invalid(rule.Props, "CrdReleaseName", strconv.Quote(s.Helm.CrdRelease), "another name than ReleaseName")
	}

	s.Helm.Repository = strings.TrimSuffix(opt.Or(s.props.ChartRepository, controller.PublicCharts), "/")
	scheme, _, _ := strings.Cut(s.Helm.Repository, "://")
	if !slices.Contains([]string{"oci", "https", "http"}, scheme) && !token.InString(scheme) {
		problems.Invalid(rule.Props, "ChartRepository", strconv.Quote(s.Helm.Repository), "an oci:// or https:// address, such as "+controller.PublicCharts)
	}
	if strings.HasSuffix(s.Helm.Repository, "/karpenter/"+controller.ChartName) {
		problems.Warnf(rule.ChartRepository, "ChartRepository", "each chart's name is appended to %q, which seems to end in one already", s.Helm.Repository)
	}
	if strings.HasSuffix(s.Helm.Repository, "://charts.karpenter.sh") {
		problems.Warnf(rule.ChartRepository, "ChartRepository", "%q is upstream's former repository; its charts are now at %s", s.Helm.Repository, controller.PublicCharts)
	}
	if s.IsolatedVpc && (s.props.ChartRepository == nil || s.props.ImageRepository == nil) {
		problems.Warnf(rule.ChartRepository, "IsolatedVpc", "the public registry has no VPC endpoint; set ChartRepository and ImageRepository to your mirrors")
	}

	s.Helm.ImageRepository, s.Helm.InstallCrds = opt.Value(s.props.ImageRepository), opt.Or(s.props.InstallCrds, true)
	s.Helm.Timeout = s.props.HelmTimeout
	if timeout := s.props.HelmTimeout; timeout != nil {
		var seconds float64
		if cdkx.Attempt(func() { seconds = *timeout.ToSeconds(nil) }) != nil || seconds < 1 || seconds > controller.MaxHelmSeconds {
			problems.Errorf(rule.Props, "HelmTimeout", "want whole seconds from 1 second to 10 minutes, known at synthesis: "+
				"the CDK's handler times out after 15 minutes, which would leave the release stuck")
		}
	}

	plain, found := values.Plain("HelmValues", opt.Value(s.props.HelmValues))
	s.Helm.Values, _ = plain.(map[string]any)
	*problems = append(*problems, found...)
}
