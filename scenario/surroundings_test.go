package scenario_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func stackIn(scope constructs.Construct, id, account, region string) awscdk.Stack {
	return awscdk.NewStack(scope, &id, &awscdk.StackProps{Env: &awscdk.Environment{Account: &account, Region: &region}})
}

func platformStack() awscdk.Stack {
	return stackIn(awscdk.NewApp(&awscdk.AppProps{BuiltinCloudFormationValidation: new(false)}), "Platform", "111122223333", "us-east-1")
}

func installWithEntries(stack awscdk.Stack, cluster cdkkarpenter.Cluster, change func(*cdkkarpenter.KarpenterProps)) cdkkarpenter.Karpenter {
	props := &cdkkarpenter.KarpenterProps{Cluster: cluster, AuthenticationMode: awseks.AuthenticationMode_API, InstallPodIdentityAgent: new(false)}
	if change != nil {
		change(props)
	}
	return cdkkarpenter.NewKarpenter(stack, new("Karpenter"), props)
}

func roleFor(scope constructs.Construct, id, service string, managed ...string) awsiam.Role {
	role := awsiam.NewRole(scope, &id, &awsiam.RoleProps{AssumedBy: awsiam.NewServicePrincipal(&service, nil)})
	for _, name := range managed {
		role.AddManagedPolicy(awsiam.ManagedPolicy_FromAwsManagedPolicyName(&name))
	}
	return role
}

func TestImportsFromAnotherEnvironmentAreRefused(t *testing.T) {
	stack := platformStack()
	cluster := importedCluster(stack)
	got := thrown(t, func() {
		installWithEntries(stack, cluster, func(p *cdkkarpenter.KarpenterProps) {
			p.InterruptionQueue = awssqs.Queue_FromQueueArn(stack, new("Queue"), new("arn:aws:sqs:eu-west-1:111122223333:events"))
			p.NodeRole = awsiam.Role_FromRoleArn(stack, new("Nodes"), new("arn:aws:iam::444455556666:role/nodes"), nil)
			p.ControllerRole = awsiam.Role_FromRoleArn(stack, new("Controller"), new("arn:aws:iam::111122223333:role/controller"), nil)
		})
	})
	assert.Contains(t, got, "InterruptionQueue: it is in eu-west-1 and this stack is in us-east-1")
	assert.Contains(t, got, "NodeRole: it is in account 444455556666 and this stack is in 111122223333")
	assert.NotContains(t, got, "ControllerRole")

	stack = platformStack()
	k := installWithEntries(stack, importedCluster(stack), nil)
	assert.Contains(t, thrown(t, func() {
		classWithRole(stack, k, "gpu", awsiam.Role_FromRoleArn(stack, new("Gpu"), new("arn:aws:iam::777788889999:role/gpu"), nil))
	}), "Role: it is in account 777788889999")
}

func TestOnlyTheLiteralPartsOfAnArnAreCompared(t *testing.T) {
	// Each ? is a parameter.
	for arn, want := range map[string]string{
		"arn:aws:sqs:us-?-1:111122223333:events": "", "arn:aws:sqs:us-east-1:1111?:events": "",
		"arn:?:sqs:eu-west-1:?:events": "it is in eu-west-1", "arn:aws:sqs:us-?-1:444455556666:?": "it is in account 444455556666",
	} {
		for form, wrap := range map[string]func(string) *string{
			"text": jsii.String, "one token": func(text string) *string { return awscdk.Lazy_String(&lazyText{text}, nil) },
		} {
			t.Run(arn+" as "+form, func(t *testing.T) {
				stack := platformStack()
				given := wrap(strings.ReplaceAll(arn, "?", newDeferring(stack).text(0, "")))
				queue := awssqs.Queue_FromQueueAttributes(stack, new("Queue"), &awssqs.QueueAttributes{QueueArn: given, QueueName: new("events")})
				add := func() {
					installWithEntries(stack, importedCluster(stack), func(p *cdkkarpenter.KarpenterProps) { p.InterruptionQueue = queue })
				}
				if want != "" {
					assert.Contains(t, thrown(t, add), want)
					return
				}
				add()
				assertWarns(t, stack, "")
			})
		}
	}
}

