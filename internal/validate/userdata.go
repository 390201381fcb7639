package validate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
	"github.com/cdkkarpenter/cdkkarpenter/internal/userdata"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

const (
	userDataAt field.Path = "spec.userData"

	// Karpenter adds the cluster's certificate, which alone takes about 1.5 KiB, and the node's settings.
	addedUserData = 2 << 10
)

// al2Files finds, outside comments, the files through which scripts set up a node of AL2.
var al2Files = regexp.MustCompile(`(?m)^[^#\n]*(/etc/eks/bootstrap\.sh|/etc/kubernetes/kubelet/kubelet-config\.json)`)

var base64Part = regexp.MustCompile(`(?im)^Content-Transfer-Encoding:\s*base64`)

// userData checks the class's user data, and returns the kubelet settings that it could read there.
func (c *checker) userData(class *manifest.EC2NodeClassSpec) (kubelet map[string]any) {
	if class.UserData == nil || strings.TrimSpace(*class.UserData) == "" && len(*class.UserData) <= manifest.MaxUserData {
		c.noUserData(class)
		if class.UserData != nil && *class.UserData != "" && class.Family() == manifest.AL2023 {
			c.blankNodeConfig()
		}
		return nil
	}
	text, family := *class.UserData, class.Family()
	if family == manifest.AL2023 && strings.Contains(text, "/etc/") {
		c.al2UserData(text, class)
	}
	if family == manifest.AL2023 && userdata.IsArchive(text) && base64Part.MatchString(text) {
		c.report(rule.UserDataFormat, userDataAt, "a part of the archive is in base64. On AL2023 Karpenter drops the header that says so, "+
			"and the part never runs; give it as plain text")
	}
	c.secondJoin(text, family)
	suitsFamily := c.userDataFormat(text, family)
	if unresolved(text) {
		return nil
	}
	size := len(text)
	var err error
	switch {
	case userdata.IsArchive(text) && (family == manifest.AL2 || family == manifest.AL2023):
		var parts []userdata.Part
		if parts, err = userdata.ReadArchive(text); err != nil {
			err = fmt.Errorf("the user data starts like MIME, but is not a complete multipart archive: %s", causeOnly(err))
		} else if size <= manifest.MaxUserData {
			kubelet = c.parts(parts, class)
		}
	case family == manifest.AL2023 && suitsFamily && size <= manifest.MaxUserData:
		kubelet = c.bareNodeConfig(text, class)
	// Karpenter drops the comments of Bottlerocket's settings, so a longer text may still fit. A far longer one is not parsed.
	case family == manifest.Bottlerocket && size <= 4*manifest.MaxUserData:
		var document map[string]any
		if document, size, err = c.bottlerocket(text); err == nil {
			kubelet = c.bottlerocketSettings(document, class)
		}
	}
	switch {
	case err != nil:
		c.report(rule.UserData, userDataAt, "%v", err)
	case size > manifest.MaxUserData:
		c.report(rule.UserDataSize, userDataAt, "got %d bytes, want at most EC2's %d, less what Karpenter adds; download the large parts at boot, or put them in the image", size, manifest.MaxUserData)
	case size > manifest.MaxUserData-addedUserData && family != manifest.Custom:
		c.report(rule.UserDataHeadroom, userDataAt, "got %d bytes; with what Karpenter adds, that may exceed EC2's limit of %d", size, manifest.MaxUserData)
	}
	return kubelet
}

// quotation matches what a parser's error has of the text that it was given.
var quotation = regexp.MustCompile(`\s*("(\\.|[^"\\])*"|'[^']{2,}'|\b(initial |header )line: .*)`)

// causeOnly takes the user data out of a parser's error, since it may be a secret.
func causeOnly(err error) string {
	return strings.TrimRight(quotation.ReplaceAllString(err.Error(), ""), ": ")
}

// al2UserData reports AL2's files in other user data. It is an error only where a line runs bootstrap.sh on AWS's AL2023.
func (c *checker) al2UserData(text string, class *manifest.EC2NodeClassSpec) {
	if found := al2Files.FindStringSubmatch(text); found != nil {
		isSure := joinCommand.MatchString(found[0]) && stockFamily(class) == manifest.AL2023
		c.reportAs(isSure, rule.AL2UserData, userDataAt, "%s belongs to AL2; AL2023 joins the cluster through nodeadm, so leave that out, "+
			"and put kubelet settings in the class's kubelet field or in a NodeConfig", found[1])
	}
}

// parts checks the NodeConfigs of an archive, and returns their kubelet settings.
func (c *checker) parts(parts []userdata.Part, class *manifest.EC2NodeClassSpec) (kubelet map[string]any) {
	for _, p := range parts {
		switch isNodeConfig := p.MediaType() == nodeConfigType; {
		case !isNodeConfig && !nodeConfigStart.MatchString(p.Text):
		case class.Family() == manifest.AL2:
			c.report(rule.UserDataFormat, userDataAt, "the archive has a NodeConfig, which only AL2023 reads; on AL2 it has no effect")
		case isNodeConfig:
			kubelet = values.Merge(kubelet, c.nodeConfig(p.Text, class))
		default:
			c.report(rule.UserDataFormat, userDataAt, "a NodeConfig is in a part of type %s, where nodeadm does not look for it; want the type %q", quote(p.MediaType()), nodeConfigType)
		}
	}
	return kubelet
}
