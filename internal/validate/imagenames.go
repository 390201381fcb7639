package validate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// maxKubeletSkew is how many minor versions a kubelet may be behind the control plane.
const maxKubeletSkew = 3

var (
	// releaseInName matches a whole date or version, which a wildcard elsewhere in the name does not change.
	releaseInName = regexp.MustCompile(`20[0-9]{2}[-.]?[01][0-9][-.]?[0-3][0-9]|[0-9]+\.[0-9]+\.[0-9]+($|[^0-9*?])`)
	// floatingParameter leaves out a parameter that ends in a version, as in :12.
	floatingParameter = regexp.MustCompile(`[-/](latest|recommended|current)(/[^:]*)?$`)
	// notForEKS matches AWS's images that have no kubelet.
	notForEKS = regexp.MustCompile(`^(al2023|amzn2)-ami-|^bottlerocket-aws-ecs-|^Windows_Server-\d+-English-(Full|Core)-(Base|ECS_Optimized)|` +
		`/aws/service/(ami-amazon-linux-latest|ecs/optimized-ami|bottlerocket/aws-ecs-)`)
	// Below a release, AWS has several parameters, of which only image_id holds the id alone.
	stockParameter, idParameter = regexp.MustCompile(`/aws/service/(eks/optimized-ami|bottlerocket)/`), regexp.MustCompile(`/image_id(:.+)?$`)
	wholeImageID                = regexp.MustCompile(`^ami-[0-9a-f]{8}([0-9a-f]{9})?$`)
)

// imageNames checks the family, version and variant that the names and SSM parameters of a class's images show.
func (c *checker) imageNames(at field.Path, class *manifest.EC2NodeClassSpec) {
	variants := map[string]string{}
	for i, term := range class.AMISelectorTerms {
		text, fieldName := imageSelector(term)
		if text == "" || unresolved(text) {
			continue
		}
		at, image, cluster := at.Index(i).Child(fieldName), readStockImage(term), c.target.Kubernetes
		switch earlier := variants[image.arch]; {
		case wholeImageID.MatchString(text):
			c.report(rule.ImageName, at, "%s is an image's id, so it selects nothing here; give it as the term's id", quote(text))
		case stockParameter.MatchString(term.SSMParameter) && !idParameter.MatchString(text):
			c.report(rule.ImageName, at, "Karpenter takes the value of %s for an image's id, so it selects nothing; want the parameter that ends in /image_id", quote(text))
		// User data may install a kubelet, but not on Bottlerocket.
		case notForEKS.MatchString(text) && (class.UserData == nil || class.AMIFamily == manifest.Bottlerocket):
			c.report(rule.ImageName, at, "%s selects an image without a kubelet, so the node never joins; select one that AWS builds for EKS, or use an alias", quote(text))
		case image.family != "" && image.family != class.AMIFamily && slices.Contains(manifest.AliasFamilies, class.AMIFamily):
			c.report(rule.ImageName, at, "%s selects an image of %s, but the image family is %s, so Karpenter writes user data that the image cannot use; "+
				"set the family to %[2]s, or select another image", quote(text), image.family, class.AMIFamily)
		case image.kubernetes != 0 && cluster != 0 && (image.kubernetes > cluster || image.kubernetes < cluster-maxKubeletSkew):
			c.report(rule.ImageName, at, "%s selects an image for Kubernetes %s, but the cluster runs %s, which supports nodes from %s to %[3]s",
				quote(text), image.kubernetes, cluster, cluster-maxKubeletSkew)
		case image.arch != "" && image.variant != "" && earlier != "" && earlier != image.variant:
			c.report(rule.ImageName, at, "the terms select both the %s and the %s image for %s, and Karpenter boots only the newest one, whatever the instance; "+
				"use an alias, or a class for each image", earlier, image.variant, image.arch)
		}
		if image.variant != "" {
			variants[image.arch] = image.variant
		}
		isPattern := term.SSMParameter == "" && strings.ContainsAny(text, "*?") && !releaseInName.MatchString(text)
		if isPattern || floatingParameter.MatchString(term.SSMParameter) {
			c.report(rule.UnpinnedImage, at, "%s follows the newest image, so each new image replaces every node; for production, name a release that you have tested", quote(text))
		}
	}
}

