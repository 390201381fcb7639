package validate

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

const (
	userDataAt field.Path = "spec.userData"

	maxUserData = 16 << 10
	// Karpenter adds the cluster's certificate, which alone takes about 1.5 KiB, and the node's settings.
	addedUserData = 2 << 10
)

// al2Files finds, outside comments, the files through which scripts set up a node of AL2.
var al2Files = regexp.MustCompile(`(?m)^[^#\n]*(/etc/eks/bootstrap\.sh|/etc/kubernetes/kubelet/kubelet-config\.json)`)

func (c *checker) userData(text, family string) {
	if family == manifest.AL2023 {
		if found := al2Files.FindStringSubmatch(text); found != nil {
			c.report(rule.AL2UserData, userDataAt, "%s belongs to AL2; AL2023 joins the cluster through nodeadm, so leave that out, "+
				"and put kubelet settings in the class's kubelet field or in a NodeConfig", found[1])
		}
	}
	if unresolved(text) {
		return
	}
	size := len(text)
	var err error
	switch family {
	case manifest.AL2, manifest.AL2023:
		if isMIME(text) {
			err = checkMIME(text)
		} else if family == manifest.AL2023 && size <= maxUserData {
			c.nodeConfig(text)
		}
	case manifest.Bottlerocket:
		// Karpenter writes the settings anew, so comments do not count, unless they are too many to be worth reading.
		if size <= 4*maxUserData {
			size, err = c.bottlerocket(text)
		}
	}
	switch {
	case err != nil:
		c.report(rule.UserData, userDataAt, "%v", err)
	case size > maxUserData:
		c.report(rule.UserDataSize, userDataAt, "got %d bytes, want at most EC2's %d, less what Karpenter adds; fetch the bulk at boot, or put it in the image", size, maxUserData)
	case size > maxUserData-addedUserData && family != manifest.Custom:
		c.report(rule.UserDataHeadroom, userDataAt, "got %d bytes; with what Karpenter adds, that may pass EC2's limit of %d", size, maxUserData)
	}
}

// nodeConfig follows Karpenter, which runs user data as a script only if it is no YAML map.
func (c *checker) nodeConfig(text string) {
	var document yaml.Node // a map would refuse repeated keys, which Karpenter takes
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return
	}
	if !slices.ContainsFunc(document.Content[0].Content, func(n *yaml.Node) bool { return n.Value == "NodeConfig" }) {
		c.report(rule.NotNodeConfig, userDataAt, "it reads as a YAML map, so Karpenter passes it to nodeadm as a NodeConfig, and it never runs; "+
			"make it a part of a MIME archive, of type text/x-shellscript or text/cloud-config, or give a NodeConfig its kind")
	}
}

// isMIME reports whether Karpenter takes the text for a MIME archive. It wraps anything else in one.
func isMIME(text string) bool {
	start := strings.TrimSpace(text)
	return strings.HasPrefix(start, "MIME-Version:") || strings.HasPrefix(start, "Content-Type:")
}

func checkMIME(text string) error {
	if err := readArchive(text); err != nil {
		return fmt.Errorf("it starts like MIME, but is no whole multipart archive: %w", err)
	}
	return nil
}

func readArchive(text string) error {
	message, err := mail.ReadMessage(strings.NewReader(text))
	if err != nil {
		return err
	}
	mediaType, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil || !strings.HasPrefix(mediaType, "multipart/") {
		return errors.New(`its first lines need a header such as Content-Type: multipart/mixed; boundary="//"`)
	}
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, part); err != nil {
			return fmt.Errorf("%w; it must end with the line --%s--", err, parameters["boundary"])
		}
	}
}
