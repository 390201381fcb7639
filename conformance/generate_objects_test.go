package conformance

import (
	"math/rand/v2"
	"reflect"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/requirement"
)

// fullObjects work, and between them set every field of the CRDs.
func fullObjects() []manifest.Object {
	return []manifest.Object{dynamicPool(), staticPool(), aliasClass(), ownImageClass(), priceOverlay(), capacityOverlay()}
}

func fullMetadata() manifest.Metadata {
	return manifest.Metadata{Name: "full", Labels: map[string]string{"team": "maps"}, Annotations: map[string]string{"example.org/Note": "any text"}}
}

func dynamicPool() *manifest.NodePool {
	return &manifest.NodePool{Metadata: fullMetadata(), Spec: manifest.NodePoolSpec{
		Weight: new(10.0),
		Limits: map[string]string{"cpu": "100", "memory": "400Gi"},
		Disruption: &manifest.Disruption{ConsolidationPolicy: manifest.WhenEmpty, ConsolidateAfter: "1m", Budgets: []manifest.Budget{
			{Nodes: "10%"},
			{Nodes: "0", Reasons: []string{"Drifted", "Empty"}, Schedule: "0 9 * * mon-fri", Duration: "8h"},
		}},
		Template: manifest.NodeTemplate{
			Metadata: manifest.NodeMetadata{Labels: map[string]string{"team": "maps"}, Annotations: map[string]string{"note": "text"}},
			Spec: manifest.NodeSpec{
				NodeClassRef: manifest.ClassRef("full"),
				Requirements: manifest.Requirements{
					{Key: requirement.LabelCapacityType, Operator: manifest.In, Values: []string{"spot", "on-demand"}},
					{Key: requirement.LabelInstanceCategory, Operator: manifest.In, Values: []string{"c", "m", "r"}, MinValues: new(2.0)},
					{Key: requirement.LabelInstanceGeneration, Operator: manifest.Gt, Values: []string{"4"}},
					{Key: "example.org/tier", Operator: manifest.NotIn, Values: []string{"gold"}},
					{Key: requirement.LabelInstanceFamily, Operator: manifest.Exists, MinValues: new(5.0)},
				},
				Taints:                 []manifest.Taint{{Key: "example.org/a", Value: "b", Effect: "NoSchedule", TimeAdded: "2026-01-31T12:00:00Z"}},
				StartupTaints:          []manifest.Taint{{Key: "example.org/a", Value: "c", Effect: "NoExecute", TimeAdded: "2026-01-31T12:00:00Z"}},
				ExpireAfter:            "720h",
				TerminationGracePeriod: "1h30m",
			},
		},
	}}
}

func staticPool() *manifest.NodePool {
	pool := plainPool()
	pool.Spec.Replicas, pool.Spec.Limits = new(3.0), map[string]string{"nodes": "5"}
	pool.Spec.Template.Spec.Requirements = manifest.Requirements{
		{Key: requirement.LabelInstanceType, Operator: manifest.In, Values: []string{"m7g.large", "c7g.large"}},
		{Key: requirement.LabelArch, Operator: manifest.In, Values: []string{"arm64"}},
	}
	return pool
}

func aliasClass() *manifest.EC2NodeClass {
	class := plainClass()
	class.Metadata = fullMetadata()
	s := &class.Spec
	s.UserData = new("[settings.kubernetes]\nkube-api-qps = 30\n")
	s.Tags = map[string]string{"Owner": "maps"}
	s.PlacementGroupSelector = &manifest.PlacementGroupSelector{Name: "racks"}
	s.Kubelet = &manifest.Kubelet{
		ClusterDNS: []string{"10.100.0.10"}, MaxPods: new(58.0), PodsPerCore: new(0.0), CPUCFSQuota: new(true),
		SystemReserved: map[string]string{"cpu": "100m"}, KubeReserved: map[string]string{"memory": "1Gi"},
		EvictionHard: map[string]string{"memory.available": "5%"}, EvictionSoft: map[string]string{"memory.available": "500Mi"},
		EvictionSoftGracePeriod: map[string]string{"memory.available": "1m"}, EvictionMaxPodGracePeriod: new(60.0),
		ImageGCHighThresholdPercent: new(85.0), ImageGCLowThresholdPercent: new(80.0),
	}
	s.BlockDeviceMappings = []manifest.BlockDeviceMapping{
		{DeviceName: "/dev/xvda", EBS: &manifest.EBS{VolumeSize: "4Gi"}},
		{DeviceName: "/dev/xvdb", RootVolume: new(true), EBS: &manifest.EBS{
			VolumeSize: "100Gi", VolumeType: "gp3", IOPS: new(4000.0), Throughput: new(250.0), Encrypted: new(true), KMSKeyID: "alias/nodes",
			SnapshotID: "snap-1", VolumeInitializationRate: new(200.0), DeleteOnTermination: new(true),
		}},
	}
	return class
}

