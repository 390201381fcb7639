package migrate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/opt"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// provisionerBase is what a Provisioner has in every version.
type provisionerBase struct {
	Labels                 map[string]string `json:"labels"`
	Taints                 []manifest.Taint  `json:"taints"`
	TTLSecondsAfterEmpty   document.Value    `json:"ttlSecondsAfterEmpty"`
	TTLSecondsUntilExpired document.Value    `json:"ttlSecondsUntilExpired"`
}

type alpha5Spec struct {
	provisionerBase
	Annotations   map[string]string     `json:"annotations"`
	StartupTaints []manifest.Taint      `json:"startupTaints"`
	Requirements  manifest.Requirements `json:"requirements"`
	Weight        *float64              `json:"weight"`
	Provider      *provider             `json:"provider"`
	ProviderRef   *oldClassRef          `json:"providerRef"`
	Limits        struct {
		Resources map[string]string `json:"resources"`
	} `json:"limits"`
	Consolidation struct {
		Enabled *bool `json:"enabled"`
	} `json:"consolidation"`
	KubeletConfiguration struct {
		manifest.Kubelet
		ContainerRuntime string `json:"containerRuntime"`
	} `json:"kubeletConfiguration"`
}

const oldKubeletPath field.Path = "spec.kubeletConfiguration"

func (r *reader) provisionerV1alpha5(d *document.Document) {
	i, meta, old := open[alpha5Spec](d)
	i.move(moves{
		"spec.annotations":      nodeAnnotationsPath,
		"spec.startupTaints":    "spec.template.spec.startupTaints",
		"spec.requirements":     requirementsPath,
		"spec.limits.resources": "spec.limits",
		"spec.providerRef":      classRefPath,
	})
	pool := old.pool(&i, meta, old.Consolidation.Enabled)
	pool.Spec.Weight, pool.Spec.Limits = old.Weight, old.Limits.Resources
	template := &pool.Spec.Template
	template.Metadata.Annotations = old.Annotations
	template.Spec.StartupTaints, template.Spec.Requirements = old.StartupTaints, old.Requirements
	renameAll(&i, template)
	imply(&i, template, webhookRequirements(template.Spec.Requirements))

	switch at, runtime := oldKubeletPath.Child("containerRuntime"), old.KubeletConfiguration.ContainerRuntime; {
	case runtime == "containerd":
		i.Problems.Notef(rule.ContainerRuntime, at, "this field was left out, because nodes always run containerd")
	case runtime != "" && !i.isRefused(at):
		i.refuse(rule.NoEquivalent, at, "got %.100q, but nodes always run containerd; remove this once your workloads do without Docker", runtime)
	}

	kubelet := &old.KubeletConfiguration.Kubelet
	if old.ProviderRef == nil {
		r.addInlineClass(i, pool, cmp.Or(old.Provider, &provider{}), kubelet)
		return
	}
	if old.Provider != nil {
		i.refuse(rule.ProviderBesideRef, "spec.provider", "got both provider and providerRef, want one of them")
	}
	template.Spec.NodeClassRef = old.ProviderRef.v1()
	r.splitClass(&i, pool, kubelet, oldKubeletPath)
	r.add(i, pool)
}

// addInlineClass adds a pool and the class that its inline provider stands for. No other pool shares that class.
func (r *reader) addInlineClass(i Imported, pool *manifest.NodePool, inline *provider, kubelet *manifest.Kubelet) {
	class := i.part("spec.provider", "spec")
	spec := r.classSpec(&class, templateSpec{provider: *inline})
	if !isEmpty(kubelet) {
		spec.Kubelet = kubelet
		class.include(i, oldKubeletPath, kubeletPath)
	}
	r.addPair(i, pool, class, spec)
}

// addPair adds a pool and a class of the same name.
func (r *reader) addPair(i Imported, pool *manifest.NodePool, class Imported, spec manifest.EC2NodeClassSpec) {
	name := pool.Metadata.Name
	i.Problems.Notef(rule.ClassAdded, "", "the pool's AWS settings are in an EC2NodeClass of the same name")
	class.include(i, namePath, namePath)
	i.include(i, namePath, classRefPath.Child("name"))
	pool.Spec.Template.Spec.NodeClassRef = manifest.ClassRef(name)
	r.add(i, pool)
	r.addClass(class, manifest.Metadata{Name: name}, spec)
}

