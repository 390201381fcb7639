//go:build e2e

// Synth writes the cloud assembly of a sample app. The rehearsal builds it against the released library.
package main

import (
	"log"
	"os"

	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/conformance/rehearsal/sample"
)

func main() {
	if len(os.Args) < 6 || sample.Upgraded[os.Args[1]] == nil {
		log.Fatal("Usage: synth APP FOLDER VPC CLUSTER_GROUP SUBNET...")
	}
	defer jsii.Close()
	sample.Upgraded[os.Args[1]].Synth(sample.Network{VPC: os.Args[3], ClusterGroup: os.Args[4], Subnets: os.Args[5:]}, os.Args[2])
}
