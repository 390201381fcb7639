package main

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter"
)

// The platform's app and the team's each have a copy of this file. In a company it is a Go module that both require.

const karpenterVersion = "1.14.1"

var environments = []string{"dev", "staging", "prod"}

func standards() *cdkkarpenter.Standards {
	return &cdkkarpenter.Standards{
		PoolDefaults: &cdkkarpenter.NodePoolProps{
			ExpireAfter:  awscdk.Duration_Days(jsii.Number(14)),
			Requirements: &[]*cdkkarpenter.Requirement{cdkkarpenter.NodeLabel_INSTANCE_CATEGORY.In("c", "m", "r")},
		},
		ClassDefaults: &cdkkarpenter.EC2NodeClassProps{
			AmiVersion: jsii.String("v20260512"),
			Tags:       &map[string]*string{"managed-by": jsii.String("karpenter")},
		},
		InheritTags: jsii.Bool(true),
		Rules: &[]cdkkarpenter.Rule{
			cdkkarpenter.Rule_PinnedImages(),
			cdkkarpenter.Rule_RequiredLimits(jsii.String("cpu")),
			cdkkarpenter.Rule_RequiredTags(jsii.String("team")),
			noPublicAddresses,
		},
	}
}

func noPublicAddresses(object *cdkkarpenter.RenderedObject) {
	if object.Get("spec", "associatePublicIPAddress") == true {
		object.Errorf("private-nodes", "spec.associatePublicIPAddress", "nodes may not have public addresses")
	}
}
