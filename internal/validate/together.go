package validate

import (
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// maxSuggestions keeps the time linear, as each suggestion reads the name of every class.
const maxSuggestions = 20

// Together applies the rules that span objects. The result is parallel to objects.
// classIsElsewhere says whether a pool's class is managed outside them.
func Together(objects []manifest.Object, t release.Target, builtIn BuiltIn, classIsElsewhere func(*manifest.NodePool) bool) []field.Problems {
	all := catalogue{builtIn: builtIn, isElsewhere: classIsElsewhere, named: map[identity]manifest.Object{}, names: map[manifest.Kind][]string{}}
	checkers, claims := make([]checker, len(objects)), overlayClaims{}
	for i, o := range objects {
		checkers[i] = checkerOf(o, t)
		c, id := &checkers[i], identity{o.Kind(), manifest.FullName(o)}
		if all.named[id] != nil && id.name != "" {
			c.report(rule.DuplicateName, nameAt, "another %s is named %s, and one would overwrite the other; give each its own name", id.kind, quote(id.name))
			continue
		}
		all.named[id], all.names[id.kind] = o, append(all.names[id.kind], id.name)
		if overlay, ok := o.(*manifest.NodeOverlay); ok {
			claims.add(c, overlay)
		}
	}

	problems := make([]field.Problems, len(objects))
	for i, o := range objects {
		c := &checkers[i]
		if pool, ok := o.(*manifest.NodePool); ok && c.namesClass(pool.Spec.Template.Spec.NodeClassRef) {
			c.classOf(pool, &all)
		}
		if c.onAutoMode {
			c.reservedName(o, builtIn)
		}
		problems[i] = c.problems
	}
	return problems
}

type identity struct {
	kind manifest.Kind
	name string
}

// catalogue is where pools look for their classes.
type catalogue struct {
	named       map[identity]manifest.Object
	names       map[manifest.Kind][]string
	builtIn     BuiltIn
	isElsewhere func(*manifest.NodePool) bool
	suggestions int
}

// classOf finds a pool's class, and checks the two together.
func (c *checker) classOf(pool *manifest.NodePool, all *catalogue) {
	ref := c.classRefTo(pool.Spec.Template.Spec.NodeClassRef.Name)
	kind, isElsewhere := manifest.Kind(ref.Kind), all.isElsewhere != nil && all.isElsewhere(pool)
	class := all.named[identity{kind, ref.Name}]
	switch ec2Class, isEC2 := class.(*manifest.EC2NodeClass); {
	case isEC2:
		c.poolWithClass(pool, ec2Class)
		c.windowsTaint(pool, ec2Class.Spec.IsWindows())
	case class != nil:
	case c.onAutoMode && ref.Name == manifest.BuiltInClass:
		c.builtInClass(all.builtIn)
	case isElsewhere:
		c.externalClass(ref.Name)
		c.windowsTaint(pool, !c.onAutoMode && requiresWindows(pool))
	case all.suggestions < maxSuggestions:
		all.suggestions++
		c.missingClass(kind, ref.Name, all.names[kind])
	default:
		c.missingClass(kind, ref.Name, nil)
	}
}

// namesClass reports whether the reference is well formed. Object reports those that are not.
func (c *checker) namesClass(ref manifest.NodeClassRef) bool {
	want := c.classRefTo(ref.Name)
	return (ref.Group == want.Group || unresolved(ref.Group)) && (ref.Kind == want.Kind || unresolved(ref.Kind)) &&
		ref.Name != "" && !token.InString(ref.Name)
}

func (c *checker) missingClass(kind manifest.Kind, name string, others []string) {
	c.report(rule.MissingClass, classRefAt.Child("name"), "no %s is named %s", kind, quote(name))
	c.problems.Advise(rule.DeclareExternalClass.Then(didYouMean(name, others)))
}

func (c *checker) externalClass(name string) {
	switch at := classRefAt.Child("name"); {
	case len(name) > maxLabelValue:
		c.nameTooLong(at, name)
	case !isSubdomain(name):
		c.report(rule.MissingClass, at, "no class can be named %s; want %s", quote(name), wantSubdomain)
	default:
		c.report(rule.ExternalClass, at, "the class %s is managed elsewhere, so deleting this pool does not wait for its nodes; "+
			"remove the pool and let them drain before you remove Karpenter, or they keep running", quote(name))
	}
}

func (c *checker) poolWithClass(pool *manifest.NodePool, class *manifest.EC2NodeClass) {
	// Object has reported what is wrong with the pool alone.
	alone := checker{target: release.Target{Karpenter: release.Newest()}}
	cs, name := alone.poolChoices(&pool.Spec.Template), quote(class.Metadata.Name)
	if family := class.Spec.Family(); slices.Contains(imageFamilies, family) {
		c.imageFits(cs, family, name)
	}
	if len(c.problems) == 0 {
		c.stockImagesFit(cs, class)
	}
	if len(class.Spec.CapacityReservationSelectorTerms) > 0 {
		return
	}
	for _, key := range []string{requirement.LabelCapacityType, requirement.LabelReservationID, requirement.LabelReservationType} {
		if cs[key].IsNeeded() && (key != requirement.LabelCapacityType || slices.Equal(cs[key].Listed(), []string{manifest.Reserved})) {
			c.report(rule.NoReservation, cs[key].at, "only reserved capacity meets this requirement, and the class %s selects no capacity reservation; select one, or allow other capacity", name)
			return
		}
	}
}

func (c *checker) imageFits(cs choices, family, className string) {
	system, build := manifest.OS(family), requirement.WindowsBuild(family)
	mismatch := func(at field.Path, what string) {
		c.report(rule.ImageMismatch, at, "the class %s has the image family %s, which %s; change the requirement or the class", className, family, what)
	}
	all, listedAt := cs.candidates()
	switch left := usable(all); {
	case !cs[requirement.LabelOS].Allows(system):
		mismatch(cs[requirement.LabelOS].at, "runs "+system)
	case system == manifest.Linux && cs[requirement.LabelWindowsBuild].IsNeeded():
		mismatch(cs[requirement.LabelWindowsBuild].at, "has no Windows build")
	case system == manifest.Windows && !cs[requirement.LabelWindowsBuild].Allows(build):
		mismatch(cs[requirement.LabelWindowsBuild].at, "has the build "+build)
	case system == manifest.Windows && cs.againstArch(manifest.AMD64) != "":
		mismatch(cs[cs.againstArch(manifest.AMD64)].at, "runs on amd64 only")
	case system == manifest.Windows && every(left, func(k candidate) bool { return k.Arch() == manifest.ARM64 }):
		mismatch(listedAt, "runs on amd64 only, unlike "+quote(left[0].name))
	case family == manifest.AL2023 && every(left, func(k candidate) bool { return k.Family == "a1" }):
		mismatch(listedAt, "does not run on a1 instances")
	}
}
