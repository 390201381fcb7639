// Package conformance holds the library to upstream: Karpenter's CRDs, its runtime checks and its charts.
// The code is that of the default version, and the charts are those of the lines that are built. The CRDs and chart
// values of the other lines are read from a folder: see [Upstream].
//
// It is a module of its own so that users compile no Kubernetes or Karpenter package.
package conformance
