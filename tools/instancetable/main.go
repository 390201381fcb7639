// Command instancetable prints internal/instance/table.csv, from moto's copy of what EC2 describes and from the
// tables that Karpenter compiles in.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
)

func main() {
	conda := flag.String("conda", "", "a conda environment that has moto")
	karpenter := flag.String("karpenter", "", "the folder of the module github.com/aws/karpenter-provider-aws")
	flag.Parse()
	if *conda == "" || *karpenter == "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*conda, *karpenter); err != nil {
		fmt.Fprintln(os.Stderr, "instancetable:", err)
		os.Exit(1)
	}
}

func run(conda, karpenter string) error {
	moto, err := readMoto(conda)
	if err != nil {
		return err
	}
	compiled, priceDate, err := readKarpenter(karpenter)
	if err != nil {
		return err
	}
	return instance.Sources{
		Credits: []string{
			"Written by `make instance-table`. Do not edit.",
			"Descriptions and regions are EC2's, as moto " + moto.version + " records them (https://github.com/getmoto/moto, Apache-2.0).",
			"Prices, network bandwidth, branch ENIs and Windows addresses are from " + filepath.Base(karpenter),
			"(https://github.com/aws/karpenter-provider-aws, Apache-2.0, Copyright Amazon.com, Inc. or its affiliates).",
			"A price is the on-demand list price in us-east-1, in US dollars an hour.",
		},
		Date: moto.month, PriceDate: priceDate, Specs: moto.specs, Offered: moto.offered, Compiled: compiled,
	}.WriteCSV(os.Stdout)
}
