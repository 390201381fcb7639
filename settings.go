package cdkkarpenter

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// settings are the props once checked, with their defaults filled in.
type settings struct {
	props   KarpenterProps
	cluster *cluster
	network
	target         release.Target
	namespace      string
	serviceAccount string
	release        string
	crdRelease     string
	repository     string
	helmValues     map[string]any
	identity       Identity
	onFargate      bool // the controller's pods run there
	needsProfile   bool // and no Fargate profile selects them yet
	lifecycle      lifecycle
}

func readProps(props *KarpenterProps) (s settings, problems field.Problems) {
	switch {
	case props == nil:
		problems.Invalid(ruleProps, "props", "nil", "KarpenterProps with a Cluster")
		return s, problems
	case props.Cluster == nil:
		problems.Invalid(ruleProps, "Cluster", "nil", "the EKS cluster to install on")
		return s, problems
	}
	s.props = *props
	// These are read again at synthesis, by when the caller may have reused the variables.
	s.props.ImageRepository, s.props.InstallPodIdentityAgent = copyOf(props.ImageRepository), copyOf(props.InstallPodIdentityAgent)
	s.props.IsolatedVpc, s.props.ZonalShift = copyOf(props.IsolatedVpc), copyOf(props.ZonalShift)
	if s.cluster = readCluster(props.Cluster, &problems); s.cluster == nil {
		return s, problems
	}
	s.network = readNetwork(props, &problems)
	s.lifecycle = readLifecycle(valueOf(props.Adopt), props.RemovalPolicy, &problems)
	s.readVersions(&problems)
	s.readHelm(&problems)
	s.readIdentity(&problems)
	s.readAuthentication(&problems)
	if s.lifecycle.adopt {
		s.checkAdoption(&problems)
	}
	if props.InterruptionQueue != nil && !valueOr(props.HandleInterruptions, true) {
		problems.Errorf(ruleProps, "InterruptionQueue", "it has no use while HandleInterruptions is false; drop one of them")
	}
	return s, problems
}

func (s *settings) readVersions(problems *field.Problems) {
	var err error
	if s.target.Karpenter, err = release.Parse(valueOr(s.props.Version, release.Default)); err != nil {
		problems.Errorf(ruleProps, "Version", "%v", err)
	}
	// A cluster's own version is the CDK's to check.
	s.target.Kubernetes, _ = release.ParseKubernetes(s.cluster.kubernetes)
	if s.props.KubernetesVersion == nil || token.InString(*s.props.KubernetesVersion) {
		return
	}
	given, err := release.ParseKubernetes(*s.props.KubernetesVersion)
	switch {
	case err != nil:
		problems.Errorf(ruleProps, "KubernetesVersion", "%v", err)
	case s.target.Kubernetes != 0 && s.target.Kubernetes != given:
		problems.Invalid(ruleProps, "KubernetesVersion", given.String(), "the cluster's "+s.cluster.kubernetes+", or nil")
	default:
		s.target.Kubernetes = given
	}
}

