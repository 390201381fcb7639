package change

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/fit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// labelsInName are all that is known of a type which the table does not describe.
var labelsInName = []string{
	requirement.LabelInstanceType, requirement.LabelInstanceFamily, requirement.LabelInstanceSize, requirement.LabelInstanceCategory,
	requirement.LabelInstanceGeneration, requirement.LabelCapabilityFlex, requirement.LabelArch,
}

type instanceType struct {
	*instance.Spec
	isDescribed bool
}

// meets reports whether the type's label meets a choice, and whether that is known.
func (t instanceType) meets(key string, choice *requirement.Choice) (meets, isKnown bool) {
	value, has := fit.TypeLabel(t.Spec, key)
	if !t.isDescribed && (!slices.Contains(labelsInName, key) || value == "") {
		return true, false
	}
	if !has {
		value = absent
	}
	return allows(choice, value), true
}

// types returns those that the nodes may have, in any region, since the table's offerings go out of date first.
// A type that the table does not describe counts by its name, which may come from the next requirements.
func (n runningNodes) types(next requirements) (types []instanceType) {
	table := n.table
	if table == nil {
		table = instance.Builtin()
	}
	names := table.Names()
	for _, r := range slices.Concat(n.meet[requirement.LabelInstanceType], next[requirement.LabelInstanceType]) {
		names = append(names, r.Values...)
	}
	for _, r := range slices.Concat(n.meet[requirement.LabelInstanceFamily], next[requirement.LabelInstanceFamily]) {
		for _, family := range r.Values {
			if !slices.ContainsFunc(table.Specs, func(s *instance.Spec) bool { is, _ := fit.TypeLabel(s, r.Key); return is == family }) {
				names = append(names, family+".large")
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if spec := table.Find(name); spec != nil {
			types = append(types, instanceType{spec, true})
		} else if parsed, ok := instance.Parse(name); ok && parsed.Category != "mac" {
			types = append(types, instanceType{&instance.Spec{Name: name, Arch: parsed.Arch()}, false})
		}
	}
	if n.classKey.isAutoModeClass() {
		types = launchedByAutoMode(types)
	}

	isGuess := false
	for key := range n.meet {
		if choice := n.meet.choice(key); fit.IsTypeLabel(key) {
			isGuess = isGuess || !slices.Contains(labelsInName, key)
			types = slices.DeleteFunc(types, func(t instanceType) bool { meets, _ := t.meets(key, choice); return !meets })
		}
	}
	// Where names do not tell, a new type is taken to suit the pool only if a described one of its category does.
	categories := map[string]bool{}
	for _, t := range types {
		if t.isDescribed {
			categories[t.Category()] = true
		}
	}
	isWindows := manifest.IsWindows(n.family())
	return slices.DeleteFunc(types, func(t instanceType) bool {
		return isGuess && len(categories) > 0 && !categories[t.Category()] || isWindows && t.Arch == manifest.ARM64
	})
}

// typeCauses is for the changed requirements on labels that follow from the instance type.
func (n runningNodes) typeCauses(keys []string, next requirements) (causes []Cause) {
	keys = slices.DeleteFunc(keys, func(key string) bool { return labelCauses(key, n.values(key, next[key]), next.choice(key)) == nil })
	if len(keys) == 0 {
		return nil
	}
	types := n.types(next)
	isLost, isInDoubt := map[string]bool{}, map[string]bool{}
	for _, key := range keys {
		choice := next.choice(key)
		var lost, inDoubt []string
		for _, t := range types {
			if meets, isKnown := t.meets(key, choice); !isKnown {
				inDoubt, isInDoubt[t.Name] = append(inDoubt, t.Name), true
			} else if !meets {
				lost, isLost[t.Name] = append(lost, t.Name), true
			}
		}
		switch {
		case len(lost) > 0:
			causes = append(causes, requirementCause(key, Some, "no longer allows "+listed(lost)))
		case len(inDoubt) == len(types):
			causes = append(causes, labelCauses(key, n.values(key, next[key]), choice)...)
		case len(inDoubt) > 0:
			causes = append(causes, requirementCause(key, Some, "may rule out "+listed(inDoubt)+", which the list of instance types does not describe"))
		}
	}
	if len(isLost) > 0 && !slices.ContainsFunc(types, func(t instanceType) bool { return !isLost[t.Name] && !isInDoubt[t.Name] }) {
		for i := range causes {
			causes[i].Nodes = All
		}
	}
	return causes
}

// typeChanges returns nothing where the types of either side are not known.
func (c *comparison) typeChanges(before, after map[string]any) (gained, lost []string) {
	oldClass, newClass := c.before.documents[classOf(before)], c.running(classOf(after))
	oldChart, _ := c.before.Controller()
	newChart, _ := c.after.Controller()
	if fingerprint([]any{before["spec"], oldClass["spec"], c.before.version, oldChart.Values["settings"]}) ==
		fingerprint([]any{after["spec"], newClass["spec"], c.after.version, newChart.Values["settings"]}) {
		return nil, nil
	}
	oldTypes, oldIsKnown := c.launchable(c.before, before, oldClass)
	newTypes, newIsKnown := c.launchable(c.after, after, newClass)
	if !oldIsKnown || !newIsKnown {
		return nil, nil
	}
	for _, name := range keysOf(oldTypes, newTypes) {
		if !oldTypes[name] {
			gained = append(gained, name)
		} else if !newTypes[name] {
			lost = append(lost, name)
		}
	}
	return gained, lost
}

func (c *comparison) launchable(side *cluster, pool, class map[string]any) (names map[string]bool, isKnown bool) {
	var model manifest.NodePool
	var classModel manifest.Object = &manifest.EC2NodeClass{}
	if key := classOf(pool); key.isAutoModeClass() {
		classModel = &manifest.NodeClass{Metadata: manifest.Metadata{Name: key.name}} // The class does not narrow the types.
	} else if class == nil || !keyOf(class).isEC2NodeClass() || decode(class, classModel) != nil {
		return nil, false
	}
	pool = withoutNulls(pool)
	for resource, amount := range mapAt(pool, "spec", "limits") {
		mapAt(pool, "spec", "limits")[resource] = cmp.Or(cfn.Texts(amount)...) // A quantity may be a number.
	}
	if decode(pool, &model) != nil {
		return nil, false
	}
	chart, _ := side.Controller()
	launched, _ := fit.New(fit.Installation{
		Objects: []manifest.Object{&model, classModel}, HelmValues: chart.Values, Table: c.options.Instances,
		Target: release.Target{Karpenter: side.version, Region: c.options.Region},
	}).Pool(model.Metadata.Name)
	names = map[string]bool{}
	for _, t := range launched.InstanceTypes {
		names[t.Name] = true
	}
	return names, !launched.Unknown
}

// decode fails on a deploy-time number, among other things.
func decode(document map[string]any, into manifest.Object) error {
	if err := json.Unmarshal([]byte(jsonText(document)), into); err != nil {
		return fmt.Errorf("reading a %s: %w", into.Kind(), err)
	}
	return nil
}
