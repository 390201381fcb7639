# Each target installs what it needs into .tools. ARGS go to bench, fuzz, e2e and release-check.
EXAMPLE ?= quickstart

# UPSTREAM is a folder of Karpenter's own files. CONTRIBUTING.md says how to fill it.
export KARPENTER_UPSTREAM := $(abspath $(UPSTREAM))

TOOLS := .tools
CONFORMANCE_MODULES := conformance
MODULES := . $(CONFORMANCE_MODULES)

GOLANGCI_LINT_VERSION := 2.12.2
APIDIFF_VERSION := v0.0.0-20261121134650-e1094eeca1b5
GOVULNCHECK_VERSION := v1.10.0

MOTO ?= $(TOOLS)/rehearsal/conda
PROVIDER := github.com/aws/karpenter-provider-aws

NPM_PACKAGES := $(TOOLS)/npm/installed
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint
APIDIFF := $(TOOLS)/apidiff-$(APIDIFF_VERSION)/apidiff
GOVULNCHECK := $(TOOLS)/govulncheck-$(GOVULNCHECK_VERSION)/govulncheck
PROMTOOL ?= $(or $(shell command -v promtool),$(TOOLS)/promtool/promtool)

# Nothing here needs AWS, so nothing gets this machine's credentials or a way to reach it.
AWS_SETTINGS := AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_EC2_METADATA_DISABLED AWS_ENDPOINT_URL
unexport $(filter-out $(AWS_SETTINGS),$(filter AWS_% AMAZON_%,$(.VARIABLES))) CDK_DEFAULT_ACCOUNT CDK_DEFAULT_REGION
export AWS_CONFIG_FILE := /dev/null
export AWS_SHARED_CREDENTIALS_FILE := /dev/null
export AWS_EC2_METADATA_DISABLED := true
export AWS_ENDPOINT_URL := http://127.0.0.1:0
export CDK_HOME := $(CURDIR)/$(TOOLS)/cdk-home
export CDK_DISABLE_CLI_TELEMETRY := true
export CDK_DISABLE_VERSION_CHECK := true
export JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION := 20

.PHONY: help synth test conformance lint api api-check apidiff release-check instance-table compare-policy install-check e2e bench fuzz vuln

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-15s %s\n", $$1, $$2 }' Makefile

