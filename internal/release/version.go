// Package release knows Karpenter's versions and what each one brings.
package release

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// Version is a Karpenter 1.x release.
type Version struct {
	Minor int
	// Chart is the version of both Helm charts, such as "1.14.1".
	Chart string
}

var versionPattern = regexp.MustCompile(`^v?((\d{1,4})\.(\d{1,4})\.\d{1,4}(?:-[0-9A-Za-z.-]+)?)$`)

// Parse reads an exact version. It drops a leading "v", which upstream's tags have and its charts lack.
func Parse(text string) (Version, error) {
	parts := versionPattern.FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("got %q, want an exact version such as %q", text, Default)
	}
	minor, _ := strconv.Atoi(parts[3])
	if parts[2] != "1" || minor < Lines[0].Minor {
		return Version{}, fmt.Errorf("got %q, want Karpenter 1.%d or a later 1.x, such as %q", text, Lines[0].Minor, Default)
	}
	return Version{Minor: minor, Chart: parts[1]}, nil
}

// IsKnown reports whether the table has a row for v. A newer version is treated like the last row.
func (v Version) IsKnown() bool {
	return v.Minor <= Lines[len(Lines)-1].Minor
}

// Lines returns the rows of the table that apply to v, oldest first.
func (v Version) Lines() []Line {
	for i, line := range Lines {
		if line.Minor > v.Minor {
			return Lines[:i]
		}
	}
	return Lines
}

// Has reports whether v behaves that way.
func (v Version) Has(b Behaviour) bool { return v.Minor >= b.Since() }

// Since is the minor that brings the behaviour.
func (b Behaviour) Since() int {
	return Lines[slices.IndexFunc(Lines, func(l Line) bool { return slices.Contains(l.Behaviours, b) })].Minor
}

// Column is one kind of feature that the table lists by name.
type Column func(Line) []string

// The columns of the table.
var (
	Fields               Column = func(l Line) []string { return l.Fields }
	Labels               Column = func(l Line) []string { return l.Labels }
	HelmKeys             Column = func(l Line) []string { return l.HelmKeys }
	CRDs                 Column = func(l Line) []string { return l.CRDs }
	BottlerocketSettings Column = func(l Line) []string { return l.BottlerocketSettings }
)

// Since is the minor that brings a feature. It is 0 for one that the table does not list, which every version has.
func Since(column Column, name string) int {
	for _, line := range Lines {
		if slices.Contains(column(line), name) {
			return line.Minor
		}
	}
	return 0
}

// ZonalShiftKey is the Helm key that turns zonal shifts on.
const ZonalShiftKey = "settings.enableZonalShift"

// HasZonalShift reports whether v can follow zonal shifts.
func (v Version) HasZonalShift() bool { return v.Minor >= Since(HelmKeys, ZonalShiftKey) }

// Kubernetes is the minor of a Kubernetes 1.x version. Zero means unknown.
type Kubernetes int

var kubernetesPattern = regexp.MustCompile(`^v?1\.(\d{1,3})(?:\.\d+)?$`)

// ParseKubernetes reads a version such as "1.34".
func ParseKubernetes(text string) (Kubernetes, error) {
	parts := kubernetesPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf(`got %q, want a Kubernetes version such as "1.34"`, text)
	}
	minor, _ := strconv.Atoi(parts[1])
	return Kubernetes(minor), nil
}

// HasAL2 reports whether EKS may still publish Amazon Linux 2 images for k.
func (k Kubernetes) HasAL2() bool { return k < 33 }

func (k Kubernetes) String() string { return "1." + strconv.Itoa(int(k)) }

// Target is where objects must work.
type Target struct {
	Karpenter  Version
	Kubernetes Kubernetes
	// Region is "" where it is only known at deploy time.
	Region string
	// Controller is SelfManaged unless it is set. With Auto Mode, the field Karpenter is only a stand-in.
	Controller Controller
}