func TestResourcesOfAStackInAnotherEnvironmentAreRefused(t *testing.T) {
	stack := platformStack()
	elsewhere := stackIn(awscdk.Stage_Of(stack), "Elsewhere", "444455556666", "eu-west-1")
	assert.Regexp(t, `InterruptionQueue: it is defined in a stack with another account or region`, thrown(t, func() {
		installWithEntries(stack, importedCluster(stack), func(p *cdkkarpenter.KarpenterProps) {
			p.InterruptionQueue = awssqs.NewQueue(elsewhere, new("Queue"), nil)
		})
	}))

	stack = platformStack()
	k, role := installWithEntries(stack, importedCluster(stack), nil), roleFor(stackIn(awscdk.Stage_Of(stack), "Elsewhere", "444455556666", "us-east-1"), "Nodes", "ec2.amazonaws.com")
	assert.Regexp(t, `Role: it is defined in a stack with another account or region`, thrown(t, func() {
		k.AddEC2NodeClass(new("nodes"), &cdkkarpenter.EC2NodeClassProps{Role: role})
	}))
}

func TestAClusterOfAnotherRegionIsNamed(t *testing.T) {
	imports := platformStack()
	stack := stackIn(awscdk.Stage_Of(imports), "Karpenter", "111122223333", "eu-west-1")
	got := thrown(t, func() { installWithEntries(stack, importedCluster(imports), nil) })
	assert.Contains(t, got, "stack Platform is in aws://111122223333/us-east-1 and stack Karpenter is in aws://111122223333/eu-west-1")
	assert.Contains(t, got, "Cluster: its kubectl provider is in us-east-1 and this stack is in eu-west-1")
}

func TestATeamsStackNeedsThePlatformsEnv(t *testing.T) {
	for name, cluster := range map[string]func(awscdk.Stack) cdkkarpenter.Cluster{
		"owned":    func(stack awscdk.Stack) cdkkarpenter.Cluster { return ownedCluster(stack) },
		"imported": func(stack awscdk.Stack) cdkkarpenter.Cluster { return importedCluster(stack) },
	} {
		stack := platformStack()
		k, team := installWithEntries(stack, cluster(stack), nil), awscdk.NewStack(awscdk.Stage_Of(stack), new("Team"), nil)
		assert.Regexp(t, `stack Team is in aws://unknown-account/unknown-region and stack Platform .* the same Env`, thrown(t, func() {
			cdkkarpenter.NewEC2NodeClass(team, new("nodes"), &cdkkarpenter.EC2NodeClassProps{Karpenter: k})
		}), name)
	}
}

func allowing(action string) *[]awsiam.PolicyStatement {
	return &[]awsiam.PolicyStatement{awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{Actions: jsii.Strings(action), Resources: jsii.Strings("*")})}
}

// assertWarns checks that the library gives exactly one warning, which has the text, or none for "".
func assertWarns(t *testing.T, stack awscdk.Stack, text string) {
	t.Helper()
	if text == "" {
		assert.Empty(t, warnings(stack))
	} else if assert.Len(t, annotations(stack, "warning"), 1) {
		assert.Contains(t, warnings(stack), text)
	}
}

func TestTheControllersOwnRoleMustTrustItsIdentity(t *testing.T) {
	pods := func() awsiam.ServicePrincipal { return awsiam.NewServicePrincipal(new("pods.eks.amazonaws.com"), nil) }
	for name, tc := range map[string]struct {
		principal awsiam.IPrincipal
		identity  cdkkarpenter.Identity
		want      string
	}{
		"right":           {pods().WithSessionTags(), cdkkarpenter.Identity_POD_IDENTITY, ""},
		"no session tags": {pods(), cdkkarpenter.Identity_POD_IDENTITY, "ControllerRole: with Pod Identity"},
		"IRSA":            {pods().WithSessionTags(), cdkkarpenter.Identity_IRSA, "ControllerRole: with IRSA"},
	} {
		t.Run(name, func(t *testing.T) {
			stack := newStack()
			installWithEntries(stack, importedCluster(stack), func(p *cdkkarpenter.KarpenterProps) {
				p.Identity, p.ControllerRole = tc.identity, awsiam.NewRole(stack, new("Role"), &awsiam.RoleProps{AssumedBy: tc.principal})
			})
			if tc.want == "" {
				assertWarns(t, stack, "")
			} else {
				assertErrors(t, stack, tc.want)
			}
		})
	}
}

