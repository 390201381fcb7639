package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

var (
	pricePattern      = regexp.MustCompile(`^\d+(\.\d+)?$`)
	adjustmentPattern = regexp.MustCompile(`^([+-]\d*\.?\d+|\+\d*\.?\d+%|-\d{1,2}(\.\d+)?%|-100%)$`)
)

func (c *checker) overlay(overlay *manifest.NodeOverlaySpec) {
	constraints := c.requirements(spec.Child("requirements"), overlay.Requirements, manifest.KindNodeOverlay)
	if len(overlay.Requirements) <= maxRequirements {
		c.choose(constraints)
	}
	if overlay.Price != "" {
		c.expect(pricePattern.MatchString(overlay.Price), rule.Overlay, spec.Child("price"), overlay.Price, `an hourly price such as "0.25"`)
	}
	switch at := spec.Child("priceAdjustment"); {
	case overlay.PriceAdjustment == "":
	case overlay.Price != "":
		c.report(rule.Exclusive, at, "got a price and an adjustment, want only one")
	default:
		c.expect(adjustmentPattern.MatchString(overlay.PriceAdjustment), rule.Overlay, at, overlay.PriceAdjustment,
			`a signed amount or percentage such as "+0.1" or "-20%", down to "-100%"`)
	}
	for _, name := range sortedKeys(overlay.Capacity) {
		at := spec.Child("capacity").Key(name)
		c.expect(!slices.Contains(nodeResources, name) && !slices.Contains(deviceResources, name), rule.OverlayCapacity, at, name,
			`a resource that Karpenter does not work out itself, such as "hugepages-2Mi"`)
		c.quantity(at, overlay.Capacity[name], wantQuantity)
	}
	c.whole(spec.Child("weight"), overlay.Weight, 1, 10000)
}

// overlayClaims records which overlay first changed something, so that a conflict costs a look-up and not a
// comparison with every other overlay. It sees the overlaps that need no knowledge of instance types: equal
// requirements, lists on one key that share a value, and no requirements at all.
type overlayClaims map[overlayClaim]string

type overlayClaim struct {
	weight float64
	// what is the path of the resource, or of the price.
	what  field.Path
	scope string
}

const (
	allInstances  = ""
	someInstances = "some"
)

func (claims overlayClaims) add(c *checker, overlay *manifest.NodeOverlay) {
	var weight float64
	if overlay.Spec.Weight != nil {
		weight = *overlay.Spec.Weight
	}
	if token.IsNumber(weight) {
		return
	}
	scopes := overlayScopes(overlay.Spec.Requirements)
	rivals := append([]string{allInstances}, scopes...)
	if len(overlay.Spec.Requirements) == 0 {
		rivals = []string{someInstances}
	}
	claim := func(what, at field.Path) {
		for _, scope := range rivals {
			if rival, ok := claims[overlayClaim{weight, what, scope}]; ok {
				c.report(rule.OverlayConflict, at, "overlay %s changes this too, for the same instances and at the same weight, so Karpenter ignores one of the two overlays; give them different weights", quote(rival))
				return
			}
		}
		for _, scope := range append([]string{someInstances}, scopes...) {
			claims[overlayClaim{weight, what, scope}] = overlay.Metadata.Name
		}
	}
	if price := spec.Child("price"); overlay.Spec.Price != "" {
		claim(price, price)
	} else if overlay.Spec.PriceAdjustment != "" {
		claim(price, spec.Child("priceAdjustment"))
	}
	for _, name := range sortedKeys(overlay.Spec.Capacity) {
		at := spec.Child("capacity").Key(name)
		claim(at, at)
	}
}

// overlayScopes returns a key for each set of instances that the requirements select. Equal sets get equal keys.
func overlayScopes(requirements manifest.Requirements) []string {
	spell := func(r manifest.Requirement, values ...string) string {
		return fmt.Sprintf("%q %s %q", r.Key, r.Operator, slices.Sorted(slices.Values(values)))
	}
	var parts []string
	if len(requirements) == 1 && requirements[0].Operator == manifest.In {
		for _, value := range requirements[0].Values {
			parts = append(parts, spell(requirements[0], value))
		}
		return parts
	}
	for _, r := range requirements {
		parts = append(parts, spell(r, r.Values...))
	}
	slices.Sort(parts)
	return []string{strings.Join(parts, ",")}
}
