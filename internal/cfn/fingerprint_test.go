package cfn_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

func TestFingerprintIsOneTextForAllWaysOfWritingAnExpression(t *testing.T) {
	for want, expressions := range map[string][]string{
		"map[Ref:Role]": {`{"Ref":"Role"}`, `{"Fn::Join":["",[{"Ref":"Role"}]]}`},
		"map[Fn::Select:[1 map[Fn::Split:[/ map[Fn::ImportValue:Arn]]]]]": {`{"Fn::Select":[1,{"Fn::Split":["/",{"Fn::ImportValue":"Arn"}]}]}`},
		"map[Fn::Join:[ [nodes- map[Ref:Env] -a]]]": {
			`{"Fn::Join":["",["nodes-",{"Ref":"Env"},"-a"]]}`,
			`{"Fn::Join":["",["nodes",{"Fn::Join":["",["-",{"Ref":"Env"},"-"]]},"a"]]}`,
		},
	} {
		for _, text := range expressions {
			var expression any
			require.NoError(t, json.Unmarshal([]byte(text), &expression))
			assert.Equal(t, want, cfn.Fingerprint(expression))
		}
	}
}

func TestFingerprintRefusesWhatItWouldSpellDifferentlyEachTime(t *testing.T) {
	assert.Panics(t, func() { cfn.Fingerprint(map[string]any{"Ref": new(struct{})}) })
}
