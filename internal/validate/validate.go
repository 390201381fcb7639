// Package validate finds the mistakes in Karpenter objects.
package validate

import (
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// Object applies every rule about one object.
func Object(o manifest.Object, _ release.Target) field.Problems {
	var ps field.Problems
	if name := o.Meta().Name; name == "" || token.InString(name) {
		ps.Invalid("object-name", "metadata.name", strconv.Quote(name), "a name that is known at synthesis")
	}
	return ps
}

// Together applies the rules that span objects. The result is parallel to objects.
func Together(objects []manifest.Object, _ func(*manifest.NodePool) bool) []field.Problems {
	all := make([]field.Problems, len(objects))
	seen := map[[2]string]bool{}
	for i, o := range objects {
		id := [2]string{string(o.Kind()), o.Meta().Name}
		if seen[id] {
			all[i].Errorf("duplicate-name", "metadata.name", "another %s is named %q", id[0], id[1])
		}
		seen[id] = true
	}
	return all
}

// Versions checks that Karpenter supports the cluster's Kubernetes.
func Versions(t release.Target) field.Problems {
	var ps field.Problems
	if lines := t.Karpenter.Lines(); t.Karpenter.IsKnown() && t.Kubernetes > lines[len(lines)-1].NewestKubernetes {
		ps.Errorf("kubernetes-version", "Version", "Karpenter %s does not support Kubernetes %s", t.Karpenter.Chart, t.Kubernetes)
	}
	return ps
}
