package kube

// Node is a node that has registered.
type Node struct {
	Meta   `json:"metadata"`
	Spec   NodeSpec   `json:"spec"`
	Status NodeStatus `json:"status,omitzero"`
}

// NodeSpec ties a node to its instance, and keeps pods off it.
type NodeSpec struct {
	ProviderID    string  `json:"providerID,omitzero"`
	Taints        []Taint `json:"taints,omitzero"`
	Unschedulable bool    `json:"unschedulable,omitzero"`
}

// NodeStatus is what the kubelet reports.
type NodeStatus struct {
	Capacity    Resources  `json:"capacity,omitzero"`
	Allocatable Resources  `json:"allocatable,omitzero"`
	Conditions  Conditions `json:"conditions,omitzero"`
}

// Taint keeps away the pods that do not tolerate it.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitzero"`
	Effect string `json:"effect"`
}

// NodeClaim is Karpenter's record of a node that it has asked for.
type NodeClaim struct {
	Meta   `json:"metadata"`
	Spec   NodeClaimSpec   `json:"spec"`
	Status NodeClaimStatus `json:"status,omitzero"`
}

// NodeClaimSpec is what a claim took from its pool when it was made.
type NodeClaimSpec struct {
	NodeClassRef           ClassReference       `json:"nodeClassRef"`
	Requirements           []Requirement        `json:"requirements,omitzero"`
	Resources              ResourceRequirements `json:"resources,omitzero"`
	Taints                 []Taint              `json:"taints,omitzero"`
	StartupTaints          []Taint              `json:"startupTaints,omitzero"`
	ExpireAfter            string               `json:"expireAfter,omitzero"`
	TerminationGracePeriod string               `json:"terminationGracePeriod,omitzero"`
}

// ClassReference names a node class.
type ClassReference struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

// NodeClaimStatus is what became of a claim.
type NodeClaimStatus struct {
	NodeName    string     `json:"nodeName,omitzero"`
	ProviderID  string     `json:"providerID,omitzero"`
	ImageID     string     `json:"imageID,omitzero"`
	Capacity    Resources  `json:"capacity,omitzero"`
	Allocatable Resources  `json:"allocatable,omitzero"`
	Conditions  Conditions `json:"conditions,omitzero"`
}

// Status is what Karpenter says of a pool or a class. Each has only its own fields.
type Status struct {
	Conditions Conditions `json:"conditions,omitzero"`
	// Resources are what a pool's nodes use of its limits.
	Resources Resources `json:"resources,omitzero"`

	AMIs                 []Image       `json:"amis,omitzero"`
	Subnets              []Subnet      `json:"subnets,omitzero"`
	CapacityReservations []Reservation `json:"capacityReservations,omitzero"`
}

// Image is an AMI that a class has selected, and the nodes that it suits.
type Image struct {
	ID           string        `json:"id"`
	Name         string        `json:"name,omitzero"`
	Requirements []Requirement `json:"requirements,omitzero"`
}

// Subnet is a subnet that a class has selected.
type Subnet struct {
	ID     string `json:"id"`
	Zone   string `json:"zone"`
	ZoneID string `json:"zoneID,omitzero"`
}

// Reservation is a capacity reservation that a class has selected.
type Reservation struct {
	ID               string `json:"id"`
	AvailabilityZone string `json:"availabilityZone"`
	InstanceType     string `json:"instanceType"`
	ReservationType  string `json:"reservationType,omitzero"`
	State            string `json:"state,omitzero"`
}
