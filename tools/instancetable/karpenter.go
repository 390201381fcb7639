package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
)

// Karpenter's tables are read as text, since this module must not require Karpenter. They are generated, so their
// form is regular, and the conformance tests compare the result with the compiled tables.
const typeName = `"([a-z0-9-]+\.[a-z0-9-]+)"`

var (
	nameAndNumber = regexp.MustCompile(typeName + `:\s+([0-9.]+),`)
	vpcLimits     = regexp.MustCompile(typeName + `: \{\s+Interface:\s+\d+,\s+IPv4PerInterface:\s+(\d+),\s+IsTrunkingCompatible:\s+(\w+),\s+BranchInterface:\s+(\d+),`)
	priceMonth    = regexp.MustCompile(`generated at (\d{4}-\d\d)`)
)

// readKarpenter returns what Karpenter knows of each type that it names, and the month of its prices.
func readKarpenter(module string) (map[string]instance.Compiled, string, error) {
	var failure error
	find := func(file string, pattern *regexp.Regexp) [][]string {
		text, err := os.ReadFile(filepath.Join(module, "pkg/providers", file))
		matches := pattern.FindAllStringSubmatch(string(text), -1)
		if err == nil && len(matches) == 0 {
			err = fmt.Errorf("nothing in %s matches %s; its form may have changed", file, pattern)
		}
		failure = cmp.Or(failure, err)
		return matches
	}
	number := func(text string) float64 {
		n, err := strconv.ParseFloat(text, 64)
		failure = cmp.Or(failure, err)
		return n
	}

	compiled := map[string]instance.Compiled{}
	// The other partitions' prices are of no use here, but they name a few more types.
	for _, file := range []string{"pricing/zz_generated.pricing_aws_us_gov.go", "pricing/zz_generated.pricing_aws_cn.go"} {
		for _, match := range find(file, nameAndNumber) {
			compiled[match[1]] = instance.Compiled{}
		}
	}
	for _, match := range find("pricing/zz_generated.pricing_aws.go", nameAndNumber) {
		compiled[match[1]] = instance.Compiled{Price: number(match[2])}
	}
	for _, match := range find("instancetype/zz_generated.bandwidth.go", nameAndNumber) {
		c := compiled[match[1]]
		c.NetworkMbps = int(number(match[2]))
		compiled[match[1]] = c
	}
	for _, match := range find("instancetype/zz_generated.vpclimits.go", vpcLimits) {
		c := compiled[match[1]]
		c.WindowsIPs = int(number(match[2])) - 1
		if match[3] == "true" {
			c.BranchENIs = int(number(match[4]))
		}
		compiled[match[1]] = c
	}
	months := find("pricing/zz_generated.pricing_aws.go", priceMonth)
	if failure != nil {
		return nil, "", failure
	}
	return compiled, months[0][1], nil
}
