version: 2
updates:
  - package-ecosystem: gomod
    directories: [/, /conformance]
    schedule:
      interval: monthly
    groups:
      go:
        patterns: ["*"]
    ignore:
      # These move together, by the steps for a new Karpenter version in CONTRIBUTING.md.
      - dependency-name: github.com/aws/karpenter-provider-aws
      - dependency-name: sigs.k8s.io/*
      - dependency-name: k8s.io/*
      - dependency-name: helm.sh/*
  - package-ecosystem: npm
    directory: /examples
    schedule:
      interval: monthly
  - package-ecosystem: github-actions
    directories: [/, /.github/actions/setup]
    schedule:
      interval: monthly
