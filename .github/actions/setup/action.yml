name: Set up
description: Installs Go, Node and micromamba, and puts Karpenter's own files in the folder that UPSTREAM names.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: go.mod
        cache-dependency-path: "**/go.sum"
    - uses: actions/setup-node@v6
      with:
        node-version: 22
    - uses: mamba-org/setup-micromamba@v2
    - name: Fill the upstream folder
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        CATALOG: https://raw.githubusercontent.com/datreeio/CRDs-catalog/7b1e26ef9deea49293714d204c1a2270aab1178f
      run: |
        git clone --quiet --bare --filter=blob:none https://github.com/aws/karpenter-provider-aws karpenter
        "$GITHUB_WORKSPACE/tools/upstream/fill" karpenter upstream
        curl --fail --silent --show-error --create-dirs --output upstream/auto-mode/nodeclass_v1.json \
          "$CATALOG/eks.amazonaws.com/nodeclass_v1.json"
        echo "UPSTREAM=$PWD/upstream" >> "$GITHUB_ENV"
