package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/chart"
	"github.com/cdkkarpenter/cdkkarpenter/internal/prometheus"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

func TestChartMakesAServiceMonitorWhereTheOperatorIsInstalled(t *testing.T) {
	for _, line := range release.Lines {
		v := release.Version{Minor: line.Minor}
		if !IsBuilt(v) {
			continue
		}
		t.Run(fmt.Sprint("1.", line.Minor), func(t *testing.T) {
			merged, problems := chart.Values(chartSettings(v), prometheus.ChartValues(map[string]string{"release": "main"}))
			require.Empty(t, problems)
			monitors := func(apis ...string) []map[string]any {
				objects, err := RenderChart(v, "karpenter", "karpenter", "kube-system", merged, apis...)
				require.NoError(t, err)
				return slices.DeleteFunc(objects, func(o map[string]any) bool { return o["kind"] != "ServiceMonitor" })
			}

			assert.Empty(t, monitors(), "the docs warn of this")
			made := monitors("monitoring.coreos.com/v1")
			require.Len(t, made, 1)
			assert.Equal(t, "main", values.Get(made[0], "metadata", "labels", "release"))
		})
	}
}
