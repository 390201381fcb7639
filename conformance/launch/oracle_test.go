package launch

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	awscache "github.com/aws/karpenter-provider-aws/pkg/cache"
	_ "github.com/aws/karpenter-provider-aws/pkg/operator" // It registers the EBS driver's alias for the zone label.
	awsoptions "github.com/aws/karpenter-provider-aws/pkg/operator/options"
	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily"
	"github.com/aws/karpenter-provider-aws/pkg/providers/arczonalshift"
	"github.com/aws/karpenter-provider-aws/pkg/providers/instancetype"
	"github.com/aws/karpenter-provider-aws/pkg/providers/pricing"
	"github.com/aws/karpenter-provider-aws/pkg/providers/ssm"
	"github.com/go-logr/logr"
	"github.com/patrickmn/go-cache"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/operator/options"

	"github.com/cdkkarpenter/cdkkarpenter/internal/fit"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// settings are the Helm values that both sides follow.
type settings struct {
	MemoryOverhead   float64 `json:"vmMemoryOverheadPercent"`
	ReservedENIs     int     `json:"reservedENIs"`
	MinValuesPolicy  string  `json:"minValuesPolicy"`
	PreferencePolicy string  `json:"preferencePolicy"`
}

var defaultSettings = settings{MemoryOverhead: 0.075, MinValuesPolicy: "Strict", PreferencePolicy: "Respect"}

// world is a controller with its classes, for which Karpenter's provider has worked out the instance types.
type world struct {
	ctx      context.Context
	region   string
	zones    []string
	settings settings
	classes  []*manifest.EC2NodeClass
	// types and images are by the class's name. A class with the user's own images has none.
	types  map[string][]*cloudprovider.InstanceType
	images map[string][]awsv1.AMI
}

func newWorld(t testing.TB, region string, s settings, classes ...*manifest.EC2NodeClass) *world {
	ctx := logr.NewContext(context.Background(), logr.Discard())
	ctx = awsoptions.ToContext(ctx, &awsoptions.Options{VMMemoryOverheadPercent: s.MemoryOverhead, ReservedENIs: s.ReservedENIs})
	ctx = options.ToContext(ctx, &options.Options{
		IgnoreDRARequests: true, MinValuesPolicy: options.MinValuesPolicy(s.MinValuesPolicy), PreferencePolicy: options.PreferencePolicy(s.PreferencePolicy),
	})
	w := &world{
		ctx: ctx, region: region, zones: []string{region + "a", region + "b"}, settings: s, classes: classes,
		types: map[string][]*cloudprovider.InstanceType{}, images: map[string][]awsv1.AMI{},
	}
	ec2, prices := newStubEC2(t, region, w.zones), listPrices{pricing.NewDefaultProvider(nil, nil, "us-east-1", true)}
	for _, ours := range classes {
		class := convert[awsv1.EC2NodeClass](t, ours)
		for _, zone := range w.zones {
			class.Status.Subnets = append(class.Status.Subnets, awsv1.Subnet{ID: "subnet-" + zone, Zone: zone, ZoneID: "id-" + zone})
		}
		// Each class gets a provider of its own, since the keys of Karpenter's caches leave some settings out.
		newCache := func() *cache.Cache { return cache.New(cache.NoExpiration, 0) }
		provider := instancetype.NewDefaultProvider(newCache(), newCache(), newCache(), ec2, nil, prices, nil, nil,
			awscache.NewUnavailableOfferings(), instancetype.NewDefaultResolver(region), arczonalshift.NewNoopProvider(), nil)
		require.NoError(t, provider.UpdateInstanceTypes(ctx))
		require.NoError(t, provider.UpdateInstanceTypeOfferings(ctx))
		types, err := provider.List(ctx, class)
		require.NoError(t, err)
		w.types[class.Name], w.images[class.Name] = types, w.imagesOf(t, class)
	}
	return w
}

// installation is the same world as our side takes it.
func (w *world) installation(t testing.TB, objects []manifest.Object) fit.Installation {
	version, err := release.Parse(release.Default)
	require.NoError(t, err)
	in := fit.Installation{
		Target: release.Target{Karpenter: version, Region: w.region}, Zones: map[string][]string{},
		HelmValues: map[string]any{"settings": *convert[map[string]any](t, w.settings)},
	}
	for _, class := range w.classes {
		in.Objects, in.Zones[class.Metadata.Name] = append(in.Objects, class), w.zones
	}
	in.Objects = append(in.Objects, objects...)
	return in
}

// imagesOf has Karpenter resolve a class's alias, in a parameter store that has every image that it asks for.
func (w *world) imagesOf(t testing.TB, class *awsv1.EC2NodeClass) (images []awsv1.AMI) {
	alias := class.Alias()
	if alias == nil && manifest.IsWindows(class.AMIFamily()) {
		alias = &awsv1.Alias{Family: class.AMIFamily(), Version: "latest"} // No Windows image is for Arm, whoever built it.
	}
	if alias == nil {
		return nil
	}
	query, err := amifamily.GetAMIFamily(alias.Family, nil).DescribeImageQuery(w.ctx, echoStore{}, "1.32", alias.Version)
	require.NoError(t, err)
	for id, variants := range query.KnownRequirements {
		for _, variant := range variants {
			image := awsv1.AMI{ID: id, Requirements: []corev1.NodeSelectorRequirement{{
				Key: corev1.LabelArchStable, Operator: corev1.NodeSelectorOpIn, Values: []string{either(strings.Contains(id, "arm64"), "arm64", "amd64")},
			}}}
			for _, r := range variant {
				image.Requirements = append(image.Requirements, corev1.NodeSelectorRequirement{Key: r.Key, Operator: r.Operator(), Values: r.Values()})
			}
			images = append(images, image)
		}
	}
	return images
}

// withImage returns the types for which Karpenter finds an image as it launches.
func (w *world) withImage(class string, types []*cloudprovider.InstanceType) (left []*cloudprovider.InstanceType) {
	if w.images[class] == nil {
		return types
	}
	for _, some := range amifamily.MapToInstanceTypes(types, w.images[class]) {
		left = append(left, some...)
	}
	return left
}

// echoStore answers with the parameter's name, which says what the image is for.
type echoStore struct{}

func (echoStore) Get(_ context.Context, p ssm.Parameter) (string, error) { return p.Name, nil }

// unlistedPrice is for the types that us-east-1 lacks, whose price a live controller would get from AWS.
const unlistedPrice = 1e6

// listPrices are Karpenter's own list prices, for Spot too.
type listPrices struct{ pricing.Provider }

func (p listPrices) OnDemandPrice(name ec2types.InstanceType) (float64, bool) {
	price, ok := p.Provider.OnDemandPrice(name)
	return either(ok, price, unlistedPrice), true
}

func (p listPrices) SpotPrice(name ec2types.InstanceType, _ string) (float64, bool) {
	return p.OnDemandPrice(name)
}

func convert[To any](t testing.TB, from any) *To {
	var to To
	require.NoError(t, json.Unmarshal(asJSON(t, from), &to))
	return &to
}

func asJSON(t testing.TB, value any) []byte {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return text
}
