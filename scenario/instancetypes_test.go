package scenario_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter"
)

func listing(key cdkkarpenter.NodeLabel, values ...string) *[]*cdkkarpenter.Requirement {
	return &[]*cdkkarpenter.Requirement{key.In(values...)}
}

func TestAPoolGivesItsInstanceTypesInTheStacksRegion(t *testing.T) {
	app := awscdk.NewApp(&awscdk.AppProps{BuiltinCloudFormationValidation: new(false)})
	stack := awscdk.NewStack(app, new("Stack"), &awscdk.StackProps{Env: &awscdk.Environment{Region: new("eu-north-1")}})
	k := cdkkarpenter.NewKarpenter(stack, new("Karpenter"), &cdkkarpenter.KarpenterProps{
		Cluster: importedCluster(stack), HelmValues: &map[string]any{"settings": map[string]any{"reservedENIs": "1"}},
	})
	class := k.AddEC2NodeClass(new("class"), nil)
	pool := k.AddNodePool(new("pool"), &cdkkarpenter.NodePoolProps{NodeClass: class, Requirements: listing(cdkkarpenter.NodeLabel_INSTANCE_TYPE, "m4.large", "m5.large")})

	types := pool.InstanceTypes()
	require.Len(t, types, 1)
	assert.Equal(t, "eu-north-1", types[0].Labels["topology.kubernetes.io/region"])
	types[0].Labels, types[0].Resources = nil, nil
	assert.Equal(t, cdkkarpenter.InstanceType{Name: "m5.large", CpuMillis: 1930, MemoryBytes: 6903 << 20, Pods: 20, StorageBytes: 17 << 30, UsEast1ListPrice: 0.096}, types[0])

	class.MergeSpec(&map[string]any{"kubelet": map[string]any{"maxPods": 58}, "newerField": true})
	assert.EqualValues(t, 58, pool.InstanceTypes()[0].Pods)

	late := k.AddNodePool(new("late"), &cdkkarpenter.NodePoolProps{NodeClass: class, Requirements: listing(cdkkarpenter.NodeLabel_INSTANCE_TYPE, *awscdk.Aws_STACK_NAME())})
	assert.Contains(t, thrown(t, func() { late.InstanceTypes() }), "is only known at deploy time")

	synth(t, stack)
	assert.Regexp(t, `Requirements\[0\].*eu-north-1 does not offer m4.large`, warnings(stack))
}

func TestAZoneWithoutASubnetIsAWarning(t *testing.T) {
	stack, k := install()
	add := func(name string, subnet awsec2.ISubnet) {
		props := &cdkkarpenter.EC2NodeClassProps{}
		if subnet != nil {
			props.Subnets = &[]awsec2.ISubnet{subnet}
		}
		k.AddNodePool(&name, &cdkkarpenter.NodePoolProps{NodeClass: k.AddEC2NodeClass(&name, props), Requirements: listing(cdkkarpenter.NodeLabel_ZONE, "us-east-1a", "us-east-1c")})
	}
	add("default", nil)
	add("own", awsec2.Subnet_FromSubnetAttributes(stack, new("InC"), &awsec2.SubnetAttributes{SubnetId: new("subnet-0cccccccccccccccc"), AvailabilityZone: new("us-east-1c")}))
	add("zoneless", awsec2.Subnet_FromSubnetId(stack, new("Anywhere"), new("subnet-0dddddddddddddddd")))
	synth(t, stack)
	assert.Contains(t, warnings(stack), `no node launches in "us-east-1c", since the class default has subnets only in us-east-1a, us-east-1b`)
	assert.Contains(t, warnings(stack), `no node launches in "us-east-1a", since the class own has subnets only in us-east-1c`)
	assert.NotContains(t, warnings(stack), "the class zoneless")
}

func TestAUserSuppliesTheirOwnInstanceTypes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "types.json")
	require.NoError(t, os.WriteFile(path, []byte(`{"InstanceTypes": [{"InstanceType": "m10g.large", "SupportedUsageClasses": ["on-demand"],
		"VCpuInfo": {"DefaultVCpus": 2}, "MemoryInfo": {"SizeInMiB": 8192}, "ProcessorInfo": {"SupportedArchitectures": ["arm64"]},
		"NetworkInfo": {"NetworkCards": [{"MaximumNetworkInterfaces": 3}], "Ipv4AddressesPerInterface": 10}}]}`), 0o600))
	stack, k := install()
	k.UseInstanceTypesFile(&path)
	pool := k.AddNodePool(new("pool"), &cdkkarpenter.NodePoolProps{NodeClass: k.AddEC2NodeClass(new("class"), nil), Requirements: listing(cdkkarpenter.NodeLabel_ARCH, "arm64")})
	require.Len(t, pool.InstanceTypes(), 1)
	assert.Equal(t, "m10g.large", pool.InstanceTypes()[0].Name)

	_, _, line, _ := runtime.Caller(0)
	k.UseInstanceTypesFile(new("../go.mod"))
	assertErrors(t, stack, fmt.Sprintf(`UseInstanceTypesFile: ../go.mod: .*describe-instance-types.* \(instancetypes_test.go:%d\)$`, line+1))
}
