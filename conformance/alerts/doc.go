// Package alerts holds the Prometheus rules to promtool, and their failure counters to Karpenter's source.
package alerts
