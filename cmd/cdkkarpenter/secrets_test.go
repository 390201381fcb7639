package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const marker = "PLANTEDmarker7"

// hidingPlaces returns sources that have the marker where a secret may be. Most also have a mistake or an edit right there.
func hidingPlaces(t *testing.T) map[string][]string {
	cluster := edited(t, clusterFile)
	userData := func(family, text string) []string {
		return []string{"a.yaml", edited(t, clusterFile, "al2023@v20260512", family, "  role:", "  userData: "+text+"\n  role:")}
	}
	const al2023, bottlerocket, mime = "al2023@v20260512", "bottlerocket@v1.50.0", `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n`
	const nodeConfig = `apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n`
	beside := func(text string) []string { return []string{"a.yaml", cluster, "b.yaml", text} }
	release := func(values string) []string {
		return beside("{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: k}, " +
			"spec: {chart: {spec: {chart: karpenter, version: 1.14.1}}, values: " + values + "}}")
	}
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  password: "
	kustomized := func(more, text string) []string {
		return append(beside(text), "kustomization.yaml", "resources: [a.yaml, b.yaml]\n"+more)
	}
	template := func(oldAndNew ...string) []string { return []string{"a.yaml", edited(t, templateFile, oldAndNew...)} }
	return map[string][]string{
		"a script":                   userData(al2023, `"#!/bin/bash\nexport KEY=MARKER"`),
		"a script without its start": userData(al2023, `"KEY=MARKER /etc/eks/bootstrap.sh MARKER ${MARKER1} $${x} {{ MARKER }} %{ MARKER }"`),
		"a template's default":       userData(al2023, `"#!/bin/bash\necho {{ .Values.key | default 'MARKER' }}"`),
		"user data that is a list":   userData(al2023, `[MARKER]`),
		"user data, badly indented":  userData(al2023, "|\n    #!/bin/bash\n  export KEY=MARKER\n    x"),
		"user data as a key":         userData(al2023, "|\n    #!/bin/bash\n  curl -u MARKER -H Accept: text"),
		"broken MIME":                userData(al2023, `"`+mime+`MARKER\n\nx\n--B--"`),
		"a MIME type":                userData(al2023, `"`+mime+`Content-Type: text/MARKER; MARKER\n\nx\n--B--"`),
		"a broken NodeConfig":        userData(al2023, `"`+nodeConfig+`  kubelet: *MARKER"`),
		"a NodeConfig's types":       userData(al2023, `"`+nodeConfig+`  kubelet: {flags: MARKER, config: {maxPods: MARKER}}\n  cluster: MARKER"`),
		"a NodeConfig's flags":       userData(al2023, `"`+nodeConfig+`  kubelet: {flags: [--node-labels=a=MARKER, MARKER]}"`),
		"broken TOML":                userData(bottlerocket, `"[settings]\npassword = MARKER"`),
		"TOML's types":               userData(bottlerocket, `"[settings.kubernetes]\nmax-pods = 'MARKER'\ncluster-name = 'MARKER'"`),
		"a script for Bottlerocket":  userData(bottlerocket, `"#!/bin/bash\nMARKER"`),
		"Helm values":                release("{replicas: MARKER, logLevel: MARKER, extra: MARKER, settings: MARKER, controller: {env: [MARKER]}}"),
		"the controller's variables": release("{controller: {env: [{name: RESERVED_ENIS, value: MARKER}, {name: FEATURE_GATES, value: MARKER}]}}"),
		"Helm's settings":            release("{settings: {vmMemoryOverheadPercent: MARKER, reservedENIs: MARKER, featureGates: {nodeOverlay: MARKER}}}"),
		"Helm values in a template":  template(`: 2}`, `: "MARKER", "settings": {"clusterName": "MARKER"}}`),
		"a Secret":                   beside(secret + "MARKER"),
		"a broken Secret":            beside(secret + "MARKER: x\n\tMARKER"),
		"a Secret with an alias":     beside(secret + "*MARKER"),
		"a Secret with a tag":        beside(secret + "!MARKER {a: b}"),
		"a Secret with a stray line": beside(secret + "x\n  {MARKER}: x\n  MARKER: y\n  MARKER: z\nMARKER: 1\nMARKER: 2"),
		"a kustomized Secret":        kustomized("", strings.Replace(secret, "{name: s}", "{}", 1)+"MARKER"),
		"a broken kustomized Secret": kustomized("", secret+"!!int MARKER\n  MARKER"),
		"a generated Secret":         kustomized("secretGenerator: [{name: g, literals: [MARKER]}]", secret+"x"),
		"a patch of a Secret":        kustomized(`patches: [{patch: "password: MARKER"}]`, secret+"x"),
		"a NoEcho default":           template("Default: 10", "NoEcho: true, Default: MARKER", "${Weight}", `"${Weight}"`),
		"a NoEcho key of a mapping":  template("Default: 10", "NoEcho: true, Default: MARKER", `'{"replicas": 2}'`, "!FindInMap [M, !Ref Weight, k]"),
		"--set in a tag":             {"a.yaml", edited(t, clusterFile, "revision: second", `revision: "${GIVEN}"`)},
		"--set in a label":           {"a.yaml", edited(t, clusterFile, "team: shop", `team: "a ${GIVEN}"`)},
		"--set in a selector":        {"a.yaml", edited(t, clusterFile, "kubernetes.io/arch: amd64", `team: "${GIVEN}"`)},
		"--set for a number":         {"a.yaml", edited(t, clusterFile, "weight: 10", "weight: ${GIVEN}")},
	}
}

