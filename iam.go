package cdkkarpenter

import "github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

func (in *installation) ControllerRole() awsiam.IRole             { return in.controller.Role() }
func (in *installation) NodeRole() awsiam.IRole                   { return in.nodes.Role }
func (in *installation) InstanceProfile() awsiam.IInstanceProfile { return in.nodes.Profile }
