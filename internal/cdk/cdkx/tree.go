package cdkx

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
)

// nodes needs no lock and never shrinks, like jsii's own table of objects.
var nodes = map[constructs.IConstruct]constructs.Node{}

// Node is c.Node() for one round trip in all, since a construct's node never changes.
func Node(c constructs.IConstruct) constructs.Node {
	if nodes[c] == nil {
		nodes[c] = c.Node()
	}
	return nodes[c]
}

var paths = map[constructs.IConstruct]string{}

// Path is c.Node().Path(), which never changes either.
func Path(c constructs.IConstruct) string {
	if _, known := paths[c]; !known {
		paths[c] = *Node(c).Path()
	}
	return paths[c]
}

// Below returns a construct and all below it, in preorder.
func Below(c constructs.IConstruct) []constructs.IConstruct {
	return *Node(c).FindAll(constructs.ConstructOrder_PREORDER)
}

// ResourceOf follows default children down to a CloudFormation resource. It returns nil for an imported construct.
func ResourceOf(c constructs.IConstruct) awscdk.CfnResource {
	for c != nil {
		if resource, ok := c.(awscdk.CfnResource); ok {
			return resource
		}
		c = Node(c).DefaultChild()
	}
	return nil
}

// OnlyResourceOf is ResourceOf for a construct that has one resource, in fewer round trips where that lies deep.
func OnlyResourceOf(c constructs.IConstruct) awscdk.CfnResource {
	for _, below := range Below(c) {
		if resource, ok := below.(awscdk.CfnResource); ok {
			return resource
		}
	}
	return nil
}