var dnsLabel = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`)

func (s *settings) readHelm(problems *field.Problems) {
	name := func(at field.Path, given *string, fallback string, limit int) string {
		name := valueOr(given, fallback)
		if !dnsLabel.MatchString(name) || len(name) > limit {
			problems.Invalid(ruleProps, at, strconv.Quote(name),
				"a literal name of at most "+strconv.Itoa(limit)+` lower-case letters, digits and inner "-"`)
		}
		return name
	}
	s.namespace = name("Namespace", s.props.Namespace, "kube-system", 63)
	s.serviceAccount = name("ServiceAccountName", s.props.ServiceAccountName, "karpenter", 63)
	s.release = name("ReleaseName", s.props.ReleaseName, controllerChart, 53)
	s.crdRelease = name("CrdReleaseName", s.props.CrdReleaseName, crdChart, 53)
	if s.release == s.crdRelease {
		problems.Invalid(ruleProps, "CrdReleaseName", strconv.Quote(s.crdRelease), "another name than ReleaseName")
	}

	s.repository = strings.TrimSuffix(valueOr(s.props.ChartRepository, publicCharts), "/")
	scheme, _, _ := strings.Cut(s.repository, "://")
	if !slices.Contains([]string{"oci", "https", "http"}, scheme) && !token.InString(scheme) {
		problems.Invalid(ruleProps, "ChartRepository", strconv.Quote(s.repository), "an oci:// or https:// address, such as "+publicCharts)
	}
	if strings.HasSuffix(s.repository, "/karpenter/"+controllerChart) {
		problems.Warnf(ruleChartRepository, "ChartRepository", "each chart's name is appended to %q, which seems to end in one already", s.repository)
	}
	if strings.HasSuffix(s.repository, "://charts.karpenter.sh") {
		problems.Warnf(ruleChartRepository, "ChartRepository", "%q is upstream's former repository; its charts are now at %s", s.repository, publicCharts)
	}
	if valueOf(s.props.IsolatedVpc) && (s.props.ChartRepository == nil || s.props.ImageRepository == nil) {
		problems.Warnf(ruleChartRepository, "IsolatedVpc", "the public registry has no VPC endpoint; set ChartRepository and ImageRepository to your mirrors")
	}

	if timeout := s.props.HelmTimeout; timeout != nil {
		var seconds float64
		if attempt(func() { seconds = *timeout.ToSeconds(nil) }) != nil || seconds < 1 || seconds > helmTimeoutSeconds {
			problems.Errorf(ruleProps, "HelmTimeout", "want whole seconds from 1 second to 10 minutes, known at synthesis: "+
				"the CDK's handler dies after 15 minutes, which would leave the release stuck")
		}
	}

	plain, found := values.Plain("HelmValues", valueOf(s.props.HelmValues))
	s.helmValues, _ = plain.(map[string]any)
	*problems = append(*problems, found...)
}

func (s *settings) readIdentity(problems *field.Problems) {
	oneOf(problems, "Identity", s.props.Identity, Identity_POD_IDENTITY, Identity_IRSA)
	oneOf(problems, "ControllerCapacity", s.props.ControllerCapacity, ControllerCapacity_NODEGROUP, ControllerCapacity_FARGATE)

	selected := s.classify(*s.cluster.Node().Children()).fargateSelects(s.controllerPods())
	wanted := s.props.ControllerCapacity == ControllerCapacity_FARGATE || (s.cluster.fargate && s.props.ControllerCapacity == "")
	s.onFargate, s.needsProfile = selected || wanted, wanted && !selected

	if selected && s.props.ControllerCapacity == ControllerCapacity_NODEGROUP {
		problems.Warnf(ruleControllerCapacity, "ControllerCapacity", "a Fargate profile selects the controller's pods, so they "+
			"will not run on the node group; drop this prop, or choose another Namespace")
	}

	s.identity = cmp.Or(s.props.Identity, Identity_POD_IDENTITY)
	if s.onFargate {
		s.identity = Identity_IRSA
		if s.props.Identity == Identity_POD_IDENTITY {
			problems.Invalid(ruleProps, "Identity", "POD_IDENTITY", "IRSA: the controller runs on Fargate, which has no Pod Identity")
		}
	}
	if s.identity == Identity_IRSA && s.props.ControllerRole == nil && !s.cluster.owned &&
		attempt(func() { s.cluster.OpenIdConnectProvider() }) != nil {
		missingAttribute(problems, "OpenIdConnectProvider", "for IRSA")
	}
}

// checkAdoption names each default that would change the running controller, since a rollback leaves the release as it is.
func (s *settings) checkAdoption(problems *field.Problems) {
	if s.props.Version == nil {
		problems.Warnf(ruleAdopt, "Version", "the adopted controller would move to %s, which a rollback does not undo and which "+
			"can replace nodes; give the version that runs now", release.Default)
	}
	if s.props.ControllerRole == nil {
		problems.Warnf(ruleAdopt, "ControllerRole", "a rollback would delete the new role that the adopted controller was "+
			"just given; pass the role that it has now")
	}
	if s.props.Identity == "" && !s.onFargate {
		problems.Warnf(ruleAdopt, "Identity", "an adopted controller that uses IRSA would lose its role; say which it uses now")
	}
	if s.props.InterruptionQueue == nil && valueOr(s.props.HandleInterruptions, true) {
		problems.Warnf(ruleAdopt, "InterruptionQueue", "a rollback would delete the new queue that the adopted controller "+
			"was just given; pass the queue that it has now, or set HandleInterruptions to false")
	}
}

func (s *settings) readAuthentication(problems *field.Problems) {
	mode := s.props.AuthenticationMode
	oneOf(problems, "AuthenticationMode", mode,
		awseks.AuthenticationMode_API, awseks.AuthenticationMode_API_AND_CONFIG_MAP, awseks.AuthenticationMode_CONFIG_MAP)
	if s.cluster.owned {
		if mode != "" && mode != s.cluster.authentication {
			problems.Invalid(ruleProps, "AuthenticationMode", string(mode), "the cluster's "+string(s.cluster.authentication)+", or none")
		}
		return
	}
	s.cluster.authentication = mode
	var assumed []string
	if mode == "" {
		assumed = append(assumed, "that it has access entries (set AuthenticationMode)")
	}
	if s.identity == Identity_POD_IDENTITY && s.props.InstallPodIdentityAgent == nil {
		assumed = append(assumed, "that it has the Pod Identity agent (set InstallPodIdentityAgent, or Identity)")
	}
	if len(assumed) > 0 {
		problems.Warnf(ruleImportedCluster, "Cluster", "an imported cluster cannot be read, so it is assumed %s", strings.Join(assumed, " and "))
	}
}

// oneOf refuses an enum value that is neither unset nor one of the choices.
func oneOf[T ~string](problems *field.Problems, at field.Path, got T, choices ...T) {
	if got == "" || slices.Contains(choices, got) {
		return
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	problems.Invalid(ruleProps, at, strconv.Quote(string(got)), "one of "+strings.Join(names, ", "))
}
