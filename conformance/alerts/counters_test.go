package alerts

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	awserrors "github.com/aws/karpenter-provider-aws/pkg/errors"
	"github.com/aws/karpenter-provider-aws/pkg/providers/instance"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	crmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	v1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	providermetrics "sigs.k8s.io/karpenter/pkg/cloudprovider/metrics"
	"sigs.k8s.io/karpenter/pkg/metrics"

	"github.com/cdkkarpenter/cdkkarpenter/internal/prometheus"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

type failingProvider struct{ cloudprovider.CloudProvider }

func (failingProvider) Name() string { return "aws" }

func (failingProvider) Create(context.Context, *v1.NodeClaim) (*v1.NodeClaim, error) {
	return nil, cloudprovider.NewInsufficientCapacityError(errors.New("none left"))
}

// A running controller exports a failure counter only after a failure, so this counts one on each of Karpenter's own.
// A counter panics unless it is given exactly its labels.
func TestFailureCountersAreThoseOfTheSource(t *testing.T) {
	_, err := providermetrics.Decorate(failingProvider{}).Create(t.Context(), &v1.NodeClaim{})
	require.Error(t, err)
	metrics.NodeClaimsDisruptedTotal.Inc(map[string]string{
		metrics.ReasonLabel: registrationTimeoutReason(t), metrics.NodePoolLabel: "web", metrics.CapacityTypeLabel: "spot",
	})
	for _, code := range []string{"VcpuLimitExceeded", "MaxSpotInstanceCountExceeded", "MaxFleetCountExceeded", "InsufficientFreeAddressesInSubnet"} {
		reason, _ := awserrors.ToReasonMessage(errors.New(code))
		instance.InstanceLaunchFailuresTotal.Inc(map[string]string{
			metrics.ReasonLabel: reason, metrics.ZoneLabel: "z", "zone_id": "z1", metrics.CapacityTypeLabel: "spot",
		})
	}

	built, err := release.Parse(release.Default)
	require.NoError(t, err)
	counters := slices.DeleteFunc(prometheus.Metrics(built), func(m prometheus.Metric) bool { return !m.FailureCounter })
	require.Len(t, counters, 3)
	for _, counter := range counters {
		exported := labelValues(t, counter.Name)
		assert.Subset(t, slices.Collect(maps.Keys(exported)), counter.Labels, counter.Name)
		selector := regexp.MustCompile(counter.Name + `\{(\w+)=~?"([^"]+)"\}`).FindStringSubmatch(prometheus.RuleFile(built))
		require.NotNil(t, selector, counter.Name)
		assert.Subset(t, exported[selector[1]], strings.Split(selector[2], "|"), counter.Name)
	}
}

// labelValues returns the values of each label of a counter in the controller's registry.
func labelValues(t *testing.T, counter string) map[string][]string {
	families, err := crmetrics.Registry.Gather()
	require.NoError(t, err)
	values := map[string][]string{}
	for _, family := range families {
		for _, sample := range family.GetMetric() {
			if family.GetName() != counter || sample.GetCounter() == nil {
				continue
			}
			for _, label := range sample.GetLabel() {
				values[label.GetName()] = append(values[label.GetName()], label.GetValue())
			}
		}
	}
	return values
}

// registrationTimeoutReason reads a constant that Karpenter does not export.
func registrationTimeoutReason(t *testing.T) string {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/karpenter").Output()
	require.NoError(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "pkg/controllers/nodeclaim/lifecycle/liveness.go"))
	require.NoError(t, err)
	match := regexp.MustCompile(`registrationTimeoutReason\s+= "(\w+)"`).FindSubmatch(source)
	require.NotNil(t, match)
	return string(match[1])
}
