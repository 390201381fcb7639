package validate

import (
	"slices"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
)

// candidate is an instance type or family that a requirement lists. Its Type is zero if the name does not parse.
type candidate struct {
	name string
	instance.Type
	// ruledOutBy is the key of a requirement that it does not meet, or "".
	ruledOutBy string
	wrongArch  bool
}

// candidates returns the instance types that are listed, or else the families, and where.
func (cs choices) candidates() ([]candidate, field.Path) {
	ch := cs[manifest.LabelInstanceType]
	if ch.only() == nil {
		ch = cs[manifest.LabelInstanceFamily]
	}
	if ch.only() == nil {
		return nil, ""
	}
	all := make([]candidate, len(ch.listed))
	for i, name := range ch.listed {
		t, _ := instance.Parse(name)
		all[i] = candidate{name: name, Type: t, ruledOutBy: cs.againstName(t)}
		if all[i].ruledOutBy == "" && t.Arch() != "" {
			all[i].ruledOutBy = cs.againstArch(t.Arch())
			all[i].wrongArch = all[i].ruledOutBy != ""
		}
	}
	return all, ch.at
}

// againstName returns the key of a requirement that a part of the type's name does not meet, or "".
func (cs choices) againstName(t instance.Type) string {
	switch {
	case t.Family == "":
		return ""
	case !cs[manifest.LabelInstanceFamily].allows(t.Family):
		return manifest.LabelInstanceFamily
	case !cs[manifest.LabelInstanceCategory].allows(t.Category):
		return manifest.LabelInstanceCategory
	case !cs[manifest.LabelInstanceGeneration].allows(strconv.Itoa(t.Generation)):
		return manifest.LabelInstanceGeneration
	case t.Size != "" && !cs[manifest.LabelInstanceSize].allows(t.Size):
		return manifest.LabelInstanceSize
	}
	return ""
}

// againstArch returns the key of a requirement that rules the architecture out, or "".
func (cs choices) againstArch(arch string) string {
	makers := cs[manifest.LabelCPUManufacturer].only()
	switch {
	case !cs[manifest.LabelArch].allows(arch):
		return manifest.LabelArch
	case arch == manifest.ARM64 && !cs[manifest.LabelOS].allows(manifest.Linux):
		return manifest.LabelOS
	case makers != nil && !slices.ContainsFunc(makers, func(maker string) bool { return processorMakers[maker] == arch }):
		return manifest.LabelCPUManufacturer
	}
	return ""
}

// usable returns the candidates that meet every requirement.
func usable(all []candidate) []candidate {
	return slices.DeleteFunc(slices.Clone(all), func(k candidate) bool { return k.ruledOutBy != "" })
}

// every reports whether there are elements, and all of them pass the test.
func every[T any](all []T, test func(T) bool) bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(element T) bool { return !test(element) })
}

// instancesExist checks the requirements on different keys against each other.
func (c *checker) instancesExist(cs choices) bool {
	if noAMD, noARM := cs.againstArch(manifest.AMD64), cs.againstArch(manifest.ARM64); noAMD != "" && noARM != "" {
		c.report(archMismatch, cs[noARM].at, "no architecture is left: the requirement on %s rules out amd64, and the one on %s rules out arm64", quote(noAMD), quote(noARM))
		return false
	}
	all, at := cs.candidates()
	left := usable(all)
	i := slices.IndexFunc(all, func(k candidate) bool { return k.wrongArch })
	switch {
	case i >= 0 && len(left) == 0:
		c.report(archMismatch, at, "%s is %s, which the requirement on %s rules out, and nothing else listed fits; allow %[2]s, or list other instances",
			quote(all[i].name), all[i].Arch(), quote(all[i].ruledOutBy))
		return false
	case len(all) > 0 && len(left) == 0:
		c.report(noChoice, at, "%s does not meet the requirement on %s, and nothing else listed fits; all requirements must hold at once",
			quote(all[0].name), quote(all[0].ruledOutBy))
		return false
	case i >= 0:
		c.report(unusedType, at, "%s is never chosen: it is %s, which the requirement on %s rules out", quote(all[i].name), all[i].Arch(), quote(all[i].ruledOutBy))
	}
	c.gpusExist(cs, left)
	return true
}

// gpusExist only warns, since a category may gain a family with GPUs.
func (c *checker) gpusExist(cs choices, left []candidate) {
	if !every(cs[manifest.LabelInstanceCategory].only(), instance.LacksGPUs) &&
		!every(left, func(k candidate) bool { return instance.LacksGPUs(k.Category) }) {
		return
	}
	for _, key := range []string{manifest.LabelGPUCount, manifest.LabelGPUManufacturer, manifest.LabelGPUName, labelGPUMemory} {
		if cs[key].isNeeded() {
			c.report(noGPU, cs[key].at, `only instances with a GPU have %s, and the other requirements allow none; allow category "g" or "p"`, quote(key))
			return
		}
	}
}
