package drift

import (
	"cmp"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/edit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// reason is one of Karpenter's reasons for drift, as in a NodeClaim's Drifted condition.
type reason string

const (
	poolDrift         reason = "NodePoolDrifted"
	requirementsDrift reason = "RequirementsDrifted"
	classDrift        reason = "NodeClassDrift"
	imageDrift        reason = "AMIDrift"
	groupDrift        reason = "SecurityGroupDrift"
	subnetDrift       reason = "SubnetDrift"
	reservationDrift  reason = "CapacityReservationDrift"
)

var reasonWords = map[reason]string{
	poolDrift:        "the pool's template is not the one at launch",
	classDrift:       "the class is not as it was at launch",
	imageDrift:       "the class selects another image",
	groupDrift:       "the class selects other security groups",
	subnetDrift:      "the class no longer selects the subnet",
	reservationDrift: "the class no longer selects the reservation",
}

// selectors are the fields of a class that decide each reason.
var selectors = map[reason]string{
	imageDrift: edit.ImageTerms, groupDrift: edit.SecurityGroupTerms, subnetDrift: edit.SubnetTerms, reservationDrift: edit.ReservationTerms,
}

// certainty is whether a node drifts. Its values are ordered, so that max combines two findings.
type certainty int

const (
	no certainty = iota
	maybe
	yes
)

// finding is whether one node drifts after the deploy, and why.
type finding struct {
	is     certainty
	reason reason
	why    string
}

func found(is certainty, r reason) finding {
	if is == maybe {
		return finding{maybe, r, "only the deploy can tell whether " + reasonWords[r]}
	}
	return finding{is, r, reasonWords[r]}
}

// restored is for a node that has drifted in a way which the edit touches.
func restored(r reason) finding {
	return finding{maybe, r, "it has drifted already, and the edit may or may not restore what it was launched with"}
}

// marked returns the reason in the node's Drifted condition, or "" if it has none.
func marked(n *node) reason {
	condition := n.Status.Conditions.Get("Drifted")
	if condition.Status != "True" {
		return ""
	}
	return reason(cmp.Or(condition.Reason, "Drifted"))
}

// reaches takes the status of the live class.
func (c Cause) reaches(n *node, status *kube.Status) certainty {
	var has []string
	switch c.reason {
	case reservationDrift:
		if n.Labels[requirement.LabelCapacityType] != manifest.Reserved {
			return no
		}
		has = []string{n.Labels[requirement.LabelReservationID]}
	case imageDrift:
		has = []string{n.Status.ImageID}
	case subnetDrift: // A dump has the node's zone, but not its subnet.
		for _, subnet := range status.Subnets {
			if subnet.Zone == n.Labels[requirement.LabelZone] {
				has = append(has, subnet.ID)
			}
		}
	}
	kept := slices.DeleteFunc(slices.Clone(has), func(id string) bool { return slices.Contains(c.lost, any(id)) })
	switch {
	case c.Nodes == All:
		return yes
	case len(c.lost) == 0 || len(has) == 0 || has[0] == "" || slices.ContainsFunc(c.lost, edit.IsDeferred):
		return maybe
	case len(kept) == 0:
		return yes
	case len(kept) == len(has) && c.Nodes == Some:
		return no
	}
	return maybe
}
