package cdkkarpenter

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseksv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Cluster is any cluster of awseks or awseksv2: a Cluster, a FargateCluster or an imported ICluster.
type Cluster interface {
	constructs.IConstruct
	ClusterName() *string
	ClusterSecurityGroupId() *string
	OpenIdConnectProvider() awsiam.IOpenIdConnectProvider
	Vpc() awsec2.IVpc
}

// cluster hides which kind of cluster it is, and holds the facts that would each cost a round trip to read again.
type cluster struct {
	Cluster
	path string
	// ref is the name as the CDK gives it. For an owned cluster it is a token, whose use waits for the cluster.
	ref string
	// literalName is "" where the name is only known at deploy time.
	literalName string
	owned       bool
	fargate     bool
	ipv6        bool
	// kubernetes and authentication are "" where unknown.
	kubernetes     string
	authentication awseks.AuthenticationMode
}

func readCluster(given Cluster, problems *field.Problems) *cluster {
	c := &cluster{Cluster: given, path: *given.Node().Path(), ref: *given.ClusterName()}
	name := c.ref
	switch typed := given.(type) {
	case awseks.Cluster:
		c.owned, name = true, *typed.PhysicalName()
		_, c.fargate = given.(awseks.FargateCluster)
		c.ipv6 = typed.IpFamily() == awseks.IpFamily_IP_V6
		c.authentication = cmp.Or(typed.AuthenticationMode(), awseks.AuthenticationMode_CONFIG_MAP)
		c.kubernetes = properties[struct{ Config struct{ Version string } }](resourceOf(typed)).Config.Version
	case awseks.ICluster:
		c.ipv6 = typed.IpFamily() == awseks.IpFamily_IP_V6
		if typed.KubectlProvider() == nil && typed.KubectlRole() == nil {
			missingAttribute(problems, "KubectlRoleArn (or KubectlProvider)", "to run Helm and kubectl")
		}
		if typed.KubectlProvider() == nil && typed.KubectlLayer() == nil {
			missingAttribute(problems, "KubectlLayer (or KubectlProvider)", "for the Helm and kubectl programs")
		}
	case awseksv2.Cluster:
		c.owned, name = true, *typed.PhysicalName()
		_, c.fargate = given.(awseksv2.FargateCluster)
		c.ipv6 = typed.IpFamily() == awseksv2.IpFamily_IP_V6
		c.authentication = awseks.AuthenticationMode_API
		config := properties[struct {
			Version       string
			ComputeConfig struct{ Enabled bool }
		}](resourceOf(typed))
		c.kubernetes = config.Version
		if config.ComputeConfig.Enabled {
			problems.Errorf(ruleProps, "Cluster", "it has EKS Auto Mode on, the default of awseksv2, which runs a Karpenter "+
				"of its own; set the cluster's DefaultCapacityType to NODEGROUP")
		}
		if typed.KubectlProvider() == nil {
			problems.Errorf(ruleProps, "Cluster", "it has no kubectl provider to run Helm; set the cluster's KubectlProviderOptions")
		}
	case awseksv2.ICluster:
		c.ipv6 = typed.IpFamily() == awseksv2.IpFamily_IP_V6
		if typed.KubectlProvider() == nil {
			missingAttribute(problems, "KubectlProvider", "to run Helm and kubectl")
		}
	default:
		problems.Errorf(ruleProps, "Cluster", "got a %T, want a cluster of awseks or awseksv2", given)
		return nil
	}
	if !token.InString(name) {
		c.literalName = name
	}
	if token.InString(c.kubernetes) {
		c.kubernetes = ""
	}
	return c
}

func missingAttribute(problems *field.Problems, attribute, purpose string) {
	problems.Errorf(ruleProps, "Cluster", "it was imported without the attribute %s, which is needed %s", attribute, purpose)
}

// name is literal where it can be, which keeps templates readable and spares an export between stacks.
func (c *cluster) name() string { return cmp.Or(c.literalName, c.ref) }

func (c *cluster) isNamed(name string) bool {
	return name != "" && (name == c.ref || name == c.literalName)
}

// scope needs a cast: an imported cluster is a construct in JavaScript, but only an IConstruct in Go.
func (c *cluster) scope() (scope constructs.Construct) {
	jsii.UnsafeCast(c.Cluster, &scope)
	return scope
}

