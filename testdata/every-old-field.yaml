# Each field of the old API versions that has a place in v1.
apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata: {name: full}
spec:
  providerRef: {apiVersion: karpenter.k8s.aws/v1alpha1, kind: AWSNodeTemplate, name: full}
  weight: 10
  labels: {release: 1.10}
  annotations: {karpenter.sh/do-not-consolidate: true}
  taints: [{key: example.org/batch, value: "yes", effect: NoSchedule}]
  startupTaints: [{key: example.org/starting, effect: NoExecute}]
  requirements:
    - {key: karpenter.k8s.aws/instance.cpu, operator: In, values: [4, 8]}
    - {key: node.k8s.aws/capacity-type, operator: In, values: [spot]}
    - {key: karpenter.k8s.aws/instance-accelerator-name, operator: In, values: [inferentia]}
  limits:
    resources: {cpu: 100, memory: 1Ti}
  ttlSecondsAfterEmpty: 90
  ttlSecondsUntilExpired: 2592000
  kubeletConfiguration:
    containerRuntime: containerd
    clusterDNS: [10.100.0.10]
    maxPods: 110
    podsPerCore: 8
    systemReserved: {cpu: 1, memory: 100Mi}
    kubeReserved: {cpu: 0.5, ephemeral-storage: 3Gi}
    evictionHard: {memory.available: 5%}
    evictionSoft: {memory.available: 10%}
    evictionSoftGracePeriod: {memory.available: 1m}
    evictionMaxPodGracePeriod: 60
    imageGCHighThresholdPercent: 85
    imageGCLowThresholdPercent: 80
    cpuCFSQuota: false
---
apiVersion: karpenter.k8s.aws/v1alpha1
kind: AWSNodeTemplate
metadata: {name: full}
spec:
  amiFamily: AL2
  amiSelector: {"aws::name": base-*, "aws::owners": "self,012345678901"}
  instanceProfile: nodes
  context: reserved-context
  subnetSelector: {karpenter.sh/discovery: "${CLUSTER_NAME}"}
  securityGroupSelector: {Name: "nodes,ssh"}
  tags: {CostCenter: 007}
  detailedMonitoring: true
  metadataOptions: {httpEndpoint: enabled, httpProtocolIPv6: disabled, httpPutResponseHopLimit: 3, httpTokens: optional}
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs:
        volumeSize: 51200Mi
        volumeType: gp3
        iops: 4000
        throughput: 250
        encrypted: true
        kmsKeyID: alias/nodes
        snapshotID: snap-0123456789abcdef0
        deleteOnTermination: true
  userData: |
    #!/bin/bash
    echo ready
---
apiVersion: karpenter.sh/v1alpha3
kind: Provisioner
metadata: {name: settings}
spec:
  cluster: {name: demo, endpoint: "https://cluster.example.org", caBundle: ""}
  ttlSecondsUntilExpired: 3600
  labels:
    node.k8s.aws/capacity-type: spot
    node.k8s.aws/subnet-name: private-*
    node.k8s.aws/subnet-tag-key: nodes
    node.k8s.aws/security-group-name: nodes
    node.k8s.aws/security-group-tag-key: nodes
---
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: ubuntu}
spec:
  weight: 5
  limits: {cpu: 10}
  disruption:
    consolidationPolicy: WhenEmpty
    consolidateAfter: 30s
    expireAfter: Never
    budgets: [{nodes: 0, schedule: "0 9 * * mon-fri", duration: 8h}]
  template:
    metadata: {labels: {team: maps}}
    spec:
      nodeClassRef: {apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass, name: ubuntu}
      requirements: [{key: karpenter.k8s.aws/instance-family, operator: Exists, minValues: 2}]
      resources: {}
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: ubuntu}
spec:
  amiFamily: Ubuntu
  amiSelectorTerms: [{id: ami-0123456789abcdef0}]
  instanceStorePolicy: RAID0
  associatePublicIPAddress: false
