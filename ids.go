package cdkkarpenter

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

var idWord = regexp.MustCompile(`[A-Za-z0-9]+`)

// logicalID depends only on the cluster and on the resource's job, never on where our constructs sit. A resource whose
// id changes is created again and the old one deleted, which takes nodes with it: jobs and this formula are for good.
func (k *karpenter) logicalID(job string) string {
	var readable strings.Builder
	for _, word := range idWord.FindAllString(job, -1) {
		readable.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	hash := sha256.Sum256([]byte(k.clusterKey + "\n" + job))
	// An inline policy is named after its id, in at most 128 characters.
	return fmt.Sprintf("Karpenter%.100s%X", readable.String(), hash[:4])
}

// lastingPath names a construct by its deployed stack, so that it outlasts a new id for the stack or a stage around it.
func (k *karpenter) lastingPath(c constructs.IConstruct) string {
	top := k.stacks[k.stackOf(c).top]
	return token.Hide(*top.StackName()) + strings.TrimPrefix(*c.Node().Path(), top.path)
}

// pin gives a construct's resource its lasting logical id.
func (k *karpenter) pin(c constructs.IConstruct, job string) {
	resourceOf(c).OverrideLogicalId(new(k.logicalID(job)))
}
