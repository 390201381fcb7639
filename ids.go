package cdkkarpenter

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
)

var idWord = regexp.MustCompile(`[A-Za-z0-9]+`)

// logicalID depends only on the cluster and on the resource's job, never on where our constructs sit. A resource whose
// id changes is created again and the old one deleted, which takes nodes with it: jobs and this formula are for good.
func (k *karpenter) logicalID(job string) string {
	var readable strings.Builder
	for _, word := range idWord.FindAllString(job, -1) {
		readable.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	hash := sha256.Sum256([]byte(k.clusterKey() + "\n" + job))
	// An inline policy is named after its id, in at most 128 characters.
	return fmt.Sprintf("Karpenter%.100s%X", readable.String(), hash[:4])
}

// clusterKey is what logical ids know the cluster by.
func (k *karpenter) clusterKey() string {
	if k.cluster.literalName != "" {
		return k.cluster.literalName
	}
	return k.clusterStack.lastingPath + strings.TrimPrefix(k.cluster.path, k.clusterStack.path)
}

// pin gives a construct's resource its lasting logical id, and returns that resource.
func (k *karpenter) pin(c constructs.IConstruct, job string) awscdk.CfnResource {
	resource := resourceOf(c)
	resource.OverrideLogicalId(new(k.logicalID(job)))
	return resource
}
