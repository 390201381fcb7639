package validate

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// The accelerators that an image may have drivers for.
const (
	nvidia = "NVIDIA"
	neuron = "Neuron"
)

// stockImage is what the name or SSM parameter of one of AWS's images says about it. A part that it does not say is zero.
type stockImage struct {
	family, arch string
	kubernetes   release.Kubernetes
	// variant is "standard", "nvidia", "neuron" or, on AL2, "gpu".
	variant string
}

// stockPatterns match the start of names and SSM parameters. The group is the variant, which for most families is
// left out of the standard image's name.
var stockPatterns = []struct {
	family  string
	pattern *regexp.Regexp
}{
	{manifest.AL2023, regexp.MustCompile(`^amazon-eks-node-al2023-(?:[^-]+-(standard|nvidia|neuron))?`)},
	{manifest.AL2023, regexp.MustCompile(`^/aws/service/eks/optimized-ami/[^/]+/amazon-linux-2023/[^/]+/(standard|nvidia|neuron)/`)},
	{manifest.AL2, regexp.MustCompile(`^amazon-eks-(?:arm64-|(gpu)-)?node-1\.`)},
	{manifest.AL2, regexp.MustCompile(`^/aws/service/eks/optimized-ami/[^/]+/amazon-linux-2(?:-arm64|-(gpu))?/`)},
	{manifest.Bottlerocket, regexp.MustCompile(`^bottlerocket-aws-k8s-(?:[^-]+-(nvidia))?`)},
	{manifest.Bottlerocket, regexp.MustCompile(`^/aws/service/bottlerocket/aws-k8s-(?:[^-/]+-(nvidia))?`)},
	{manifest.Windows2019, regexp.MustCompile(`(?:^|/)Windows_Server-2019-.*EKS_Optimized()`)},
	{manifest.Windows2022, regexp.MustCompile(`(?:^|/)Windows_Server-2022-.*EKS_Optimized()`)},
	{manifest.Windows2025, regexp.MustCompile(`(?:^|/)Windows_Server-2025-.*EKS_Optimized()`)},
}

var (
	imageKubernetes = regexp.MustCompile(`[-/]1\.([0-9]{2})(?:[-/]|$)`)
	// plainBottlerocket has no variant, and no wildcard that could match one, between the version and the architecture.
	plainBottlerocket = regexp.MustCompile(`k8s-[0-9.]+(-fips)?[-/](x86_64|aarch64|arm64)`)
)

// imageSelector returns the name or SSM parameter by which a term selects, and that field's name.
func imageSelector(term manifest.AMITerm) (text, fieldName string) {
	switch {
	case term.Alias != "" || term.ID != "":
		return "", ""
	case term.SSMParameter != "":
		return term.SSMParameter, "ssmParameter"
	}
	return term.Name, "name"
}

// readStockImage returns the zero stockImage for a term that does not visibly select one of AWS's images.
func readStockImage(term manifest.AMITerm) stockImage {
	text, _ := imageSelector(term)
	if _, path, isARN := strings.Cut(text, ":parameter"); isARN {
		text = path
	}
	if text == "" {
		return stockImage{}
	}
	for _, stock := range stockPatterns {
		parts := stock.pattern.FindStringSubmatch(text)
		if parts == nil {
			continue
		}
		image := stockImage{family: stock.family, variant: parts[1]}
		if image.variant == "" && (stock.family == manifest.AL2 || plainBottlerocket.MatchString(text)) {
			image.variant = "standard"
		}
		if strings.Contains(text, "arm64") || strings.Contains(text, "aarch64") {
			image.arch = manifest.ARM64
		} else if strings.Contains(text, "x86_64") || stock.family == manifest.AL2 {
			image.arch = manifest.AMD64
		}
		if version := imageKubernetes.FindStringSubmatch(text); version != nil {
			minor, _ := strconv.Atoi(version[1])
			image.kubernetes = release.Kubernetes(minor)
		}
		return image
	}
	return stockImage{}
}

// lacksDriver reports whether the image is known to have no driver for the accelerator.
func (i stockImage) lacksDriver(accelerator string) bool {
	switch {
	case i.variant == "" || i.variant == "gpu" || i.variant == strings.ToLower(accelerator):
		return false
	case i.family == manifest.Bottlerocket && i.variant == "standard":
		return accelerator != neuron
	}
	return true
}

// stockFamily is the family of the class's images if all are AWS's own, and otherwise "".
// An image of another owner may be named like AWS's, and yet be laid out differently.
func stockFamily(class *manifest.EC2NodeClassSpec) string {
	terms := class.AMISelectorTerms
	if family := class.AliasFamily(); family != "" || len(terms) == 0 {
		return family
	}
	family := readStockImage(terms[0]).family
	if !every(terms, func(t manifest.AMITerm) bool {
		return (t.Owner == "" || t.Owner == "amazon") && readStockImage(t).family == family
	}) {
		return ""
	}
	return family
}
