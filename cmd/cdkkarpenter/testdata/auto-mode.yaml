apiVersion: eks.amazonaws.com/v1
kind: NodeClass
metadata:
  name: edge
spec:
  role: edge-nodes
  subnetSelectorTerms: [{id: subnet-0aaaaaaaaaaaaaaaa}]
  securityGroupSelectorTerms: [{id: sg-0cccccccccccccccc}]
  ephemeralStorage: {size: 100Gi}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: burst
spec:
  template:
    spec:
      nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: edge}
      expireAfter: 480h
      requirements:
        - {key: eks.amazonaws.com/instance-family, operator: In, values: [t3]}
