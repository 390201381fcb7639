package cdkkarpenter

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/migrate"
)

// YamlOptions configures AddYaml and AddYamlFile.
type YamlOptions struct {
	// Values fill ${NAME} placeholders, and may be deploy-time values. A value never changes the document's structure.
	// CLUSTER_NAME is built in. An unknown name is an error, except in user data, where it is left for the shell.
	Values *map[string]*string
	// NodeRoles gives the role behind each role or instance profile name in the text. Those roles get cluster access,
	// and the controller may pass them.
	// Default: a named role may be passed but gets no access; a profile's role gets neither.
	NodeRoles *map[string]awsiam.IRole
	// AmiVersions pins, for each family, the classes that would follow its latest image, as migrated ones do.
	// Default: they follow "latest", which replaces all nodes whenever AWS publishes an image.
	AmiVersions *map[AMIFamily]*string
	// ExternalNodeClasses names classes that pools may use although this app does not define them.
	ExternalNodeClasses *[]*string
	// Scope holds the objects, and so decides their stack.
	// Default: the Karpenter construct.
	Scope constructs.Construct
	// Adopt overwrites objects of these names that are already in the cluster, and keeps every role and selector as
	// written instead of binding the getting-started guide's to this installation. Keep it set for good.
	// Default: the installation's Adopt.
	Adopt *bool
	// RemovalPolicy says whether the objects stay when they leave the stack.
	// Default: DESTROY; RETAIN with Adopt.
	RemovalPolicy awscdk.RemovalPolicy
}

// YamlObjects holds the constructs that one text made, by name.
type YamlObjects struct {
	// NodePools are the pools, those migrated from Provisioners included.
	NodePools map[string]NodePool
	// EC2NodeClasses are the classes. One that is derived from a class of a later call appears with that call.
	EC2NodeClasses map[string]EC2NodeClass
	// NodeOverlays are the overlays.
	NodeOverlays map[string]NodeOverlay
}

// yamlImport is one call of AddYaml or AddYamlFile.
type yamlImport struct {
	k           *karpenter
	scope       constructs.Construct
	lifecycle   lifecycle
	roles       map[string]awsiam.IRole
	usedRoles   []string
	external    []string
	amiVersions map[AMIFamily]*string
	made        *YamlObjects
}

func (k *karpenter) AddYaml(text *string, options *YamlOptions) *YamlObjects {
	return k.addYaml("", valueOf(options), func() ([]byte, error) {
		if text == nil {
			return nil, errors.New("AddYaml: got nil, want YAML text")
		}
		return []byte(*text), nil
	})
}

func (k *karpenter) AddYamlFile(path *string, options *YamlOptions) *YamlObjects {
	return k.addYaml(valueOf(path), valueOf(options), func() ([]byte, error) {
		if path == nil {
			return nil, errors.New("AddYamlFile: got nil, want the path of a file")
		}
		file, err := os.Open(*path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.LimitReader(file, migrate.MaxInput+1)) // one more, for Read to refuse
	})
}