// stockImagesFit checks a pool against the images that its class names. Karpenter matches them by architecture alone.
func (c *checker) stockImagesFit(cs choices, class *manifest.EC2NodeClass) {
	var images []stockImage
	for _, term := range class.Spec.AMISelectorTerms {
		images = append(images, readStockImage(term))
	}
	name := quote(class.Metadata.Name)
	all, listedAt := cs.candidates()
	for _, arch := range []string{manifest.AMD64, manifest.ARM64} {
		if !every(images, func(i stockImage) bool { return i.arch == arch }) {
			continue
		}
		at := cs[cs.againstArch(arch)].at
		if at == "" && every(usable(all), func(k candidate) bool { return k.Arch() == otherArch[arch] }) {
			at = listedAt
		}
		if at != "" {
			c.report(rule.ImageName, at, "the class %s selects only %s images, and this allows only %s instances, so no node can launch; select an image for %[3]s",
				name, arch, otherArch[arch])
			return
		}
	}
	accelerator, at := cs.accelerator()
	if accelerator != "" && every(images, func(i stockImage) bool { return i.lacksDriver(accelerator) }) {
		c.report(rule.ImageName, at, "this allows only instances with %s devices, but the images of the class %s have no driver for them, so pods cannot use them; "+
			"select the %[1]s image, or use an alias, which picks it", accelerator, name)
	} else if accelerator == nvidia {
		c.nvidiaVolume(at, class)
	}
}

// accelerator returns the accelerator that every instance of the pool has, if any, and the requirement that says so.
func (cs choices) accelerator() (string, field.Path) {
	for _, clue := range []struct {
		key         string
		accelerator func(value string) string
	}{
		{requirement.LabelGPUManufacturer, func(maker string) string { return map[string]string{"nvidia": nvidia}[maker] }},
		{requirement.LabelAcceleratorManufacturer, func(maker string) string { return map[string]string{"aws": neuron}[maker] }},
		{requirement.LabelInstanceType, acceleratorOf},
		{requirement.LabelInstanceFamily, acceleratorOf},
		{requirement.LabelInstanceCategory, acceleratorOf},
	} {
		listed := cs[clue.key].Listed()
		if every(listed, func(v string) bool {
			return clue.accelerator(v) != "" && clue.accelerator(v) == clue.accelerator(listed[0])
		}) {
			return clue.accelerator(listed[0]), cs[clue.key].at
		}
	}
	// Nearly all GPUs are NVIDIA's, so a pool that asks for any GPU gets those.
	if cs[requirement.LabelGPUManufacturer].Allows("nvidia") && !cs[requirement.LabelGPUName].IsNeeded() && cs[requirement.LabelGPUCount].IsNeeded() {
		return nvidia, cs[requirement.LabelGPUCount].at
	}
	if names := cs[requirement.LabelGPUName]; every(names.Listed(), nvidiaModel.MatchString) {
		return nvidia, names.at
	}
	return "", ""
}

var (
	nvidiaInstance = regexp.MustCompile(`^(g|gr|p)($|[0-9])`)
	neuronInstance = regexp.MustCompile(`^(inf|trn)($|[0-9])`)
	nvidiaModel    = regexp.MustCompile(`^([a-z]{1,2}[0-9]+[a-z]?$|rtx)`)
)

// acceleratorOf reads the name of an instance type, family or category.
func acceleratorOf(name string) string {
	switch {
	case nvidiaInstance.MatchString(name) && !strings.HasPrefix(name, "g4ad"):
		return nvidia
	case neuronInstance.MatchString(name):
		return neuron
	}
	return ""
}
