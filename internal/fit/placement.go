package fit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// readPlacement reads a pod's selector, node affinity and tolerations.
func (w *Workload) readPlacement(pod document.Value) {
	var selector map[string]string
	at(pod, "nodeSelector").Decode(&selector)
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		w.selector = append(w.selector, manifest.OneOf(key, selector[key]))
	}

	var affinity struct {
		Required struct {
			Terms []nodeSelectorTerm `json:"nodeSelectorTerms"`
		} `json:"requiredDuringSchedulingIgnoredDuringExecution"`
		Preferred []preference `json:"preferredDuringSchedulingIgnoredDuringExecution"`
	}
	at(pod, "affinity.nodeAffinity").Decode(&affinity)
	for _, term := range affinity.Required.Terms {
		w.required = append(w.required, term.requirements())
		w.matchesFields = w.matchesFields || !term.MatchFields.IsEmpty()
	}
	slices.SortStableFunc(affinity.Preferred, func(a, b preference) int { return cmp.Compare(b.Weight, a.Weight) })
	for _, preferred := range affinity.Preferred {
		w.preferred = append(w.preferred, preferred.Term.requirements())
	}

	for _, entry := range elements(at(pod, "tolerations")) {
		var t toleration
		entry.Decode(&t)
		if !slices.Contains([]string{"", "Equal", manifest.Exists, manifest.Gt, manifest.Lt}, t.Operator) {
			entry.Errorf(rule.Workload, `got the operator %.80q, want "Equal" or "Exists"`, t.Operator)
		}
		w.tolerations = append(w.tolerations, t)
	}
}

type preference struct {
	Weight float64          `json:"weight"`
	Term   nodeSelectorTerm `json:"preference"`
}

type nodeSelectorTerm struct {
	MatchExpressions []document.Value `json:"matchExpressions"`
	MatchFields      document.Value   `json:"matchFields"`
}

func (t nodeSelectorTerm) requirements() manifest.Requirements {
	var all manifest.Requirements
	for _, expression := range t.MatchExpressions {
		var r struct {
			Key      string   `json:"key"`
			Operator string   `json:"operator"`
			Values   []string `json:"values"`
		}
		expression.Decode(&r)
		if want := wrongWith(r.Key, r.Operator, r.Values); want != "" {
			expression.Errorf(rule.Workload, "got the key %.80q, the operator %.80q and %d values, want %s", r.Key, r.Operator, len(r.Values), want)
			continue
		}
		all = append(all, manifest.Requirement{Key: r.Key, Operator: r.Operator, Values: r.Values})
	}
	return all
}

// wrongWith says what Kubernetes wants of an expression that it refuses, or returns "".
func wrongWith(key, operator string, values []string) string {
	switch {
	case key == "":
		return "a key"
	case operator == manifest.In || operator == manifest.NotIn:
		if len(values) == 0 {
			return "at least one value"
		}
	case operator == manifest.Exists || operator == manifest.DoesNotExist:
		if len(values) > 0 {
			return "no value"
		}
	case operator == manifest.Gt || operator == manifest.Lt:
		if len(values) != 1 || !isInteger(values[0]) {
			return "one whole number"
		}
	default:
		return "the operator In, NotIn, Exists, DoesNotExist, Gt or Lt"
	}
	return ""
}

func isInteger(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

const preferNoSchedule = "PreferNoSchedule"

type toleration struct {
	Key      string         `json:"key" empty:"ok"`
	Operator string         `json:"operator" empty:"ok"`
	Value    string         `json:"value" empty:"ok"`
	Effect   string         `json:"effect" empty:"ok"`
	Seconds  document.Value `json:"tolerationSeconds"`
}

// tolerates reports whether t may tolerate the taint, and whether that is certain before deployment.
func (t toleration) tolerates(taint manifest.Taint) (may, certain bool) {
	certain = true
	holds := func(of string, test bool) bool {
		certain = certain && !unresolved(of)
		return test || unresolved(of)
	}
	limit, limitErr := strconv.Atoi(t.Value)
	value, valueErr := strconv.Atoi(taint.Value)
	compares := limitErr == nil && valueErr == nil

	may = (t.Effect == "" || holds(taint.Effect, t.Effect == taint.Effect)) && (t.Key == "" || holds(taint.Key, t.Key == taint.Key))
	switch t.Operator {
	case manifest.Exists:
	case manifest.Gt:
		may = may && holds(taint.Value, compares && value > limit)
	case manifest.Lt:
		may = may && holds(taint.Value, compares && value < limit)
	default:
		may = may && holds(taint.Value, t.Value == taint.Value)
	}
	return may, may && certain
}