func ownImageClass() *manifest.EC2NodeClass {
	tags := func() map[string]string { return map[string]string{"tier": "*"} }
	return &manifest.EC2NodeClass{Metadata: manifest.Metadata{Name: "own"}, Spec: manifest.EC2NodeClassSpec{
		Role: "nodes", AMIFamily: manifest.AL2023, UserData: new("#!/bin/bash\necho hello\n"), Context: "context",
		AMISelectorTerms:           []manifest.AMITerm{{ID: "ami-1"}, {Name: "eks-*", Owner: "self", Tags: tags()}, {SSMParameter: "/images/eks"}},
		SubnetSelectorTerms:        []manifest.SubnetTerm{{ID: "subnet-1"}, {Tags: tags()}},
		SecurityGroupSelectorTerms: []manifest.SecurityGroupTerm{{ID: "sg-1"}, {Name: "nodes"}, {Tags: tags()}},
		CapacityReservationSelectorTerms: []manifest.CapacityReservationTerm{
			{ID: "cr-1"}, {OwnerID: "111122223333", InstanceMatchCriteria: "open", Tags: tags()},
		},
		PlacementGroupSelector: &manifest.PlacementGroupSelector{ID: "pg-1"},
		InstanceStorePolicy:    "RAID0", DetailedMonitoring: new(true), AssociatePublicIPAddress: new(false), IPPrefixCount: new(1.0),
		MetadataOptions: &manifest.MetadataOptions{HTTPEndpoint: "enabled", HTTPProtocolIPv6: "disabled", HTTPPutResponseHopLimit: new(2.0), HTTPTokens: "required"},
		NetworkInterfaces: []manifest.NetworkInterface{
			{NetworkCardIndex: new(0.0), DeviceIndex: new(0.0), InterfaceType: "interface"},
			{NetworkCardIndex: new(0.0), DeviceIndex: new(1.0), InterfaceType: "efa-only"},
		},
		ConnectionTracking: &manifest.ConnectionTracking{TCPEstablishedTimeout: new(600.0), UDPStreamTimeout: new(120.0), UDPTimeout: new(45.0)},
		CPUOptions:         &manifest.CPUOptions{NestedVirtualization: "enabled"},
	}}
}

func priceOverlay() *manifest.NodeOverlay {
	return &manifest.NodeOverlay{Metadata: fullMetadata(), Spec: manifest.NodeOverlaySpec{
		Price: "0.25", Weight: new(10.0),
		Requirements: manifest.Requirements{
			{Key: requirement.LabelInstanceCPU, Operator: manifest.Lte, Values: []string{"8"}},
			{Key: "example.org/tier", Operator: manifest.NotIn, Values: []string{"gold"}},
		},
	}}
}

func capacityOverlay() *manifest.NodeOverlay {
	return &manifest.NodeOverlay{Metadata: manifest.Metadata{Name: "capacity"}, Spec: manifest.NodeOverlaySpec{
		PriceAdjustment: "-10%", Capacity: map[string]string{"hugepages-2Mi": "1Gi"},
	}}
}

// slot is a place in an object that can be changed, set or not. Its path is as in apiServer.fields.
type slot struct {
	path  string
	value reflect.Value
}

func slotsOf(o manifest.Object) []slot {
	var slots []slot
	var walk func(path string, v reflect.Value)
	walk = func(path string, v reflect.Value) {
		if v.Kind() != reflect.Struct {
			slots = append(slots, slot{path, v})
		}
		switch v = reflect.Indirect(v); v.Kind() {
		case reflect.Struct:
			for f, child := range v.Fields() {
				walk(path+"."+jsonName(f), child)
			}
		case reflect.Slice:
			for i := range min(v.Len(), 5) {
				walk(path+"[]", v.Index(i))
			}
		}
	}
	walk(string(o.Kind()), reflect.ValueOf(o).Elem())
	return slots
}

// randomObject is a full object, now and then with some of its optional parts left out.
func randomObject(r *rand.Rand) manifest.Object {
	o := pick(r, fullObjects())
	if r.IntN(2) == 0 {
		return o
	}
	for _, s := range slotsOf(o) {
		if kind := s.value.Kind(); (kind == reflect.Pointer || kind == reflect.Map) && r.IntN(6) == 0 {
			s.value.SetZero()
		}
	}
	return o
}

func pick[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }
