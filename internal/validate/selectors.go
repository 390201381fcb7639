package validate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// idForm is a kind of AWS id. Most of the CRD's patterns match anywhere in the text.
type idForm struct {
	prefix     string
	crdPattern *regexp.Regexp
}

var (
	subnetID        = idForm{"subnet-", regexp.MustCompile(`subnet-[0-9a-z]`)}
	securityGroupID = idForm{"sg-", regexp.MustCompile(`sg-[0-9a-z]`)}
	imageID         = idForm{"ami-", regexp.MustCompile(`ami-[0-9a-z]`)}
	reservationID   = idForm{"cr-", regexp.MustCompile(`^cr-[0-9a-z]+$`)}
	placementID     = idForm{"pg-", regexp.MustCompile(`^pg-[0-9a-z]+$`)}
	snapshotID      = idForm{prefix: "snap-"}

	accountPattern = regexp.MustCompile(`^[0-9]{12}$`)

	// dummySubnets are what a looked-up VPC has in the first synthesis, which is never deployed.
	dummySubnets = []string{"s-12345", "s-67890", "p-12345", "p-67890"}
)

// id checks an optional id.
func (c *checker) id(at field.Path, id string, form idForm) {
	if id == "" {
		return
	}
	want := `one id, such as "` + form.prefix + `0123456789abcdef0"`
	if form.crdPattern == nil || c.expect(form.crdPattern.MatchString(id), rule.IDFormat, at, id, want) {
		c.expect(strings.HasPrefix(id, form.prefix) && id != form.prefix && !strings.ContainsAny(id, ", \t\r\n"), rule.IDPrefix, at, id, want)
	}
}

// MaxTerms is the most terms that a selector of a class can have.
const MaxTerms = 30

func (c *checker) termCount(at field.Path, count int) {
	if count == 0 {
		c.report(rule.Required, at, "got no selector term, want at least one")
	}
	c.atMost(at, count, MaxTerms)
}

func (c *checker) termTags(termAt field.Path, tags map[string]string) {
	at := termAt.Child("tags")
	c.atMost(at, len(tags), 20)
	for _, key := range sortedKeys(tags) {
		if key == "" || tags[key] == "" {
			c.report(rule.SelectorTerm, at.Key(key), `got %s: %s, want a key and a value; "*" matches any value`, quote(key), quote(tags[key]))
		}
	}
}

// mixedTerm reports a field that must stand alone, but does not. The CRD only notices when every term has that
// mistake; otherwise the class works, and the term selects by that field whatever the others say.
func (c *checker) mixedTerm(at field.Path, alone string, inEveryTerm bool) {
	if inEveryTerm {
		c.report(rule.SelectorTerm, at, "got %s beside other fields, want it in a term of its own", alone)
	} else {
		c.report(rule.IgnoredSetting, at, "the fields beside %s do not narrow what it selects; give it a term of its own", alone)
	}
}

func (c *checker) subnets(terms []manifest.SubnetTerm) {
	at := spec.Child("subnetSelectorTerms")
	c.termCount(at, len(terms))
	isMixed := func(t manifest.SubnetTerm) bool { return t.ID != "" && len(t.Tags) > 0 }
	allMixed := every(terms, isMixed)
	for i, term := range terms {
		at := at.Index(i)
		if term.ID == "" && len(term.Tags) == 0 {
			c.report(rule.SelectorTerm, at, "got an empty term, want an id or tags")
		} else if isMixed(term) {
			c.mixedTerm(at, "an id", allMixed)
		}
		if !slices.Contains(dummySubnets, term.ID) {
			c.id(at.Child("id"), term.ID, subnetID)
		}
		c.termTags(at, term.Tags)
	}
}

func (c *checker) securityGroups(terms []manifest.SecurityGroupTerm) {
	at := spec.Child("securityGroupSelectorTerms")
	c.termCount(at, len(terms))
	mixesID := func(t manifest.SecurityGroupTerm) bool { return t.ID != "" && (t.Name != "" || len(t.Tags) > 0) }
	mixesName := func(t manifest.SecurityGroupTerm) bool { return t.Name != "" && (t.ID != "" || len(t.Tags) > 0) }
	allMixed := every(terms, mixesID) || every(terms, mixesName)
	for i, term := range terms {
		at := at.Index(i)
		switch {
		case term.ID == "" && term.Name == "" && len(term.Tags) == 0:
			c.report(rule.SelectorTerm, at, "got an empty term, want an id, a name or tags")
		case mixesID(term):
			c.mixedTerm(at, "an id", allMixed)
		case mixesName(term):
			c.mixedTerm(at, "a name", allMixed)
		}
		c.id(at.Child("id"), term.ID, securityGroupID)
		c.termTags(at, term.Tags)
	}
}

func (c *checker) reservations(terms []manifest.CapacityReservationTerm) {
	at := spec.Child("capacityReservationSelectorTerms")
	c.atMost(at, len(terms), MaxTerms)
	isMixed := func(t manifest.CapacityReservationTerm) bool {
		return t.ID != "" && (len(t.Tags) > 0 || t.OwnerID != "" || t.InstanceMatchCriteria != "")
	}
	allMixed := every(terms, isMixed)
	for i, term := range terms {
		at := at.Index(i)
		if term.ID == "" && len(term.Tags) == 0 && term.InstanceMatchCriteria == "" {
			c.report(rule.SelectorTerm, at, "got a term that selects nothing, want an id, tags or match criteria")
		} else if isMixed(term) {
			c.mixedTerm(at, "an id", allMixed)
		}
		c.id(at.Child("id"), term.ID, reservationID)
		if term.OwnerID != "" {
			c.expect(accountPattern.MatchString(term.OwnerID), rule.IDFormat, at.Child("ownerID"), term.OwnerID, "an account number of 12 digits")
		}
		c.enum(at.Child("instanceMatchCriteria"), term.InstanceMatchCriteria, "open", "targeted")
		c.termTags(at, term.Tags)
	}
}

func (c *checker) placementGroup(selector *manifest.PlacementGroupSelector) {
	if selector == nil {
		return
	}
	at := spec.Child("placementGroupSelector")
	if (selector.ID == "") == (selector.Name == "") {
		c.report(rule.SelectorTerm, at, "got id %s and name %s, want exactly one of them", quote(selector.ID), quote(selector.Name))
	}
	c.id(at.Child("id"), selector.ID, placementID)
}
