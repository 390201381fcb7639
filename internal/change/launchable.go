package change

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/fit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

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
