package reference

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
)

// Imported is a published installation, as another app sees it.
type Imported struct {
	Cluster                  awseks.ICluster
	ControllerRole, NodeRole awsiam.IRole
	Profile                  awsiam.IInstanceProfile
	// SubnetTag selects the installation's subnets.
	SubnetTag map[string]string
}

// Import reads a publication. A stack imports only those values that its resources come to use.
func Import(scope constructs.Construct, name string) Imported {
	value := func(e export) *string { return awscdk.Fn_ImportValue(new(e.nameIn(name))) }
	role := func(e export) awsiam.IRole {
		arn := roles.Account().ARN("iam", *value(e + rolePrefix)+"/"+*value(e + roleName))
		return awsiam.Role_FromRoleArn(scope, new(string(e)), &arn, nil)
	}
	provider := awseks.KubectlProvider_FromKubectlProviderAttributes(scope, new("Kubectl"), &awseks.KubectlProviderAttributes{
		FunctionArn: value(kubectlHandler), KubectlRoleArn: value(kubectlRole),
		// Only charts from assets need the handler's role, and a reference installs no chart.
		HandlerRole: awsiam.Role_FromRoleName(scope, new("Handler"), new("unknown"), &awsiam.FromRoleNameOptions{Mutable: new(false)}),
	})
	return Imported{
		Cluster: awseks.Cluster_FromClusterAttributes(scope, new("Cluster"), &awseks.ClusterAttributes{
			ClusterName: value(clusterName), ClusterSecurityGroupId: value(securityGroups), KubectlProvider: provider,
		}),
		ControllerRole: role(controllerRole),
		NodeRole:       role(nodeRole),
		Profile:        awsiam.InstanceProfile_FromInstanceProfileName(scope, new("Profile"), value(nodeProfile)),
		SubnetTag:      map[string]string{*value(subnetTagKey): *value(subnetTagValue)},
	}
}
