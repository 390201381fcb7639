// Package migrate reads manifests of every Karpenter API version into the v1 model, and keeps their meaning.
package migrate