synth: $(NPM_PACKAGES) ## Synthesize examples/quickstart, or EXAMPLE=name, with the CDK CLI
	@test -f "examples/$(EXAMPLE)/cdk.json" || \
		{ echo 'EXAMPLE is "$(EXAMPLE)", want one of: $(patsubst examples/%/cdk.json,%,$(wildcard examples/*/cdk.json))' >&2; exit 1; }
	cd examples/$(EXAMPLE) && rm -rf cdk.out && ../../$(TOOLS)/npm/node_modules/.bin/cdk synth --quiet --no-notices --no-lookups
	@echo "Templates with NodePools:"
	@grep -l 'kind\\":\\"NodePool' examples/$(EXAMPLE)/cdk.out/*.template.json

# Several tests build a program and run it. Go's cache of results does not see a change to that program, hence -count=1.
# Packages start in the order given, and scenario takes longest.
test: ## Test the library and the examples
	go test -count=1 -timeout 30m ./scenario ./...

conformance: $(PROMTOOL) $(if $(UPSTREAM),compare-policy) ## Test against Karpenter's own code and charts; UPSTREAM=folder adds the older lines
	for module in $(CONFORMANCE_MODULES); do PROMTOOL="$(abspath $(PROMTOOL))" go -C $$module test -timeout 30m ./... || failed=1; done; test -z "$$failed"
	@test -n "$(UPSTREAM)" || echo "Not checked, because UPSTREAM is not set: the CRDs and chart values of the Karpenter lines" \
		"that no module here builds, and the IAM policy of every line. CONTRIBUTING.md says how to fill that folder."

lint: $(GOLANGCI_LINT) ## Run gofmt, go mod tidy, go vet and golangci-lint
	@unformatted=$$(find . -name '.?*' -prune -o -name node_modules -prune -o -name '*.go' -exec gofmt -l {} +) && \
		test -z "$$unformatted" || { echo "Run gofmt -w on:" $$unformatted >&2; exit 1; }
	for module in $(MODULES); do \
		(cd $$module && go mod tidy -diff && go vet -tags e2e ./... && "$(abspath $(GOLANGCI_LINT))" run --build-tags e2e ./...) || exit 1; \
	done

api: | $(TOOLS) ## Write API.md
	go run ./tools/apidoc > $(TOOLS)/API.md
	mv $(TOOLS)/API.md API.md

api-check: | $(TOOLS) ## Fail if API.md is stale
	go run ./tools/apidoc > $(TOOLS)/API.md
	@diff -u API.md $(TOOLS)/API.md || { echo "API.md is stale: run make api." >&2; exit 1; }

apidiff: $(APIDIFF) ## Fail on an incompatible change to the last release's API that api/intended-api.txt lacks
	api/compare "$(abspath $(APIDIFF))"

instance-table: | $(TOOLS) ## Write the table of instance types from the rehearsal's moto and Karpenter's module, and verify it
	@test -d $(MOTO)/conda-meta || { echo "moto is not installed: run make e2e once, or give MOTO=<a conda environment that has it>." >&2; exit 1; }
	go -C conformance mod download $(PROVIDER)
	go run ./tools/instancetable -conda $(MOTO) -karpenter "$$(go -C conformance list -m -f '{{.Dir}}' $(PROVIDER))" > $(TOOLS)/table.csv
	mv $(TOOLS)/table.csv internal/instance/table.csv
	go -C conformance test ./launch -run Provider -moto $(abspath $(MOTO))

release-check: ## Hold an upgrade from each release to api/intended.yaml; EXACT=1 compares every byte with HEAD, or AGAINST=commit
	go run ./tools/releasecheck $(if $(filter-out 0,$(EXACT)),-exact) $(if $(AGAINST),-against "$(AGAINST)") $(ARGS)

compare-policy: ## Compare our IAM policy with Karpenter's: UPSTREAM=folder, or TEMPLATE=cloudformation.yaml VERSION=1.14.1
	@test -n "$(if $(TEMPLATE),$(VERSION),$(UPSTREAM))" || \
		{ echo "Usage: make $@ UPSTREAM=folder, or make $@ TEMPLATE=cloudformation.yaml VERSION=1.14.1" >&2; exit 1; }
	go run ./tools/comparepolicy $(if $(TEMPLATE),-version "$(VERSION)" "$(TEMPLATE)","$(UPSTREAM)")

install-check: ## Use the module from another one, by a module zip and by a git URL
	tools/installcheck/run

e2e: ## Rehearse a stack's life against the real controller
	conformance/rehearsal/run $(ARGS)

bench: ## Measure synthesis and the command; ARGS=-command, -trips or '-rounds 15 -cases provisioners=3' choose a part
	go run ./tools/bench $(ARGS)

fuzz: ## Fuzz the YAML importer for five minutes, or ARGS='-fuzztime 30s'
	go test ./internal/migrate -run '^$$' -fuzz '^FuzzRead$$' -fuzztime 5m $(ARGS)

vuln: $(GOVULNCHECK) ## Look for known vulnerabilities; VULNDB=file:///dir reads a local database
	$(GOVULNCHECK) $(if $(VULNDB),-db "$(VULNDB)") ./...

$(TOOLS):
	mkdir -p $@

# The CLI holds Go templates that do not compile, so it goes where ./... does not look.
# The layer's peer dependency is the whole CDK for JavaScript, which its zip file does not need.
$(NPM_PACKAGES): examples/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	npm install --prefix $(@D) --legacy-peer-deps --ignore-scripts --no-package-lock --no-audit --no-fund
	touch $@

$(GOLANGCI_LINT):
	@command -v micromamba > /dev/null || { echo "Install micromamba, or install golangci-lint $(GOLANGCI_LINT_VERSION)" \
		"(https://golangci-lint.run) and run: make lint GOLANGCI_LINT=/path/to/golangci-lint" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(abspath $(@D)/..)" --override-channels --channel conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION)

$(APIDIFF):
	GOBIN="$(abspath $(@D))" go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

$(GOVULNCHECK):
	GOBIN="$(abspath $(@D))" go install golang.org/x/vuln/cmd/govulncheck@$(GOVULNCHECK_VERSION)

$(TOOLS)/promtool/promtool:
	tools/promtool/install $@
