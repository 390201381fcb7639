// Package conformance holds the library to upstream: Karpenter's CRDs, its runtime checks and its charts.
// The code is that of the default version; the CRDs and charts are also those of every other known line.
//
// It is a module of its own so that users compile no Kubernetes or Karpenter package.
package conformance