func TestNodesInPublicSubnetsNeedAPublicAddress(t *testing.T) {
	for name, tc := range map[string]struct {
		byDefault, given *bool
		want             string
	}{
		"turned off":        {nil, new(false), "AssociatePublicIpAddress: Stack/Own/publicSubnet1 is a public subnet, where"},
		"off in the subnet": {new(false), nil, "is a public subnet that gives no public address"},
		"turned on":         {new(false), new(true), ""},
		"on in the subnet":  {nil, nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			stack, k := install()
			vpc := awsec2.NewVpc(stack, new("Own"), &awsec2.VpcProps{SubnetConfiguration: &[]*awsec2.SubnetConfiguration{
				{Name: new("public"), SubnetType: awsec2.SubnetType_PUBLIC, MapPublicIpOnLaunch: tc.byDefault},
			}})
			k.AddEC2NodeClass(new("nodes"), classWith(func(p *cdkkarpenter.EC2NodeClassProps) {
				p.Subnets, p.AssociatePublicIpAddress = vpc.PublicSubnets(), tc.given
			}))
			assertWarns(t, stack, tc.want)
		})
	}
}

func TestTheSubnetsOfANodegroupPoolAreCheckedToo(t *testing.T) {
	stack := newStack()
	vpc := awsec2.NewVpc(stack, new("Own"), &awsec2.VpcProps{SubnetConfiguration: &[]*awsec2.SubnetConfiguration{
		{Name: new("public"), SubnetType: awsec2.SubnetType_PUBLIC, MapPublicIpOnLaunch: new(false)},
		{Name: new("private"), SubnetType: awsec2.SubnetType_PRIVATE_WITH_EGRESS},
	}})
	k := installWithEntries(stack, importedCluster(stack), func(p *cdkkarpenter.KarpenterProps) { p.Vpc = vpc })
	k.AddNodegroupPool(new("web"), &awseks.NodegroupOptions{Subnets: &awsec2.SubnetSelection{SubnetGroupName: new("public")}})
	assert.Contains(t, warnings(stack), "Stack/Own/publicSubnet1 is a public subnet that gives no public address")
}

func TestFargateTakesOnlyPrivateSubnets(t *testing.T) {
	stack := newStack()
	cluster := ownedCluster(stack)
	installWithEntries(stack, cluster, func(p *cdkkarpenter.KarpenterProps) {
		p.ControllerCapacity, p.Subnets = cdkkarpenter.ControllerCapacity_FARGATE, cluster.Vpc().PublicSubnets()
	})
	assertErrors(t, stack, `Subnets: Stack/Vpc/PublicSubnet1 is public`)

	stack = newStack()
	cluster = ownedCluster(stack)
	installWithEntries(stack, cluster, func(p *cdkkarpenter.KarpenterProps) {
		p.CoreDnsOnFargate, p.Subnets = new(true), cluster.Vpc().PublicSubnets()
	})
	assertErrors(t, stack, `Subnets: Stack/Vpc/PublicSubnet1 is public`)
}

func TestTheControllersNodeGroupNeedsAnAddressInAPublicSubnet(t *testing.T) {
	for gives, want := range map[bool]string{true: "", false: "Stack/Own/publicSubnet1 is a public subnet that gives no public address"} {
		stack := newStack()
		vpc := awsec2.NewVpc(stack, new("Own"), &awsec2.VpcProps{SubnetConfiguration: &[]*awsec2.SubnetConfiguration{
			{Name: new("public"), SubnetType: awsec2.SubnetType_PUBLIC, MapPublicIpOnLaunch: &gives},
		}})
		installWithEntries(stack, importedCluster(stack), func(p *cdkkarpenter.KarpenterProps) {
			p.ControllerCapacity, p.Subnets = cdkkarpenter.ControllerCapacity_NODEGROUP, vpc.PublicSubnets()
		})
		if gives {
			assertWarns(t, stack, "")
		} else {
			assertErrors(t, stack, want)
		}
	}
}

