// Package drift holds the comparison of two manifests to Karpenter's own hashes and drift controller.
package drift
