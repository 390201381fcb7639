// Package cdkkarpenter puts Karpenter on an EKS cluster from an AWS CDK app.
//
// [NewKarpenter] creates the roles, the interruption queue and the Helm releases. Pools and classes then come in
// by any of four ways, which share one set of checks:
//
//   - AddNodePool, AddEC2NodeClass and AddNodeOverlay: all of Karpenter v1, typed.
//   - AddProvisioner: a pool and its class from a few settings.
//   - AddYaml and AddYamlFile: manifests of any Karpenter API version.
//   - AddNodegroupPool: the options of a managed node group.
//
// # Conventions
//
// Types follow the CDK's Go bindings: scalars are pointers, and nil means the default. Any value but a name or a
// version may be one that is only known at deploy time. It then goes unchecked, and must hold no quote, backslash or newline,
// because the CDK splices it into JSON text unescaped.
//
// # Mistakes
//
// NewKarpenter panics with an error when its props leave it nothing to build on. Every other mistake is collected,
// and synthesis fails with all of them at once. What is merely risky is a warning with an id of the form
// "cdkkarpenter:<rule>", which Annotations.AcknowledgeWarning silences.
package cdkkarpenter