func TestASubnetOrAGroupOfAnotherVpcIsNamed(t *testing.T) {
	for _, isClusters := range []bool{true, false} {
		stack := newStack()
		own := awsec2.NewVpc(stack, new("Own"), nil)
		vpc := own
		if !isClusters {
			vpc = awsec2.NewVpc(stack, new("Other"), nil)
		}
		group := func(id string) *[]awsec2.ISecurityGroup {
			return &[]awsec2.ISecurityGroup{awsec2.NewSecurityGroup(stack, &id, &awsec2.SecurityGroupProps{Vpc: vpc})}
		}
		k := installWithEntries(stack, importedCluster(stack, func(a *awseks.ClusterAttributes) { a.Vpc = own }), func(p *cdkkarpenter.KarpenterProps) {
			p.Subnets, p.SecurityGroups = vpc.PrivateSubnets(), group("Default")
		})
		k.AddEC2NodeClass(new("plain"), classWith(func(*cdkkarpenter.EC2NodeClassProps) {}))
		k.AddEC2NodeClass(new("subnets"), classWith(func(p *cdkkarpenter.EC2NodeClassProps) { p.Subnets = vpc.PublicSubnets() }))
		k.AddEC2NodeClass(new("groups"), classWith(func(p *cdkkarpenter.EC2NodeClassProps) { p.SecurityGroups = group("Apart") }))
		if isClusters {
			assert.NotContains(t, warnings(stack), "VPC")
			continue
		}
		got := failure(t, stack)
		for _, at := range []string{"Subnets[0]", "SecurityGroups[0]"} {
			assert.Equal(t, 2, strings.Count(got, at+": it is not in the cluster's VPC, Stack/Own"), at)
		}
	}
}

func TestSeveralSecurityGroupsNeedTheClustersTagOnce(t *testing.T) {
	for groups, want := range map[string]string{
		"plain plain": "SecurityGroups: 0 of these security groups have the tag", "cluster tagged": "SecurityGroups: 2 of these",
		"plain tagged": "", "cluster plain": "", "plain imported": "", "plain": "",
	} {
		t.Run(groups, func(t *testing.T) {
			stack := newStack()
			cluster := importedCluster(stack)
			var list []awsec2.ISecurityGroup
			for i, kind := range strings.Fields(groups) {
				id := jsii.Sprintf("Group%d", i)
				if imported := map[string]string{"cluster": securityGroup, "imported": "sg-0eeeeeeeeeeeeeeee"}[kind]; imported != "" {
					list = append(list, awsec2.SecurityGroup_FromSecurityGroupId(stack, id, &imported, nil))
					continue
				}
				list = append(list, awsec2.NewSecurityGroup(stack, id, &awsec2.SecurityGroupProps{Vpc: cluster.Vpc()}))
				if kind == "tagged" {
					awscdk.Tags_Of(list[i]).Add(new("kubernetes.io/cluster/demo"), new("owned"), nil)
				}
			}
			list[0].Connections().AllowTo(cluster, awsec2.Port_Tcp(new(443.0)), nil)
			installWithEntries(stack, cluster, nil).AddEC2NodeClass(new("nodes"), classWith(func(p *cdkkarpenter.EC2NodeClassProps) { p.SecurityGroups = &list }))
			assertWarns(t, stack, want)
		})
	}
}

func TestADeployTimeListOfSecurityGroupsIsRefusedByField(t *testing.T) {
	stack := newStack()
	list := (*awscdk.Fn_Split(new(","), awscdk.Fn_ImportValue(new("groups")), nil))[0]
	groups := &[]awsec2.ISecurityGroup{awsec2.SecurityGroup_FromSecurityGroupId(stack, new("Groups"), list, nil)}
	k := installWithEntries(stack, importedCluster(stack), func(p *cdkkarpenter.KarpenterProps) { p.SecurityGroups = groups })
	k.AddEC2NodeClass(new("listed"), &cdkkarpenter.EC2NodeClassProps{SecurityGroups: groups})
	k.AddEC2NodeClass(new("selected"), &cdkkarpenter.EC2NodeClassProps{SecurityGroupSelectorTerms: &[]*cdkkarpenter.SecurityGroupSelectorTerm{{Id: list}}})
	assertErrors(t, stack, `Karpenter: SecurityGroups\[0\]: got a deploy-time list`, `listed: SecurityGroups\[0\]: got a deploy-time list`,
		`selected: SecurityGroupSelectorTerms\[0\].Id: got a deploy-time list`)
}

