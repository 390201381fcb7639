Parameters:
  Weight: {Type: Number, Default: 10}
  MaxPods: {Type: Number}
Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties: {Name: demo, Version: "1.34"}
  Role:
    Type: AWS::IAM::Role
  Chart:
    Type: Custom::AWSCDK-EKS-HelmChart
    Properties:
      ClusterName: !Ref Cluster
      Chart: karpenter
      Release: karpenter
      Namespace: kube-system
      Version: 1.12.2
      Values: '{"replicas": 2}'
  Class:
    Type: Custom::AWSCDK-EKS-KubernetesResource
    Properties:
      ClusterName: !Ref Cluster
      Manifest: !Sub >-
        [{"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass",
        "metadata": {"name": "default", "labels": {"aws.cdk.eks/prune-c8": ""}},
        "spec": {"role": "${Role}", "amiSelectorTerms": [{"alias": "al2023@v20260512"}], "kubelet": {"maxPods": ${MaxPods}},
        "subnetSelectorTerms": [{"id": "subnet-0123456789abcdef0"}], "securityGroupSelectorTerms": [{"id": "sg-0123456789abcdef0"}]}}]
  Pool:
    Type: Custom::AWSCDK-EKS-KubernetesResource
    Properties:
      ClusterName: !Ref Cluster
      Manifest: !Sub >-
        [{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "web"},
        "spec": {"weight": ${Weight}, "limits": {"cpu": "100"}, "template": {"spec": {
        "nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"},
        "requirements": [{"key": "karpenter.sh/capacity-type", "operator": "In", "values": ["on-demand"]},
        {"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["m5.large"]}]}}}},
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "probe"}, "spec": {"containers": [{"name": "main"}]}}]
