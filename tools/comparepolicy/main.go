// Comparepolicy compares the controller's policy and the interruption events with those of upstream's CloudFormation
// template for a Karpenter version, or with those of every line in a folder. It prints each difference, and exits with 1
// if there is one.
//
//	go run ./tools/comparepolicy path/to/upstream
//	go run ./tools/comparepolicy -version 1.14.1 path/to/cloudformation.yaml
package main

import (
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/policy"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

const (
	exitDifferent = 1
	exitFailed    = 2
)

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("comparepolicy", flag.ContinueOnError)
	flags.SetOutput(stderr)
	version := flags.String("version", release.Default, "the Karpenter version that the template belongs to")
	if flags.Parse(args) != nil || flags.NArg() != 1 {
		fmt.Fprintln(stderr, "usage: comparepolicy [-version 1.x.y] path/to/cloudformation.yaml, or comparepolicy path/to/upstream")
		return exitFailed
	}
	results, err := comparePath(*version, flags.Arg(0))
	if err != nil {
		fmt.Fprintln(stderr, "comparepolicy:", err)
		return exitFailed
	}
	status := 0
	for _, r := range results {
		for _, difference := range r.differences {
			fmt.Fprintf(stdout, "%s: %s\n", r.version, difference)
			status = exitDifferent
		}
		if len(r.differences) == 0 {
			fmt.Fprintf(stdout, "The policy and events for %s match %s.\n", r.version, r.template)
		}
	}
	return status
}

// result is the comparison of one version with its template.
type result struct {
	version, template string
	differences       []string
}

func comparePath(version, path string) ([]result, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return compareFolder(path)
	}
	r, err := compareFile(version, path)
	return []result{r}, err
}

func compareFile(versionText, path string) (result, error) {
	version, err := release.Parse(versionText)
	if err != nil {
		return result{}, fmt.Errorf("-version: %w", err)
	}
	theirs, err := readFile(path)
	if err != nil {
		return result{}, err
	}
	ours, err := library(version)
	if err != nil {
		return result{}, err
	}
	return result{versionText, path, compare(ours, theirs)}, nil
}

func readFile(path string) (setup, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return setup{}, err
	}
	theirs, err := readTemplate(data)
	if err != nil {
		return setup{}, fmt.Errorf("%s: %w", path, err)
	}
	return theirs, nil
}

// library returns all that the construct can set up for a version, read back from the text that it deploys.
func library(v release.Version) (setup, error) {
	var ours setup
	for _, document := range policy.Controller(policy.Options{Version: v, Queue: true, ZonalShift: v.HasZonalShift()}) {
		statements, err := cfn.Statements(document.JSON())
		if err != nil {
			return setup{}, err
		}
		ours.statements = append(ours.statements, statements...)
	}
	for _, line := range v.Lines() {
		ours.events = append(ours.events, line.Events...)
	}
	return ours, nil
}