func (k *karpenter) addYaml(fileName string, options YamlOptions, load func() ([]byte, error)) *YamlObjects {
	c := newConverter(nil, nil)
	y := &yamlImport{
		k:           k,
		scope:       cmp.Or[constructs.Construct](options.Scope, k),
		lifecycle:   readLifecycle(valueOr(options.Adopt, k.lifecycle.adopt), options.RemovalPolicy, &c.problems),
		roles:       eachEntry(c, "NodeRoles", options.NodeRoles, func(_ field.Path, role awsiam.IRole) awsiam.IRole { return role }),
		external:    c.texts("ExternalNodeClasses", options.ExternalNodeClasses),
		amiVersions: valueOf(options.AmiVersions),
		made:        &YamlObjects{map[string]NodePool{}, map[string]EC2NodeClass{}, map[string]NodeOverlay{}},
	}
	values := c.textMap("Values", options.Values)
	for _, family := range slices.Sorted(maps.Keys(y.amiVersions)) {
		at := field.Path("AmiVersions").Key(string(family))
		oneOf(&c.problems, at, string(family), manifest.AliasFamilies...)
		if y.amiVersions[family] == nil {
			c.problems.Invalid(ruleProps, at, "nil", "a version, or no entry")
		}
	}

	var result migrate.Result
	if data, err := load(); err != nil {
		c.problems.Errorf(ruleProps, "", "%v", err)
	} else {
		result = migrate.Read(fileName, data, migrate.Options{
			Values: values, ClusterName: k.cluster.name(), Adopt: y.lifecycle.adopt, Kubernetes: k.target.Kubernetes, IPv6: k.cluster.ipv6,
			AsNumber: func(text string) float64 { return *awscdk.Token_AsNumber(text) },
		})
	}
	k.report(y.scope, append(c.problems, result.Problems...), asSpelled)

	for _, imported := range result.Objects {
		y.add(imported)
	}
	if len(result.Problems.Only(field.Error)) == 0 {
		y.reportUnusedRoles()
	}
	for _, variant := range result.Variants {
		k.variants = append(k.variants, pendingVariant{variant, y})
		if base := k.byName[objectKey{manifest.KindEC2NodeClass, variant.Base}]; base != nil {
			k.addWaitingVariants(base.self.(*nodeClass))
		}
	}
	return y.made
}

func (y *yamlImport) draft(imported migrate.Imported) (placement, draft) {
	locate := func(at field.Path) string { return imported.Origins.Locate(at).String() }
	return y.k.child(y.scope, imported.Object.Kind(), imported.Object.Meta().Name),
		draft{model: imported.Object, locate: locate, problems: imported.Problems, lifecycle: y.lifecycle, imported: imported}
}

func (y *yamlImport) add(imported migrate.Imported) {
	at, d := y.draft(imported)
	switch model := imported.Object.(type) {
	case *manifest.NodePool:
		d.classIsElsewhere = slices.Contains(y.external, model.Spec.Template.Spec.NodeClassRef.Name)
		y.made.NodePools[model.Metadata.Name] = y.k.newNodePool(at, d)
	case *manifest.EC2NodeClass:
		y.pinImage(&model.Spec)
		roleName := cmp.Or(model.Spec.Role, model.Spec.InstanceProfile)
		y.usedRoles = append(y.usedRoles, roleName)
		y.made.EC2NodeClasses[model.Metadata.Name] = y.k.newNodeClass(at, classDraft{draft: d, role: y.roles[roleName]})
	case *manifest.NodeOverlay:
		y.made.NodeOverlays[model.Metadata.Name] = y.k.newNodeOverlay(at, d)
	}
}

func (y *yamlImport) pinImage(spec *manifest.EC2NodeClassSpec) {
	for family, version := range y.amiVersions {
		isDefault := family == defaultFamily && namesNoImage(spec) && !y.lifecycle.adopt
		isLatest := len(spec.AMISelectorTerms) == 1 && spec.AMISelectorTerms[0].Alias == manifest.Alias(string(family), "latest").Alias
		if version != nil && isDefault {
			spec.AMISelectorTerms = []manifest.AMITerm{manifest.Alias(string(family), *version)}
		} else if version != nil && isLatest {
			spec.AMISelectorTerms[0].Alias = manifest.Alias(string(family), *version).Alias
		}
	}
}

// reportUnusedRoles only notes them, since one set of options may serve several files.
func (y *yamlImport) reportUnusedRoles() {
	var problems field.Problems
	for _, name := range slices.Sorted(maps.Keys(y.roles)) {
		if len(y.usedRoles) > 0 && !slices.Contains(y.usedRoles, name) {
			problems.Notef(ruleNodeAccess, field.Path("NodeRoles").Key(name), "no class in this text has a role or profile of that name")
		}
	}
	y.k.report(y.scope, problems, asSpelled)
}
