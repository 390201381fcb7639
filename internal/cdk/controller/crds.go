package controller

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// protectCRDs is for a handler that does not pass --skip-crds. Helm 4 then applies the copies that the controller's
// chart bundles over the CRDs, which would take away the marks of their own release, and fail its next install.
func (c *Config) protectCRDs(charts Charts) {
	patch := chart.CRDOwnershipPatch(c.Helm.CrdRelease, c.Helm.Namespace)
	for _, line := range c.Target.Karpenter.Lines() {
		for _, crd := range line.CRDs {
			added := c.Cluster.AddMergePatch(c.Scope, "CrdOwner-"+crd, "crd/"+crd, patch)
			added.Node().AddDependency(charts.CrdChart)
			charts.Chart.Node().AddDependency(added)
			// There is nothing to undo, and the handler would fail the destroy on a CRD that is gone.
			stacks.Lifecycle{Removal: awscdk.RemovalPolicy_RETAIN}.Apply(c.Pin(added, stacks.CrdOwner.For(crd)))
		}
	}
}

// checkBundledCRDs is about the first install, which an adopted release has behind it.
func (c *Config) checkBundledCRDs() (problems field.Problems) {
	if c.Cluster.IgnoresSkipCrds() && !c.Helm.InstallCrds && !c.Lifecycle.Adopt {
		problems.Warnf(rule.BundledCRDs, "InstallCrds", "awseksv2 cannot tell Helm to skip the CRDs that the controller's chart bundles, "+
			"so with Helm 4 the first install applies those of %s over yours. That fails if kubectl applied another version, and it "+
			"takes the CRDs out of any other Helm release; hand them to this library's CRD release, as docs/takeover.md shows, and "+
			"leave InstallCrds on", c.Target.Karpenter.Chart)
	}
	return problems
}
