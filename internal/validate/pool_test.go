package validate

import "github.com/cdkkarpenter/cdkkarpenter/internal/rule"

func budgets(list string) string {
	return "pool.spec.disruption: {consolidateAfter: 0s, budgets: [{nodes: 10%}, " + list + "]}"
}

var poolCases = []ruleCase{
	{rule.ObjectName, `pool.metadata.name: «Batch|batch»`, "metadata.name", `"Batch"`},
	{rule.ObjectName, `pool.metadata.name: «""|a»`, "metadata.name", "lower-case"},
	{rule.ObjectName, `pool.metadata.name: "«${Token[TOKEN.1]}|a»-batch"`, "metadata.name", "deploy time"},
	{rule.ObjectName, `overlay.metadata.name: «a|»` + letters(253), "metadata.name", "253"},
	{rule.NameLength, `pool.metadata.name: «a|»` + letters(63), "metadata.name", "63"},
	{rule.LabelSyntax, `pool.metadata.labels: {team: "«a b|a-b»"}`, `metadata.labels["team"]`, `"a b"`},
	{rule.LabelSyntax, `class.metadata.labels: {«a/b/c|a/b»: x}`, `metadata.labels["a/b/c"]`, "domain"},
	{rule.Annotation, `pool.spec.template.metadata.annotations: {"«my note|Example.org/Note»": "any text"}`, `annotations["my note"]`, "key"},
	{rule.Annotation, `pool.metadata.annotations: {a: «a|»` + letters(256<<10-1) + `}`, "metadata.annotations", "262144"},

	{rule.ClassRef, `node.nodeClassRef.group: karpenter.k8s.aws«/v1|»`, "group", `want "karpenter.k8s.aws"`},
	{rule.ClassRef, `node.nodeClassRef.kind: «""|EC2NodeClass»`, "kind", "EC2NodeClass"},
	{rule.ClassRef, `node.nodeClassRef.name: «""|class»`, "nodeClassRef.name", "no name"},
	{rule.ClassRef, `node.nodeClassRef.name: "«${Token[TOKEN.1]}|class»"`, "nodeClassRef.name", "literal"},
	{rule.ClassKind, `node.nodeClassRef.kind: «Ec2|EC2»NodeClass`, "kind", "EC2NodeClass"},
	{rule.AutoMode, `node.nodeClassRef: «{group: eks.amazonaws.com, kind: NodeClass, name: default}|{group: karpenter.k8s.aws, kind: EC2NodeClass, name: class}»`, "nodeClassRef", "Auto Mode"},

	{rule.Taint, `node.taints: [{key: «""|a», effect: NoSchedule}]`, "taints[0].key", `""`},
	{rule.Taint, `node.taints: [{key: a, value: "«b c|b»", effect: NoSchedule}]`, "taints[0].value", `"b c"`},
	{rule.Taint, `node.taints: [{key: a, effect: NoSchedule, timeAdded: "2026-01-31T«1|01»:00:00Z"}]`, "timeAdded", "time"},
	{rule.TaintValue, `node.taints: [{key: a, value: «b/c|b.c», effect: NoSchedule}]`, "taints[0].value", `"b/c"`},
	{rule.Enum, `node.startupTaints: [{key: a, effect: «NO_SCHEDULE|NoSchedule»}]`, "startupTaints[0].effect", `did you mean "NoSchedule"`},
	{rule.Enum, `node.taints: [{key: a«|, effect: NoExecute»}]`, "effect", "NoExecute"},
	{rule.DuplicateTaint, `node.taints: [{key: a, effect: NoSchedule}], node.startupTaints: [{key: a, value: b, effect: «NoSchedule|NoExecute»}]`, "startupTaints[0]", `"a"`},

	{rule.Duration, `node.expireAfter: «30d|720h»`, "expireAfter", `want "720h"`},
	{rule.Duration, `node.expireAfter: «1w12h|180h»`, "expireAfter", `want "180h"`},
	{rule.Duration, `node.expireAfter: «1.5h|1h30m»`, "expireAfter", `want "90m"`},
	{rule.Duration, `node.expireAfter: «never|Never»`, "expireAfter", `want "Never"`},
	{rule.Duration, `node.terminationGracePeriod: «Never|0s»`, "terminationGracePeriod", "leave it out"},
	{rule.Overflow, `node.expireAfter: «2562048h|2562047h»`, "expireAfter", "292 years"},
	{rule.InstantExpiry, `node.expireAfter: «0s|1h»`, "expireAfter", "Never"},

	{rule.NumberRange, `pool.spec.weight: «0|1»`, "weight", "from 1 to 100"},
	{rule.NumberRange, `pool.spec.weight: «101|100»`, "weight", "101"},
	{rule.NumberRange, `pool.spec.weight: «1.5|2»`, "weight", "1.5"},
	{rule.NumberRange, `pool.spec.replicas: «-1|0»`, "replicas", "from 0"},
	{rule.Overflow, `pool.spec.replicas: «2147483648|2147483647»`, "replicas", "2147483647"},
	{rule.StaticPool, `pool.spec.replicas: 2, pool.spec.weight: «1|null»`, "weight", "replicas"},
	{rule.StaticPool, `pool.spec.replicas: 2, pool.spec.limits: {«cpu|nodes»: "4"}`, `limits["cpu"]`, "nodes"},
	{rule.Quantity, `pool.spec.limits: {memory: «64GB|64G»}`, `limits["memory"]`, `"64GB"`},
	{rule.QuantityRange, `pool.spec.limits: {cpu: "«-1|0»"}`, `limits["cpu"]`, "zero or more"},
	{rule.QuantityRange, `pool.spec.limits: {cpu: "«1e1.5|1e2»"}`, `limits["cpu"]`, "exponent"},
	{rule.UnknownLimit, `pool.spec.limits: {«mem|memory»: 64Gi}`, `limits["mem"]`, `"memory"`},
	{rule.UnknownLimit, `pool.spec.limits: {«nvidia.com/gpus|example.org/dongle»: "4", hugepages-2Mi: 1Gi}`, `gpus"]`, `did you mean "nvidia.com/gpu"`},
	{rule.UnknownLimit, `pool.spec.limits: {«|nvidia.com/»gpu: "4"}`, `limits["gpu"]`, `did you mean "nvidia.com/gpu"`},
	{rule.CappedReplicas, `pool.spec.replicas: «5|4», pool.spec.limits: {nodes: "4"}`, `limits["nodes"]`, "its 5 replicas"},
	{rule.IgnoredSetting, `karpenter: «1.10.2|1.11.0», pool.spec.limits: {nodes: "4"}`, `limits["nodes"]`, "1.11 and later apply it"},
	{rule.IgnoredSetting, `karpenter: 1.10.2, pool.spec.limits: {nodes: "4"}«|, pool.spec.replicas: 2»`, `limits["nodes"]`, "without replicas"},
	{rule.LimitUnit, `pool.spec.limits: {cpu: «1000Gi|1k»}`, `limits["cpu"]`, "cores"},
	{rule.LimitUnit, `pool.spec.limits: {memory: "1000«|Gi»"}`, `limits["memory"]`, "1000 bytes"},

	{rule.Required, `pool.spec.disruption: {consolidationPolicy: WhenEmpty«|, consolidateAfter: Never»}`, "consolidateAfter", "0s"},
	{rule.Enum, `pool.spec.disruption: {consolidationPolicy: When«|EmptyOr»Underutilized, consolidateAfter: 0s}`, "consolidationPolicy", `want "WhenEmptyOrUnderutilized", which is its name in v1`},
	{rule.TooMany, budgets(entries(49, `{nodes: "#"}`) + `«, {}|»`), "budgets", "50"},
	{rule.Budget, budgets(`{nodes: «101|100»%}`), "budgets[1].nodes", `"101%"`},
	{rule.QuantityRange, budgets(`{nodes: "214748364«8|7»"}`), "nodes", "100%"},
	{rule.Budget, budgets(`{schedule: "@daily"«|, duration: 1h»}`), "duration", "needs a duration"},
	{rule.Budget, budgets(`{duration: 1h«|, schedule: "@daily"»}`), "schedule", "needs a schedule"},
	{rule.Budget, `karpenter: «1.13.0|1.12.0», ` + budgets(`{reasons: [Empty, Empty]}`), "reasons[1]", "once"},
	{rule.Enum, budgets(`{reasons: [«Expired|Drifted»]}`), "reasons[0]", "Drifted"},
	{rule.IgnoredSetting, budgets(`{reasons: «[]|null»}`), "reasons", "never applies"},
	{rule.Duration, budgets(`{schedule: "@daily", duration: «3600s|1h0m0s»}`), "duration", `want "1h"`},
	{rule.IgnoredSetting, budgets(`{schedule: "@daily", duration: «0m|1m»}`), "duration", "never applies"},
	{rule.BudgetSchedule, budgets(`{schedule: "0 0 * * «7|6»", duration: 1h}`), "schedule", "0-6"},
	{rule.BudgetSchedule, budgets(`{schedule: "«TZ=Europe/Paris |»0 9 * * *", duration: 1h}`), "schedule", "UTC"},
	{rule.BudgetSchedule, budgets(`{schedule: "«@every 1h|@hourly»", duration: 1m}`), "schedule", "macro"},
	{rule.NoBudget, `pool.spec.disruption: {consolidateAfter: 0s, budgets: «[]|null»}`, "budgets", "default of 10%"},
	{rule.ScheduledBudgets, `pool.spec.disruption: {consolidateAfter: 0s, budgets: [{nodes: "0", schedule: "@daily", duration: 8h}«|, {nodes: 10%}»]}`, "budgets", "UTC"},
}
