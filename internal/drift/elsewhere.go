package drift

import (
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/edit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/hazard"
)

// checkClassesWithoutPools reports the edits that no pool's verdict shows. Where there is no pool at all, the pools are
// surely elsewhere, so the edit is a hazard. Beside other pools, the class may be unused.
func (c *comparison) checkClassesWithoutPools() {
	isUsed := map[edit.Key]bool{}
	for key, document := range c.Before.Documents {
		if key.IsPool() {
			isUsed[edit.ClassOf(document)], isUsed[c.WrittenAs(edit.ClassOf(document))] = true, true
		}
	}
	for _, key := range c.Keys {
		if isUsed[key] || c.Before.Documents[key] == nil || !key.IsEC2NodeClass() && !key.IsAutoModeClass() {
			continue
		}
		causes := c.compareClass(key)
		if len(causes) == 0 {
			continue
		}
		worst := slices.MaxFunc(causes, func(a, b Cause) int { return slices.Index(bySeverity, a.Nodes) - slices.Index(bySeverity, b.Nodes) })
		if len(isUsed) == 0 {
			c.Add(hazard.ClassWithoutPools, key, worst.Path, worst.Detail)
		} else {
			c.AddNote(hazard.ClassWithoutPools, key, worst.Path, worst.Detail)
		}
	}
}
