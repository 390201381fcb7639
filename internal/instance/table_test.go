package instance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// The figures are those of EC2's page on general purpose instances, and of its price list.
func TestBuiltin(t *testing.T) {
	table := Builtin()
	assert.Regexp(t, `^20\d\d-\d\d$`, table.Date)
	assert.Regexp(t, `^20\d\d-\d\d$`, table.PriceDate)

	m5 := table.Find("m5.large")
	require.NotNil(t, m5)
	assert.Equal(t, []any{"amd64", 2, 8192, []int{3}, 10, 0.096}, []any{m5.Arch, m5.VCPUs, m5.MemoryMiB, m5.CardENIs, m5.IPsPerENI, m5.Price})

	assert.Nil(t, table.Find("mac2.metal"), "Karpenter does not ask for Macs")
	assert.True(t, table.IsReal("mac2.metal"))
	assert.False(t, table.IsReal("m5.larg"))

	assert.Contains(t, table.In("us-east-1"), table.Find("a1.large"))
	assert.NotContains(t, table.In("eu-north-1"), table.Find("a1.large"))
	assert.Len(t, table.In("us-gov-west-1"), len(table.Specs), "the table does not know that region")
}

func TestNamesAgreeWithTheTable(t *testing.T) {
	for _, spec := range Builtin().Specs {
		parsed, ok := Parse(spec.Name)
		require.True(t, ok, spec.Name)
		assert.Equal(t, []any{parsed.Category, parsed.Generation}, []any{spec.Category(), spec.Generation()}, spec.Name)
		assert.True(t, IsSize(parsed.Size), spec.Name)
		assert.Contains(t, []string{"", spec.Arch}, parsed.Arch(), spec.Name)
		assert.False(t, LacksGPUs(parsed.Category) && spec.GPU.Name != "", spec.Name)
	}
}

func TestWrittenTableReadsBack(t *testing.T) {
	table := Builtin()
	sources := Sources{Date: table.Date, PriceDate: table.PriceDate, Compiled: table.named, Offered: map[string][]string{}}
	for _, spec := range table.Specs {
		sources.Specs = append(sources.Specs, new(*spec))
		sources.Specs[len(sources.Specs)-1].regions = 0
	}
	for _, region := range table.regions {
		for _, spec := range table.In(region) {
			sources.Offered[region] = append(sources.Offered[region], spec.Name)
		}
	}
	var text strings.Builder
	require.NoError(t, sources.WriteCSV(&text))
	again, err := parseCSV(text.String())
	require.NoError(t, err)
	original := *table
	original.lineup, again.lineup = nil, nil // Functions do not compare.
	assert.True(t, assert.ObjectsAreEqual(&original, again), "the tables differ")
}

const futureType = `{
  "InstanceType": "m99.large", "SupportedUsageClasses": ["on-demand"], "Unheard": 1,
  "ProcessorInfo": {"SupportedArchitectures": ["arm64"]}, "VCpuInfo": {"DefaultVCpus": 2}, "MemoryInfo": {"SizeInMiB": 8192},
  "NetworkInfo": {"NetworkCards": [{"MaximumNetworkInterfaces": 3}], "Ipv4AddressesPerInterface": 10}
}`

func list(types ...string) string { return `{"InstanceTypes": [` + strings.Join(types, ",") + `]}` }

func TestRead(t *testing.T) {
	text := list(futureType, strings.Replace(futureType, "m99", "m6g", 1), strings.NewReplacer("m99", "mac9", "arm64", "arm64_mac").Replace(futureType))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for name, text := range map[string]string{"plain": text, "CRLF and a mark": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": utf16} {
		table, err := Read([]byte(text))
		require.NoError(t, err, name)
		require.Len(t, table.In("eu-north-1"), 2, name)
		assert.Equal(t, 0.077, table.Find("m6g.large").Price, name)
		assert.Zero(t, table.Find("m99.large").Price, name)
		assert.True(t, table.IsReal("m99.large") && table.IsReal("m5.large"), name)
	}
	assert.False(t, Builtin().IsReal("m99.large"))
}

func TestReadNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "--output json",
		"InstanceTypes:\n- {}":       "--output json",
		`["m5.large"]`:               "--output json",
		list():                       "no x86_64 or arm64 type",
		list("null"):                 "has no InstanceType",
		list(futureType, futureType): `"m99.large" a second time`,
		`{"NextToken": "x"}`:         "one page",
		list(strings.Replace(futureType, "VCpuInfo", "X", 1)):     "has no VCpuInfo.DefaultVCpus",
		list(strings.Replace(futureType, "NetworkCards", "X", 1)): "has no default card",
	} {
		_, err := Read([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
	_, err := Read(make([]byte, MaxBytes+1))
	assert.ErrorContains(t, err, "more than 64 MiB")
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		_, err := parseCSV(builtinText)
		require.NoError(b, err)
	}
}
