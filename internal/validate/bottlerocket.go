package validate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// tomlType is a type that Karpenter demands of some settings.
type tomlType struct {
	name string
	fits func(toml.MetaData, toml.Primitive) bool
	// keys are those settings, under settings.kubernetes.
	keys string
}

func decodes[T any](meta toml.MetaData, value toml.Primitive) bool {
	return meta.PrimitiveDecode(value, new(T)) == nil
}

func tableOf[T any](meta toml.MetaData, value toml.Primitive) bool {
	return decodes[struct{}](meta, value) && decodes[map[string]T](meta, value) // Anything decodes into an empty map.
}

type (
	staticPod struct {
		Enabled  bool
		Manifest string
	}
	credentialProvider struct {
		Enabled       bool
		CacheDuration string   `toml:"cache-duration"`
		ImagePatterns []string `toml:"image-patterns"`
		Environment   map[string]string
	}
	topologyOptions struct {
		PreferClosest bool `toml:"prefer-closest-numa-nodes"`
		MaxAllowable  int  `toml:"max-allowable-numa-nodes"`
	}
	bootstrapCommand struct {
		Commands  [][]string
		Mode      string
		Essential bool
	}
)

// bottlerocketTypes are Karpenter's, which for some settings are narrower than Bottlerocket's own.
var bottlerocketTypes = []tomlType{
	{"a string", decodes[string], `api-server cloud-provider cluster-certificate cluster-name cluster-dns-ip cluster-domain
		container-log-max-size container-log-monitor-interval cpu-manager-policy cpu-manager-reconcile-period
		hostname-override-source image-gc-high-threshold-percent image-gc-low-threshold-percent memory-manager-policy
		shutdown-grace-period shutdown-grace-period-for-critical-pods topology-manager-policy topology-manager-scope`},
	{"a whole number", decodes[int], `container-log-max-files container-log-max-workers event-burst event-qps
		eviction-max-pod-grace-period ids-per-pod kube-api-burst kube-api-qps max-pods pod-pids-limit registry-burst registry-qps`},
	{"a whole number, zero or more", decodes[uint32], `log-level`},
	{"true or false", decodes[bool], `cpu-cfs-quota-enforced device-ownership-from-security-context seccomp-default
		server-tls-bootstrap single-process-oom-kill`},
	{"a list of strings", decodes[[]string], `allowed-unsafe-sysctls cpu-manager-policy-options`},
	{"a table of strings, with quotes around each key that has a dot", tableOf[string], `eviction-hard eviction-soft eviction-soft-grace-period kube-reserved node-labels system-reserved`},
	{"a table of lists of strings", tableOf[[]string], `node-taints`},
	{"tables with a boolean enabled and a string manifest", tableOf[staticPod], `static-pods`},
	{"tables with a boolean enabled, a string cache-duration and a list image-patterns", tableOf[credentialProvider], `credential-providers`},
	{"a table with a boolean prefer-closest-numa-nodes and a number max-allowable-numa-nodes", decodes[topologyOptions], `topology-manager-policy-options`},
}

// bottlerocket reads the user data as Karpenter does, and returns the settings and their size after Karpenter has rewritten them.
func (c *checker) bottlerocket(text string) (whole map[string]any, size int, err error) {
	outline := outlineTOML(text)
	if outline.depth > maxTOMLDepth {
		return nil, 0, fmt.Errorf("got keys or brackets nested deeper than %d levels, want Bottlerocket's settings in TOML", maxTOMLDepth)
	}
	var known struct {
		Settings struct {
			Kubernetes map[string]toml.Primitive   `toml:"kubernetes"`
			Commands   map[string]bootstrapCommand `toml:"bootstrap-commands"`
		} `toml:"settings"`
	}
	// The parser's own words quote the text, which may be a secret.
	if err := toml.Unmarshal([]byte(text), &whole); err != nil {
		mistake, _ := errors.AsType[toml.ParseError](err)
		return nil, 0, fmt.Errorf("want Bottlerocket's settings in TOML (it runs no script): line %d is not valid TOML, or repeats a key", mistake.Position.Line)
	}
	meta, err := toml.Decode(text, &known)
	if err != nil {
		return nil, 0, errors.New("got a value of the wrong type, want settings as a table, and in each bootstrap command a list of " +
			"lists of strings as commands, a string as mode, and true or false as essential")
	}
	if outline.newSyntax != "" && !c.target.Karpenter.Has(release.ReadsTOML11) {
		c.tooNew(userDataAt, outline.newSyntax+" is TOML 1.1, which", release.ReadsTOML11.Since())
	}
	var wrong []string
	for _, t := range bottlerocketTypes {
		for key := range strings.FieldsSeq(t.keys) {
			if value, ok := known.Settings.Kubernetes[key]; ok && !t.fits(meta, value) {
				wrong = append(wrong, "settings.kubernetes."+key+" as "+t.name)
			}
		}
	}
	for _, table := range []string{"kubernetes", "bootstrap-commands"} {
		if t := meta.Type("settings", table); t != "" && t != "Hash" {
			wrong = append(wrong, "settings."+table+" as a table")
		}
	}
	if wrong != nil {
		return nil, 0, fmt.Errorf("got the wrong type, want %s", strings.Join(wrong, "; "))
	}
	var written strings.Builder
	encoder := toml.NewEncoder(&written)
	encoder.Indent = ""
	err = encoder.Encode(whole)
	return whole, written.Len(), err
}