// addChart calls AddHelmChart if scope is nil. From another stack that would be a cycle, so those pass their scope.
func (c *cluster) addChart(scope constructs.Construct, id string, options awseks.HelmChartOptions) constructs.Construct {
	if v1, ok := c.Cluster.(awseks.ICluster); ok {
		if scope == nil {
			return v1.AddHelmChart(&id, &options)
		}
		return awseks.NewHelmChart(scope, &id, &awseks.HelmChartProps{
			Cluster: v1, Chart: options.Chart, Repository: options.Repository, Version: options.Version,
			Release: options.Release, Namespace: options.Namespace, Values: options.Values,
			Wait: options.Wait, Timeout: options.Timeout, SkipCrds: options.SkipCrds,
		})
	}
	v2 := c.Cluster.(awseksv2.ICluster)
	if scope == nil {
		return v2.AddHelmChart(&id, new(awseksv2.HelmChartOptions(options)))
	}
	return awseksv2.NewHelmChart(scope, &id, &awseksv2.HelmChartProps{
		Cluster: v2, Chart: options.Chart, Repository: options.Repository, Version: options.Version,
		Release: options.Release, Namespace: options.Namespace, Values: options.Values,
		Wait: options.Wait, Timeout: options.Timeout, SkipCrds: options.SkipCrds,
	})
}

// addManifest leaves pruning off: its label comes from the construct's path, and it does not cover these kinds.
func (c *cluster) addManifest(scope constructs.Construct, document map[string]any, overwrite bool) awscdk.CfnResource {
	id, documents := new("Resource"), &[]*map[string]any{&document}
	if v1, ok := c.Cluster.(awseks.ICluster); ok {
		return resourceOf(awseks.NewKubernetesManifest(scope, id, &awseks.KubernetesManifestProps{
			Cluster: v1, Manifest: documents, Prune: new(false), Overwrite: nilIfZero(overwrite),
		}))
	}
	return resourceOf(awseksv2.NewKubernetesManifest(scope, id, &awseksv2.KubernetesManifestProps{
		Cluster: c.Cluster.(awseksv2.ICluster), Manifest: documents, Prune: new(false), Overwrite: nilIfZero(overwrite),
	}))
}

// addFargateProfile is for owned clusters, which keep their profiles from being created at the same time.
func (c *cluster) addFargateProfile(id string, role awsiam.IRole, vpc awsec2.IVpc, subnets []awsec2.ISubnet, pods podSelector) constructs.Construct {
	selection := &awsec2.SubnetSelection{Subnets: &subnets}
	labels := map[string]*string{}
	for key, value := range pods.Labels {
		labels[key] = &value
	}
	if v1, ok := c.Cluster.(awseks.Cluster); ok {
		return v1.AddFargateProfile(&id, &awseks.FargateProfileOptions{
			Selectors:        &[]*awseks.Selector{{Namespace: &pods.Namespace, Labels: &labels}},
			PodExecutionRole: role, Vpc: vpc, SubnetSelection: selection,
		})
	}
	return c.Cluster.(awseksv2.Cluster).AddFargateProfile(&id, &awseksv2.FargateProfileOptions{
		Selectors:        &[]*awseksv2.Selector{{Namespace: &pods.Namespace, Labels: &labels}},
		PodExecutionRole: role, Vpc: vpc, SubnetSelection: selection,
	})
}

// podIdentityAgent is the add-on that an owned cluster creates on first use and shares with its service accounts.
func (c *cluster) podIdentityAgent() constructs.IConstruct {
	if v1, ok := c.Cluster.(awseks.Cluster); ok {
		return v1.EksPodIdentityAgent()
	}
	return c.Cluster.(awseksv2.Cluster).EksPodIdentityAgent()
}

// existingOidcProvider is nil unless something has had an owned cluster create its provider, which it does on first use.
func (c *cluster) existingOidcProvider() constructs.IConstruct {
	return cmp.Or(c.Node().TryFindChild(new("OpenIdConnectProvider")), c.Node().TryFindChild(new("OidcProviderNative")))
}

// usesAwsAuth reports whether nodes can join only through an aws-auth ConfigMap that this app writes.
func (c *cluster) usesAwsAuth() bool {
	return c.owned && c.authentication == awseks.AuthenticationMode_CONFIG_MAP
}

// writesAwsAuth is true also beside access entries, once something in the app has used the ConfigMap.
func (c *cluster) writesAwsAuth() bool {
	return c.owned && c.Node().TryFindChild(new("AwsAuth")) != nil
}

func (c *cluster) awsAuth() awseks.AwsAuth { return c.Cluster.(awseks.Cluster).AwsAuth() }