func TestNoReportHasASecret(t *testing.T) {
	for name, files := range hidingPlaces(t) {
		source := folder(t, mapped(files, func(text string) string { return strings.ReplaceAll(text, "MARKER", marker) })...)
		set := []string{"--set", "GIVEN=" + marker}
		if !strings.HasPrefix(name, "--set") {
			set = nil // which would hide the marker wherever it is
		}
		assert.NotContains(t, invoke(slices.Concat([]string{"render", source}, set)...).err, marker[:7], name)
		for _, args := range [][]string{
			{"check", source}, {"pools", source}, {"fit", source}, {"explain", source}, {"diff", clusterFile, source}, {"diff", source, clusterFile},
		} {
			for _, format := range []string{"text", "markdown", "json"} {
				o := invoke(slices.Concat(args, set, []string{"-o", format})...)
				assert.NotContains(t, o.out+o.err, marker[:7], "%s: %s", name, args[0])
				if o.status == exitCouldNotRun && args[0] != "check" {
					break // such a report has only problems, which check has printed in every format
				}
			}
		}
	}
}

func TestRenderPrintsWhatWasGiven(t *testing.T) {
	o := pipe(edited(t, clusterFile, "  role:", "  userData: echo ${GIVEN}\n  role:"), "render", "-", "--set", "GIVEN="+marker)
	assert.Contains(t, o.out, "userData: echo "+marker)
}

func TestNamesAndTypesAreNoSecrets(t *testing.T) {
	text := edited(t, clusterFile, "name: web", "name: ${TEAM}-web", "m5.xlarge", `"${TYPE}"`)
	o := pipe(text, "pools", "-", "--set", "TEAM=checkout", "--set", "TYPE=c5.xlarge")
	assert.Contains(t, o.out, "NodePool checkout-web")
	assert.Contains(t, o.out, "c5.xlarge")
}

func TestANoEchoNumberIsASecret(t *testing.T) {
	o := pipe(edited(t, templateFile, "Default: 10", "NoEcho: true, Default: 918273"), "check", "-")
	assert.Contains(t, o.out, "spec.weight")
	assert.NotContains(t, o.out, "918273")
}

func TestAShortNoEchoNumberLeavesTheReportReadable(t *testing.T) {
	o := pipe(edited(t, templateFile, "Default: 10", "NoEcho: true, Default: 1"), "pools", "-", "--set", "MaxPods=20")
	assert.Contains(t, o.out, "1930m")
}

func TestHidingLeavesTheFixedWordsOfJSON(t *testing.T) {
	assert.NotEmpty(t, asReport(t, 0, "check", poolsFile, "--set", "LOG=warning").warning("set-unused"))
}