func TestGrantsAreMeasuredWithTheRolesRealNames(t *testing.T) {
	withRoles := func(count int, path string, nameLength int) awscdk.Stack {
		stack, k := install()
		for i := range count {
			id := jsii.Sprintf("role-%03d", i)
			k.AddEC2NodeClass(id, &cdkkarpenter.EC2NodeClassProps{Role: awsiam.NewRole(stack, id, &awsiam.RoleProps{
				AssumedBy: awsiam.NewServicePrincipal(new("ec2.amazonaws.com"), nil), Path: &path, RoleName: new(*id + strings.Repeat("x", nameLength-len(*id))),
			})})
		}
		return stack
	}
	// Each ARN has 30 characters before its path, and 3 for its quotes and comma.
	assertErrors(t, withRoles(20, "/"+strings.Repeat("p", 418)+"/", 64), `take about 105\d\d characters`)
	assert.NotPanics(t, func() { template(t, withRoles(20, "/"+strings.Repeat("p", 398)+"/", 64)) })
}

func TestATemplateIsMeasuredAsItIsWritten(t *testing.T) {
	withClasses := func(count int) awscdk.Stack {
		stack, k := install()
		for i := range count {
			k.AddEC2NodeClass(jsii.Sprintf("class-%d", i), classWith(func(p *cdkkarpenter.EC2NodeClassProps) {
				p.UserData = awsec2.UserData_Custom(new("#!/bin/bash\n" + strings.Repeat("echo \"a\"\n", 1250)))
			}))
		}
		return stack
	}
	stack := withClasses(40)
	var estimate float64
	_, err := fmt.Sscanf(warnings(stack), "Karpenter objects take about %f", &estimate)
	require.NoError(t, err, warnings(stack))
	assert.InEpsilon(t, len(jsonOf(t, awscdk.Stage_Of(stack).Synth(nil).GetStackByName(stack.StackName()).Template())), estimate, 0.05)
	assertErrors(t, withClasses(52), `over CloudFormation's 1000000 for a template`)
}

const provisionerWithKubelet = `
apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata: {name: dense}
spec:
  providerRef: {name: base}
  kubeletConfiguration: {maxPods: 200}
`

func TestAVariantCannotComeBeforeItsBase(t *testing.T) {
	stack, k := install()
	later := awscdk.NewStack(awscdk.Stage_Of(stack), new("Later"), nil)
	cdkkarpenter.NewEC2NodeClass(later, new("base"), &cdkkarpenter.EC2NodeClassProps{Karpenter: k, Role: roleFor(later, "Role", "ec2.amazonaws.com")})
	k.AddYaml(new(provisionerWithKubelet), nil)
	assertErrors(t, stack, `copies class "base", but that one is in Later, which depends on this stack`)
}

func TestARetainedClassKeepsItsProfileAndAccessHoweverItIsRetained(t *testing.T) {
	for name, retain := range map[string]func(cdkkarpenter.Karpenter, cdkkarpenter.EC2NodeClass){
		"by an aspect": func(_ cdkkarpenter.Karpenter, class cdkkarpenter.EC2NodeClass) {
			awscdk.RemovalPolicies_Of(class).Retain(nil)
		},
		"as a variant": func(k cdkkarpenter.Karpenter, _ cdkkarpenter.EC2NodeClass) {
			k.AddYaml(new(provisionerWithKubelet), &cdkkarpenter.YamlOptions{RemovalPolicy: awscdk.RemovalPolicy_RETAIN})
		},
	} {
		stack, k := install()
		retain(k, k.AddEC2NodeClass(new("base"), &cdkkarpenter.EC2NodeClassProps{Role: awsiam.Role_FromRoleName(stack, new("Role"), new("own"), nil)}))
		in := template(t, stack)
		for _, resource := range []string{"KarpenterProfileRoleOwn", "KarpenterAccessRoleOwn"} {
			assert.Equal(t, "Retain", in.Resources[only(t, in, resource)].DeletionPolicy, "%s: %s", name, resource)
		}
	}
}

