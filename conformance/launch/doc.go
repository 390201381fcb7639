// Package launch holds internal/fit to Karpenter's own provider and scheduler, which its tests run without a server.
package launch
