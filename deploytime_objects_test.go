package cdkkarpenter_test

import (
	"encoding/base64"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"

	"github.com/cdkkarpenter/cdkkarpenter"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

type lazyValue struct{ value any }

func (l *lazyValue) Produce() any { return l.value }

type lazyList struct{ items []string }

func (l *lazyList) Produce() *[]*string { return jsii.Strings(l.items...) }

func TestAResolvableObjectGivesWhatItsLiteralWould(t *testing.T) {
	stack := newStack()
	d := newDeferring(stack)
	holds := awscdk.NewCfnCondition(stack, new("Holds"), &awscdk.CfnConditionProps{Expression: awscdk.Fn_ConditionEquals(d.text(0, "a"), "a")})
	choose := func(first, second any) any { return awscdk.Fn_ConditionIf(holds.LogicalId(), first, second) }
	const script = "echo \"one\"\necho two"
	encoded, wantEncoded := awscdk.Fn_Base64(new(script)), base64.StdEncoding.EncodeToString([]byte(script))
	given := map[string]any{
		"number": choose(1, 2), "switch": choose(false, true), "text": choose(`a"b`, "c"), "deeper": choose(choose(3, 4), "none"),
		"map":      choose(map[string]any{"n": 1, "list": []any{`"`, d.text(0, "p")}, "empty": map[string]any{}}, map[string]any{}),
		"absent":   choose(awscdk.Aws_NO_VALUE(), 1),
		"base64":   awscdk.Token_AsAny(encoded),
		"lazyMap":  awscdk.Lazy_Any(&lazyValue{map[string]any{"script": encoded, "n": choose(5, 6)}}, nil),
		"lazyList": awscdk.Lazy_List(&lazyList{[]string{*encoded, "\n"}}, nil),
		"labels":   map[string]any{"on": choose(true, false)},
	}
	want := map[string]any{
		"number": 1.0, "switch": false, "text": `a"b`, "deeper": 3.0,
		"map":      map[string]any{"n": 1.0, "list": []any{`"`, "p"}, "empty": map[string]any{}},
		"absent":   nil,
		"base64":   wantEncoded,
		"lazyMap":  map[string]any{"script": wantEncoded, "n": 5.0},
		"lazyList": []any{wantEncoded, "\n"},
		"labels":   map[string]any{"on": "true"},
	}
	k := cdkkarpenter.NewKarpenter(stack, new("Karpenter"), &cdkkarpenter.KarpenterProps{
		Cluster: importedCluster(stack), InstallCrds: new(false), HelmValues: &map[string]any{"affinity": given, "replicas": choose(1, 2)},
	})
	k.AddEC2NodeClass(new("nodes"), nil).MergeSpec(&map[string]any{"newer": given})

	assert.Equal(t, want, values.Get(d.objects(t)["EC2NodeClass/nodes"], "spec", "newer"))
	chart := d.deployed(t, "Values")[0].(map[string]any)
	assert.Equal(t, want, chart["affinity"])
	assert.Equal(t, 1.0, chart["replicas"])
}

func TestALazyListIsChecked(t *testing.T) {
	stack, k := install()
	k.AddNodePool(new("pool"), &cdkkarpenter.NodePoolProps{ExternalNodeClass: new("shared"), Requirements: &[]*cdkkarpenter.Requirement{
		{Key: new("karpenter.sh/capacity-type"), Operator: "In", Values: awscdk.Lazy_List(&lazyList{[]string{"spoot"}}, nil)},
	}})
	assert.Regexp(t, `Requirements\[0\].Values\[0\]: got "spoot"`, warnings(stack))
}

func TestAParameterIsReportedInsideAFunctionToo(t *testing.T) {
	stack, k := install()
	owner := awscdk.NewCfnParameter(stack, new("Owner"), &awscdk.CfnParameterProps{Default: `the "A" team`}).ValueAsString()
	k.AddEC2NodeClass(new("nodes"), classWith(func(p *cdkkarpenter.EC2NodeClassProps) {
		p.Tags = &map[string]*string{
			"sub":    awscdk.Fn_Sub(new("by ${Name}"), &map[string]*string{"Name": owner}),
			"lazy":   awscdk.Lazy_String(&lazyText{"by " + *owner}, nil),
			"base64": awscdk.Fn_Base64(owner),
		}
	}))
	assert.Len(t, annotations(stack, "warning"), 2)
	assert.Regexp(t, `Tags\["sub"\]: .*default has a quote`, warnings(stack))
	assert.Regexp(t, `Tags\["lazy"\]: .*default has a quote`, warnings(stack))
}

func TestAHelmSwitchThatMayBeOtherTextKeepsItsQuotes(t *testing.T) {
	stack := newStack()
	d := newDeferring(stack)
	fails := awscdk.NewCfnCondition(stack, new("Fails"), &awscdk.CfnConditionProps{Expression: awscdk.Fn_ConditionEquals(d.text(0, "a"), "b")})
	cdkkarpenter.NewKarpenter(stack, new("Karpenter"), &cdkkarpenter.KarpenterProps{
		Cluster: importedCluster(stack), InstallCrds: new(false), HelmValues: &map[string]any{
			"hostNetwork":    awscdk.Fn_ConditionIf(fails.LogicalId(), "true", "").ToString(),
			"serviceMonitor": map[string]any{"enabled": awscdk.NewCfnParameter(stack, new("Monitor"), &awscdk.CfnParameterProps{Default: ""}).Value()},
			"serviceAccount": map[string]any{"create": awscdk.NewCfnDynamicReference(awscdk.CfnDynamicReferenceService_SSM, new("/create")).ToString()},
		},
	})
	chart := d.deployed(t, "Values")[0].(map[string]any)
	assert.Equal(t, "", chart["hostNetwork"])
	assert.IsType(t, "", values.Get(chart, "serviceMonitor", "enabled"))
	assert.Regexp(t, `\["enabled"\]: this parameter's default is ""`, warnings(stack))
	assert.Regexp(t, `\["create"\]: a dynamic reference is passed as text`, warnings(stack))
}
