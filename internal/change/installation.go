package change

import (
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

func (c *cluster) chart(name string) (assembly.Chart, bool) {
	if i := slices.IndexFunc(c.Charts, func(chart assembly.Chart) bool { return chart.Name == name }); i >= 0 {
		return c.Charts[i], true
	}
	return assembly.Chart{}, false
}

// controllerStays reports whether a controller of the old side still runs after the deploy.
func (c *comparison) controllerStays() bool {
	old, had := c.before.Controller()
	_, has := c.after.Controller()
	return had && (has || c.before.templates.isRetained(old.Resource))
}

func (c *comparison) checkInstallation() {
	for _, old := range c.before.Charts {
		if next, ok := c.after.chart(old.Name); ok {
			c.checkRelease(old, next)
		} else if !c.before.templates.isRetained(old.Resource) {
			c.reportUninstall(old)
		}
	}
	if c.controllerStays() {
		c.checkControllerNeeds()
	}
}

func (c *comparison) reportUninstall(old assembly.Chart) {
	switch {
	case old.Name == assembly.ControllerChart:
		c.hazard(Uninstall, "First remove the pools and classes in a deploy of their own. Remove Karpenter once \"kubectl get nodeclaims\" lists nothing, which templates cannot show.",
			"Karpenter is removed from the cluster %s, with %s. If a drain is blocked, CloudFormation gives up on the class and goes on, "+
				"and nothing is left to terminate its instances.", c.name, old.Resource)
	case textAt(old.Values, "additionalAnnotations", "helm.sh/resource-policy") != "keep":
		c.hazard(Uninstall, "First deploy a DeletionPolicy of Retain on the release.",
			"The Helm release %s is uninstalled with %s. That deletes Karpenter's CRDs, and so every pool with its nodes.", old.Release, old.Resource)
	}
}

func (c *comparison) checkRelease(old, next assembly.Chart) {
	from, to := old.Namespace+"/"+old.Release, next.Namespace+"/"+next.Release
	if l := compareText(from, to); l != same {
		c.hazard(Release, "Keep the name and the namespace. To change them, remove the pools and Karpenter first, and install it anew.",
			"The Helm release of %s %s from %s to %s. Helm then installs a second release, whose objects clash with those of the first.",
			old.Name, hedged(l, "changes", "may change"), from, to)
	} else if c.before.templates.isRemoved(old.Resource) {
		c.hazard(Collision, "Keep its logical ID and stack. To move it, first deploy a DeletionPolicy of Retain on all of the installation, and then adopt it.",
			"The Helm release %s moves from %s to %s. Both stand for one release, so the clean-up of the old resource uninstalls it, as does a rollback of the new one.",
			from, old.Resource, next.Resource)
	}
}

// identity is how a controller gets its role.
type identity struct {
	// role is spelt as nameOf does. It is "" where the templates do not have it.
	role string
	irsa bool
	// associations has that of the controller's service account, if any.
	associations []resource
}

func (c *cluster) identityOf(chart assembly.Chart) (id identity) {
	if arn := textAt(chart.Values, "serviceAccount", "annotations", "eks.amazonaws.com/role-arn"); arn != "" {
		return identity{role: c.templates.nameOf(arn), irsa: true}
	}
	account := textAt(chart.Values, "serviceAccount", "name")
	for _, r := range c.resources(associationType) {
		if name := c.templates.text(r, "ServiceAccount"); r.Text("Namespace") == chart.Namespace && (name == account || account == "" && name == chart.Release) {
			id.role, id.associations = c.templates.nameOf(r.Text("RoleArn")), append(id.associations, r)
		}
	}
	return id
}

// checkControllerNeeds reports what is deleted under a controller that goes on running.
func (c *comparison) checkControllerNeeds() {
	old := c.before.templates
	oldChart, _ := c.before.Controller()
	was := c.before.identityOf(oldChart)
	newChart, isInTemplates := c.after.Controller()
	is := identity{irsa: was.irsa}
	if isInTemplates {
		is = c.after.identityOf(newChart)
	} else {
		newChart = oldChart
	}

	var needed []resource
	// Pods keep their role until they restart, which takes a change of the chart's values.
	if role, ok := old.find(was.role, roleType); ok && (is.role == "" || compareValues(oldChart.Values, newChart.Values) == same) {
		needed = append(needed, role)
	}
	if !isInTemplates {
		needed = append(needed, old.policiesOf(was.role)...)
	}
	if !is.irsa && len(is.associations) == 0 {
		needed = append(needed, was.associations...)
	}
	if !is.irsa && !was.irsa {
		needed = append(needed, slices.DeleteFunc(c.before.resources(addonType), func(r resource) bool { return r.Text("AddonName") != "eks-pod-identity-agent" })...)
	}
	if is.irsa && was.irsa {
		needed = append(needed, c.before.oidcProviders()...)
	}
	if queue, ok := old.queueNamed(textAt(newChart.Values, "settings", "interruptionQueue")); ok {
		needed = append(needed, queue)
	}
	if c.after.Name != "" && len(c.after.hosts(newChart)) == 0 {
		needed = append(needed, c.before.hosts(oldChart)...)
	}
	for _, r := range needed {
		if old.isDeleted(r) && !c.reported[r] {
			steps := "Keep it in the templates, or first deploy a DeletionPolicy of Retain on it."
			if r.Type == roleType && is.role != "" {
				steps = "Change a Helm value such as podAnnotations in the same deploy, so that the pods restart with the new role."
			}
			c.hazard(InUse, steps, "The %s %s is deleted while Karpenter's controller uses it.", nouns[r.Type], r)
		}
	}
}

func (t *templates) policiesOf(role string) []resource {
	return slices.DeleteFunc(slices.Concat(t.byType[managedPolicyType], t.byType[inlinePolicyType]), func(policy resource) bool {
		return !slices.ContainsFunc(cfn.Texts(t.get(policy, "Roles")), func(name string) bool { return t.nameOf(name) == role })
	})
}

// queueNamed takes a value of either side. A queue that replaces this side's is not found.
func (t *templates) queueNamed(name string) (resource, bool) {
	for _, r := range t.byType[queueType] {
		if name != "" && t.text(r, "QueueName") == name {
			return r, true
		}
	}
	if !strings.HasPrefix(name, tokenStart+markUnique) {
		return resource{}, false
	}
	return t.find(name, queueType)
}

func (c *cluster) oidcProviders() []resource {
	return slices.DeleteFunc(slices.Concat(c.templates.byType[oidcType], c.templates.byType[customOidcType]), func(r resource) bool {
		return !slices.Contains(r.RefersTo("Url"), c.Resource)
	})
}