// pool converts what every Provisioner has.
func (old provisionerBase) pool(i *Imported, meta manifest.Metadata, consolidate *bool) *manifest.NodePool {
	i.move(moves{"spec.labels": nodeLabelsPath, "spec.taints": taintsPath})
	i.derive("spec.ttlSecondsUntilExpired", expireAfterPath)
	i.derive("spec.ttlSecondsAfterEmpty", disruptionPath.Child("consolidateAfter"))
	i.derive("spec", disruptionPath)
	i.Problems.Notef(rule.Migrated, "",
		"migrated from a Provisioner to a NodePool of v1: pods that select karpenter.sh/provisioner-name must select %s, "+
			"and nodes that drift from their pool or class are replaced, 10%% at a time", requirement.LabelNodePool)

	i.Implied.AddDisruption(consolidate, old.TTLSecondsAfterEmpty.IsSet())
	i.Implied.AddIf(!old.TTLSecondsUntilExpired.IsSet(), ImpliedExpiry)
	disruption, problems := Disruption(opt.Value(consolidate), duration(old.TTLSecondsAfterEmpty))
	i.Problems = append(i.Problems, problems...)
	expireAfter := cmp.Or(duration(old.TTLSecondsUntilExpired), manifest.Never)
	i.Problems.Notef(rule.Disruption, disruptionPath, "nodes are removed as before: consolidationPolicy: %s, consolidateAfter: %s, expireAfter: %s",
		disruption.ConsolidationPolicy, disruption.ConsolidateAfter, expireAfter)
	noteExpiry(i, expireAfter)
	return &manifest.NodePool{Metadata: meta, Spec: manifest.NodePoolSpec{
		Disruption: disruption,
		Template: manifest.NodeTemplate{
			Metadata: manifest.NodeMetadata{Labels: old.Labels},
			Spec:     manifest.NodeSpec{Taints: old.Taints, ExpireAfter: expireAfter},
		},
	}}
}

// duration reads a number of seconds. It returns "" where there is none.
func duration(ttl document.Value) string {
	if !ttl.IsSet() {
		return ""
	}
	if ttl.IsDeployTime() {
		return ttl.Text() + "s"
	}
	var seconds float64
	ttl.Decode(&seconds)
	const most = math.MaxInt64 / 1_000_000_000 // of a Go duration
	if seconds < 0 || seconds > most || seconds != math.Trunc(seconds) {
		ttl.Errorf(rule.TTLSeconds, "got %v, want a whole number of seconds from 0 to %d", seconds, int64(most))
		return ""
	}
	return manifest.Duration(int64(seconds))
}

// webhookRequirements returns what the old webhook added to rs. It leaves the categories open for a pool that asks
// for accelerators, as one from Azure may: none of c, m and r has any.
func webhookRequirements(rs manifest.Requirements) manifest.Requirements {
	implied := ImpliedRequirements(rs)
	if !slices.ContainsFunc(rs, needsAccelerator) {
		return implied
	}
	return slices.DeleteFunc(implied, func(r manifest.Requirement) bool {
		return r.Key == requirement.LabelInstanceCategory || r.Key == requirement.LabelInstanceGeneration
	})
}

func needsAccelerator(r manifest.Requirement) bool {
	r = AWSRequirement(r)
	about := strings.HasPrefix(r.Key, manifest.AWSGroup+"/instance-gpu-") || strings.HasPrefix(r.Key, manifest.AWSGroup+"/instance-accelerator-")
	return about && r.Operator != manifest.NotIn && r.Operator != manifest.DoesNotExist
}

// imply adds the old default requirements, except on keys for which the pool has a node label.
func imply(i *Imported, template *manifest.NodeTemplate, defaults manifest.Requirements) {
	labelled := map[string]bool{}
	for key := range template.Metadata.Labels {
		labelled[AWSKey(key)] = true
	}
	var added []string
	for _, r := range defaults {
		if labelled[r.Key] {
			continue
		}
		at := requirementsPath.Index(len(template.Spec.Requirements))
		origin := i.Origins["spec"]
		origin.Field += " (the old default for " + r.Key + ")"
		i.Origins[at] = origin
		template.Spec.Requirements = append(template.Spec.Requirements, r)
		added, i.Implied = append(added, spell(r)), append(i.Implied, ImpliedRequirement(r.Key))
	}
	if _, given := i.Origins[requirementsPath]; !given {
		i.derive("spec", requirementsPath)
	}
	if len(added) > 0 {
		i.Problems.Notef(rule.ImpliedRequirements, requirementsPath, "these requirements were added, because they were the defaults before v1: %s", strings.Join(added, "; "))
	}
}

// spell writes a requirement for a message.
func spell(r manifest.Requirement) string {
	return strings.TrimSpace(r.Key + " " + r.Operator + " " + strings.Join(r.Values, ", "))
}