func TestAWarningOfAProvisionersClassIsAcknowledgedOnItsPool(t *testing.T) {
	stack, k := install()
	awscdk.Annotations_Of(k.AddProvisioner(new("known"), nil)).AcknowledgeWarning(new("cdkkarpenter:unpinned-image"), nil)
	k.AddProvisioner(new("other"), nil)
	assertWarns(t, stack, "cdkkarpenter:unpinned-image")
}

func TestWarningsDescribeTheSpecAfterMergeSpec(t *testing.T) {
	stack, k := install()
	alias := func(alias string) *map[string]any {
		return &map[string]any{"amiSelectorTerms": []any{map[string]any{"alias": alias}}}
	}
	pinned := k.AddEC2NodeClass(new("pinned"), nil)
	pinned.MergeSpec(alias("al2023@v20260512"))
	k.AddEC2NodeClass(new("floating"), &cdkkarpenter.EC2NodeClassProps{AmiVersion: new("v20260512")}).MergeSpec(&map[string]any{
		"amiFamily": "AL2023", "amiSelectorTerms": []any{map[string]any{"name": "golden-*"}},
	})
	k.AddNodePool(new("capped"), &cdkkarpenter.NodePoolProps{
		NodeClass: pinned, Budgets: &[]*cdkkarpenter.Budget{{Reasons: &[]cdkkarpenter.DisruptionReason{"Empty"}}},
	}).MergeSpec(&map[string]any{"disruption": map[string]any{"budgets": []any{map[string]any{"nodes": "10%"}}}})
	assertWarns(t, stack, "MergeSpec: spec.amiSelectorTerms[0]")
}

func TestWrongPropsAreReportedWithThePoolsMistakesAndTheirLines(t *testing.T) {
	stack := newStack()
	props := &cdkkarpenter.KarpenterProps{Cluster: importedCluster(stack), Namespace: new("Kube System"), HelmTimeout: awscdk.Duration_Hours(new(1.0))}
	_, _, line, _ := runtime.Caller(0)
	k := cdkkarpenter.NewKarpenter(stack, new("Karpenter"), props)
	k.AddProvisioner(new("pool"), &cdkkarpenter.ProvisionerSpecs{Limits: &cdkkarpenter.Limits{Cpu: new("lots")}})
	at := func(below int) string { return fmt.Sprintf(`.* \(surroundings_test.go:%d\)$`, line+below) }
	assertErrors(t, stack, "Karpenter: Namespace: "+at(1), "Karpenter: HelmTimeout: "+at(1), "pool: Limits.Cpu: "+at(2))
}

func TestAReferenceNamesARoleOfAnotherAccount(t *testing.T) {
	stack := platformStack()
	got := thrown(t, func() {
		cdkkarpenter.Karpenter_FromKarpenterAttributes(stack, new("Karpenter"), &cdkkarpenter.KarpenterAttributes{
			Cluster: importedCluster(stack), Version: new("1.14.1"), NodeRole: namedRole(stack, "nodes"),
			ControllerRole:  awsiam.Role_FromRoleArn(stack, new("Controller"), new("arn:aws:iam::444455556666:role/controller"), nil),
			InstanceProfile: awsiam.InstanceProfile_FromInstanceProfileName(stack, new("Profile"), new("nodes")),
		})
	})
	assert.Contains(t, got, "ControllerRole: it is in account 444455556666")
}

