package rule

// GroupLaunch rules are about what a pool can launch, and about the workloads that are fitted to pools.
var GroupLaunch = Group{43, "What a pool launches"}

// The rules of GroupLaunch.
var (
	Workload = refuse("workload", GroupLaunch, "A workload to be fitted that Kubernetes would refuse, such as one without containers, or with a request that is no quantity")
)
