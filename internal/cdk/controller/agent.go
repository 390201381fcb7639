package controller

import (
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cluster"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// checkOwnAgent is for an add-on of the user's own that takes the place of the one that we would add.
func (c *Config) checkOwnAgent(app cluster.Contents) (problems field.Problems) {
	if !c.IRSA && c.InstallAgent && app.HasPodIdentityAgent && cdkx.Child(c.Cluster, cdkx.ClusterPodIdentityAgent) == nil {
		problems.Notef(rule.RiskyEdit, "InstallPodIdentityAgent", "the app defines the add-on, so this library adds none. If an earlier "+
			"deploy added one, the two collide; give yours the old one's logical id with OverrideLogicalId. Set this to false to "+
			"silence this note")
	}
	return problems
}