func TestASubnetAGroupOrAKeyOfAnotherRegionIsNamed(t *testing.T) {
	stack := platformStack()
	k := installWithEntries(stack, importedCluster(stack), func(*cdkkarpenter.KarpenterProps) {})
	far := awsec2.NewVpc(stackIn(awscdk.Stage_Of(stack), "Far", "111122223333", "eu-west-1"), new("Vpc"), nil)
	k.AddEC2NodeClass(new("subnets"), classWith(func(p *cdkkarpenter.EC2NodeClassProps) { p.Subnets = far.PrivateSubnets() }))
	k.AddEC2NodeClass(new("groups"), classWith(func(p *cdkkarpenter.EC2NodeClassProps) {
		p.SecurityGroups = &[]awsec2.ISecurityGroup{awsec2.NewSecurityGroup(far, new("Group"), &awsec2.SecurityGroupProps{Vpc: far})}
	}))
	k.AddEC2NodeClass(new("near"), classWith(func(p *cdkkarpenter.EC2NodeClassProps) {
		p.Subnets = awsec2.NewVpc(stack, new("Near"), nil).PrivateSubnets()
	}))
	k.AddEC2NodeClass(new("key"), classWith(func(p *cdkkarpenter.EC2NodeClassProps) {
		key := awskms.Key_FromKeyArn(stack, new("Key"), new("arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab"))
		p.BlockDevices = &[]*cdkkarpenter.BlockDevice{{DeviceName: new("/dev/xvda"), VolumeSize: awscdk.Size_Gibibytes(new(20.0)), KmsKey: key}}
	}))
	assertErrors(t, stack, `Subnets\[0\]: it is in eu-west-1, and nodes can use only what is in the cluster's region, us-east-1`,
		`SecurityGroups\[0\]: it is in eu-west-1`, `BlockDevices\[0\].KmsKey: it is in eu-west-1`)
}

func TestAnAutoModeClassIsHeldToItsSurroundings(t *testing.T) {
	type props = cdkkarpenter.AutoModeNodeClassProps
	const ec2, worker, pull = "ec2.amazonaws.com", "AmazonEKSWorkerNodeMinimalPolicy", "AmazonEC2ContainerRegistryPullOnly"
	onAutoMode := func(stack awscdk.Stack) cdkkarpenter.AutoMode {
		return cdkkarpenter.NewAutoMode(stack, new("Auto"), &cdkkarpenter.AutoModeProps{Cluster: importedCluster(stack), BuiltInPools: jsii.Strings("system")})
	}
	for want, class := range map[string]func(awscdk.Stack) *props{
		"": func(s awscdk.Stack) *props { return &props{Role: roleFor(s, "Role", ec2, worker, pull)} },
		"AssociatePublicIpAddress: Platform/Own/PublicSubnet1 is a public subnet": func(s awscdk.Stack) *props {
			return &props{Subnets: awsec2.NewVpc(s, new("Own"), nil).PublicSubnets(), AssociatePublicIpAddress: new(false)}
		},
	} {
		t.Run(want, func(t *testing.T) {
			stack := platformStack()
			onAutoMode(stack).AddNodeClass(new("nodes"), class(stack))
			assertWarns(t, stack, want)
		})
	}
	stack := platformStack()
	own := awsec2.NewVpc(stack, new("Own"), nil)
	assert.Contains(t, thrown(t, func() {
		cdkkarpenter.NewAutoMode(stack, new("Auto"), &cdkkarpenter.AutoModeProps{
			Cluster: importedCluster(stack, func(a *awseks.ClusterAttributes) { a.Vpc = own }), BuiltInPools: jsii.Strings("system"),
			Subnets: awsec2.NewVpc(stack, new("Other"), nil).PrivateSubnets(),
		})
	}), "Subnets[0]: it is not in the cluster's VPC")

	stack = platformStack()
	assert.Contains(t, thrown(t, func() {
		onAutoMode(stack).AddNodeClass(new("nodes"), &props{Role: awsiam.Role_FromRoleArn(stack, new("Role"), new("arn:aws:iam::444455556666:role/nodes"), nil)})
	}), "Role: it is in account 444455556666")

	stack = platformStack()
	auto := onAutoMode(stack)
	assert.Contains(t, thrown(t, func() {
		cdkkarpenter.NewAutoModeNodeClass(siblingOf(stack, "Team"), new("nodes"), &props{AutoMode: auto})
	}), "give both stacks the same Env")
}
