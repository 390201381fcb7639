// Package conformance holds the library to upstream: Karpenter's CRDs, its runtime checks and its charts.
//
// It is a module of its own so that users compile no Kubernetes or Karpenter package.
package conformance
