package cdkkarpenter_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/karpentertest"
)

// The tests share one jsii kernel, which has no lock: none of them may be parallel.
func TestMain(m *testing.M) {
	code := m.Run()
	jsii.Close()
	os.Exit(code)
}

func newStack() awscdk.Stack {
	return awscdk.NewStack(awscdk.NewApp(&awscdk.AppProps{
		BuiltinCloudFormationValidation: new(false), Context: &map[string]any{"@aws-cdk/aws-eks:defaultToAL2023": true},
	}), new("Stack"), nil)
}

func kubectlLayer(scope constructs.Construct) awslambda.ILayerVersion {
	return awslambda.LayerVersion_FromLayerVersionArn(scope, new("Kubectl"), new("arn:aws:lambda:us-east-1:111122223333:layer:kubectl:1"))
}

// ownedCluster is named "demo", runs Kubernetes 1.34, has access entries and two nodes, unless change says otherwise.
func ownedCluster(stack awscdk.Stack, change ...func(*awseks.ClusterProps)) awseks.Cluster {
	props := &awseks.ClusterProps{
		ClusterName:        new("demo"),
		Version:            awseks.KubernetesVersion_V1_34(),
		Vpc:                awsec2.NewVpc(stack, new("Vpc"), nil),
		KubectlLayer:       kubectlLayer(stack),
		AuthenticationMode: awseks.AuthenticationMode_API,
	}
	for _, apply := range change {
		apply(props)
	}
	return awseks.NewCluster(stack, new("Cluster"), props)
}

const (
	subnetA       = "subnet-0aaaaaaaaaaaaaaaa"
	subnetB       = "subnet-0bbbbbbbbbbbbbbbb"
	securityGroup = "sg-0cccccccccccccccc"
)

// importedCluster is named "demo". It synthesizes much faster than an owned one.
func importedCluster(stack awscdk.Stack, change ...func(*awseks.ClusterAttributes)) awseks.ICluster {
	attributes := &awseks.ClusterAttributes{
		ClusterName:            new("demo"),
		ClusterSecurityGroupId: new(securityGroup),
		Vpc: awsec2.Vpc_FromVpcAttributes(stack, new("Vpc"), &awsec2.VpcAttributes{
			VpcId:             new("vpc-0dddddddddddddddd"),
			AvailabilityZones: jsii.Strings("us-east-1a", "us-east-1b"),
			PrivateSubnetIds:  jsii.Strings(subnetA, subnetB),
		}),
		KubectlProvider: awseks.KubectlProvider_FromKubectlProviderAttributes(stack, new("Provider"), &awseks.KubectlProviderAttributes{
			FunctionArn:    new("arn:aws:lambda:us-east-1:111122223333:function:kubectl"),
			KubectlRoleArn: new("arn:aws:iam::111122223333:role/kubectl"),
			HandlerRole:    awsiam.Role_FromRoleName(stack, new("HandlerRole"), new("handler"), nil),
		}),
	}
	for _, apply := range change {
		apply(attributes)
	}
	return awseks.Cluster_FromClusterAttributes(stack, new("Cluster"), attributes)
}

// install puts Karpenter on an imported cluster of Kubernetes 1.34, in a new stack, without a warning.
func install(change ...func(*cdkkarpenter.KarpenterProps)) (awscdk.Stack, cdkkarpenter.Karpenter) {
	stack := newStack()
	props := &cdkkarpenter.KarpenterProps{
		Cluster:                 importedCluster(stack),
		KubernetesVersion:       new("1.34"),
		AuthenticationMode:      awseks.AuthenticationMode_API,
		InstallPodIdentityAgent: new(false),
	}
	for _, apply := range change {
		apply(props)
	}
	return stack, cdkkarpenter.NewKarpenter(stack, new("Karpenter"), props)
}

func synth(t *testing.T, stack awscdk.Stack) *karpentertest.Template {
	t.Helper()
	return karpentertest.FromStack(t, stack)
}

func template(t *testing.T, stack awscdk.Stack) *cfn.Template {
	t.Helper()
	var document *map[string]any
	require.NotPanics(t, func() { document = assertions.Template_FromStack(stack, nil).ToJSON() })
	text, err := json.Marshal(document)
	require.NoError(t, err)
	parsed, err := cfn.Parse(text)
	require.NoError(t, err)
	return parsed
}

// only returns the logical id of the one resource whose id starts with the prefix.
func only(t *testing.T, in *cfn.Template, prefix string) string {
	t.Helper()
	var found []string
	for _, id := range in.IDs() {
		if strings.HasPrefix(id, prefix) {
			found = append(found, id)
		}
	}
	require.Len(t, found, 1, "resources named %s…", prefix)
	return found[0]
}

// resolved returns a resource's properties, with placeholders for what only a deploy knows.
func resolved(t *testing.T, in *cfn.Template, prefix string) karpentertest.Object {
	t.Helper()
	properties, err := cfn.Placeholders(in).Properties(in.Resources[only(t, in, prefix)])
	require.NoError(t, err)
	var plain karpentertest.Object
	require.NoError(t, json.Unmarshal([]byte(jsonOf(t, properties)), &plain))
	return plain
}

func jsonOf(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// thrown returns the text that a call panics with.
func thrown(t *testing.T, call func()) (text string) {
	t.Helper()
	defer func() {
		value := recover()
		require.NotNil(t, value, "it succeeded")
		text = fmt.Sprint(value)
		require.NotContains(t, text, "nil pointer")
	}()
	call()
	return ""
}

// synthErrors returns the lines with which synthesis fails, each as "<construct path>: <field>: <message>".
func synthErrors(t *testing.T, stack awscdk.Stack) (lines []string) {
	t.Helper()
	report := thrown(t, func() { awscdk.Stage_Of(stack).Synth(nil) })
	for line := range strings.Lines(report) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			_, message, _ := strings.Cut(line, "] ")
			lines = append(lines, message)
		}
	}
	require.NotEmpty(t, lines, report)
	return lines
}

// annotations returns this library's messages of one level, "warning" or "info", each ending in its "[ack: id]".
func annotations(stack awscdk.Stack, level string) (messages []string) {
	awscdk.Stage_Of(stack).Synth(nil)
	for _, c := range *stack.Node().FindAll(constructs.ConstructOrder_PREORDER) {
		for _, entry := range *c.Node().Metadata() {
			if text, _ := entry.Data.(string); *entry.Type == "aws:cdk:"+level && strings.Contains(text, "cdkkarpenter:") {
				messages = append(messages, text)
			}
		}
	}
	return messages
}

func warnings(stack awscdk.Stack) string { return strings.Join(annotations(stack, "warning"), "\n") }

func notes(stack awscdk.Stack) string { return strings.Join(annotations(stack, "info"), "\n") }

// assertErrors checks that synthesis fails with exactly one line for each pattern, in any order.
func assertErrors(t *testing.T, stack awscdk.Stack, patterns ...string) {
	t.Helper()
	lines := synthErrors(t, stack)
	report := strings.Join(lines, "\n")
	assert.Len(t, lines, len(patterns), report)
	for _, pattern := range patterns {
		assert.Regexp(t, "(?m)"+pattern, report)
	}
}
