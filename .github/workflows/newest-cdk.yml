# Users resolve a newer CDK than go.mod pins, so this looks for a break before they meet it.
name: Newest CDK

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # release-check reads released commits
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Require the newest CDK
        run: |
          for module in . conformance; do
            go -C "$module" get github.com/aws/aws-cdk-go/awscdk/v2@latest
            go -C "$module" mod tidy
          done
      - run: make --keep-going test conformance release-check vuln
