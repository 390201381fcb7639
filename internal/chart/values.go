// Package chart builds the values of Karpenter's two Helm charts, and checks those that users add.
package chart

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hosting"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// The paths of the chart's values start with the name that their writer knows them by.
const (
	// helmValues is the library's prop.
	helmValues field.Path = "HelmValues"
	// TemplateValues is the property of the chart's resource in a template.
	TemplateValues field.Path = "Values"
)

// Settings is what the rest of the stack decides for the controller. Its strings may be tokens.
type Settings struct {
	Version release.Version
	// QueueName is empty without interruption handling, and ImageRepository without a mirror.
	ClusterName, QueueName, ServiceAccount, Region, ImageRepository string
	// IRSARoleArn is empty with Pod Identity.
	IRSARoleArn string
	// PodIdentityRoleArn is empty with IRSA.
	PodIdentityRoleArn   string
	Isolated, ZonalShift bool
	// HasNodegroup is true where the library makes the controller's nodes.
	HasNodegroup bool
	// Gates are the feature gates that objects need, in any order and possibly repeated.
	Gates []string
	// NumberText turns a deploy-time number into deploy-time text.
	NumberText func(float64) string
}

// Values returns the controller chart's values. The user's values override our defaults, and the settings override both.
// The user's values are plain (see values.Plain), and nil in them and in the result is Helm's null.
func Values(s Settings, user map[string]any) (map[string]any, field.Problems) {
	var problems field.Problems
	if s.ZonalShift && !s.Version.HasZonalShift() {
		problems.Errorf(rule.HelmVersion, "ZonalShift", "%s", needsLine(release.Since(release.HelmKeys, release.ZonalShiftKey), s.Version))
	}
	if !isRepository(s.ImageRepository) {
		problems.Invalid(rule.HelmValue, "ImageRepository", strconv.Quote(token.Hide(s.ImageRepository)), wantRepository)
	}

	merged := values.Merge(defaults(user), user)
	for _, o := range s.owned() {
		problems = appendNew(problems, o.check(user))
		if o.keys != nil && !o.isOff() {
			set(merged, o.value, o.keys...)
		}
	}
	env, envProblems := s.environment(values.Get(merged, "controller", "env"))
	set(merged, env, "controller", "env")
	if controller := user["controller"]; isDeferred(controller) {
		problems.Invalid(rule.HelmOwned, helmValues.Key("controller"), describe(controller), "a map, so that "+regionVariable+" can be added")
	}
	s.addIdentity(merged)
	s.tolerateNodegroup(merged)
	s.keepZeros(merged)
	// The chart has no default here for a null to remove, and Kubernetes would read "cpu: null" as zero.
	dropNulls(values.Get(merged, "controller", "resources"))

	problems = appendNew(problems, envProblems)
	problems = appendNew(problems, CheckText(helmValues, user))
	problems = appendNew(problems, checkKeys(helmValues, s.Version, user))
	return merged, appendNew(problems, s.checkCombinations(helmValues, merged))
}

// tolerateNodegroup puts the chart's own toleration back into a list of the user's, which replaces the chart's.
func (s Settings) tolerateNodegroup(merged map[string]any) {
	own := map[string]any{"key": hosting.CriticalAddonsTaint, "operator": "Exists"}
	given, isGiven := merged["tolerations"]
	list, isList := given.([]any)
	hasOwn := slices.ContainsFunc(list, func(entry any) bool { return reflect.DeepEqual(entry, own) })
	if s.HasNodegroup && isGiven && (isList || given == nil) && !hasOwn {
		addEntry(merged, own, "tolerations")
	}
}

// appendNew adds the problems whose paths have none yet, so that one mistake gets one message.
func appendNew(problems, more field.Problems) field.Problems {
	seen := map[field.Path]bool{}
	for _, p := range problems {
		seen[p.Path] = true
	}
	return append(problems, slices.DeleteFunc(more, func(p field.Problem) bool { return seen[p.Path] })...)
}

func defaults(user map[string]any) map[string]any {
	// CoreDNS may run on nodes that the controller has yet to launch.
	d := map[string]any{"dnsPolicy": "Default"}
	set(d, true, "serviceAccount", "create")

	// Ours could be a limit below the user's request, or a request above their limit, which Kubernetes refuses.
	for name, amount := range map[string]string{"cpu": "1", "memory": "1Gi"} {
		if values.Get(user, "controller", "resources", "requests", name) == nil && values.Get(user, "controller", "resources", "limits", name) == nil {
			set(d, amount, "controller", "resources", "requests", name)
			set(d, amount, "controller", "resources", "limits", name)
		}
	}

	// The chart pins a digest, which would win over the user's tag.
	if !isUnset(values.Get(user, "controller", "image", "tag")) {
		set(d, "", "controller", "image", "digest")
	}
	return d
}

func dropNulls(v any) {
	entries, _ := v.(map[string]any)
	for key, value := range entries {
		if value == nil {
			delete(entries, key)
		}
		dropNulls(value)
	}
}

func set(m map[string]any, value any, keys ...string) {
	for _, key := range keys[:len(keys)-1] {
		if !is[map[string]any](m[key]) {
			m[key] = map[string]any{}
		}
		m = m[key].(map[string]any)
	}
	m[keys[len(keys)-1]] = value
}

// GateReservedCapacity is the one gate of those that Gates returns which the chart turns on by default.
const GateReservedCapacity = "reservedCapacity"

// Gates returns the feature gates without which the controller would silently ignore the object, or part of it.
func Gates(o manifest.Object) []string {
	switch o := o.(type) {
	case *manifest.NodeOverlay:
		return []string{"nodeOverlay"}
	case *manifest.CapacityBuffer:
		return []string{"capacityBuffer"}
	case *manifest.NodePool:
		if o.Spec.Replicas != nil {
			return []string{"staticCapacity"}
		}
	case *manifest.EC2NodeClass:
		if len(o.Spec.CapacityReservationSelectorTerms) > 0 {
			return []string{GateReservedCapacity}
		}
	}
	return nil
}

// Replicas returns how many controller pods the values ask for, unless that is only known at deploy time.
func Replicas(values map[string]any) (n int, known bool) {
	replicas, given := values["replicas"]
	switch {
	case !given:
		return 2, true // the chart's default
	case isUnset(replicas):
		return 1, true // a Deployment's default
	}
	digits, _ := scalarText(replicas)
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0, false
	}
	return n, true
}
