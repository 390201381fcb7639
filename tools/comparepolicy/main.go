// Comparepolicy compares the controller's policy and the interruption events with those of upstream's CloudFormation
// template for a Karpenter version. It prints each difference, and exits with 1 if there is one.
//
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
		fmt.Fprintln(stderr, "usage: comparepolicy [-version 1.x.y] path/to/cloudformation.yaml")
		return exitFailed
	}
	differences, err := compareFile(*version, flags.Arg(0))
	if err != nil {
		fmt.Fprintln(stderr, "comparepolicy:", err)
		return exitFailed
	}
	for _, difference := range differences {
		fmt.Fprintln(stdout, difference)
	}
	if len(differences) > 0 {
		return exitDifferent
	}
	fmt.Fprintf(stdout, "The policy and events for %s match %s.\n", *version, flags.Arg(0))
	return 0
}

func compareFile(versionText, path string) ([]string, error) {
	version, err := release.Parse(versionText)
	if err != nil {
		return nil, fmt.Errorf("-version: %w", err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	theirs, err := readTemplate(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	ours, err := library(version)
	if err != nil {
		return nil, err
	}
	return compare(ours, theirs), nil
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
