package conformance

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/aws/karpenter-provider-aws/pkg/apis"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// definition is one of upstream's CRDs, compiled as the API server compiles it.
type definition struct {
	structure *schema.Structural
	schema    validation.SchemaValidator
	rules     *cel.Validator
	scales    bool
}

// apiServer has a definition for each "apiVersion kind".
type apiServer map[string]definition

// defaultServer has the CRDs of the release that this module requires.
var defaultServer = sync.OnceValue(func() apiServer { return newAPIServer(apis.CRDs) })

func newAPIServer(crds []*apiextensionsv1.CustomResourceDefinition) apiServer {
	all := apiServer{}
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			d, err := compile(version)
			if err != nil {
				panic(fmt.Errorf("compiling upstream's %s: %w", crd.Name, err))
			}
			all[crd.Spec.Group+"/"+version.Name+" "+crd.Spec.Names.Kind] = d
		}
	}
	return all
}

func compile(version apiextensionsv1.CustomResourceDefinitionVersion) (d definition, err error) {
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return d, err
	}
	if d.structure, err = schema.NewStructural(&props); err != nil {
		return d, err
	}
	d.rules = cel.NewValidator(d.structure, true, celconfig.PerCallLimit)
	d.scales = version.Subresources != nil && version.Subresources.Scale != nil
	d.schema, _, err = validation.NewSchemaValidator(&props)
	return d, err
}

// admit takes the API server's steps for creating an object, with kubectl's strict field validation.
// It fills in the object's defaults. The server's own strategy type is not used, as it brings all of etcd's client.
func (s apiServer) admit(object map[string]any) []string {
	u := unstructured.Unstructured{Object: object}
	d, ok := s[u.GetAPIVersion()+" "+u.GetKind()]
	if !ok {
		return []string{fmt.Sprintf("no kind %q in %q", u.GetKind(), u.GetAPIVersion())}
	}
	meta, hasMeta, unknown, err := objectmeta.GetObjectMetaWithOptions(object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil || !hasMeta {
		return []string{fmt.Sprintf("metadata is missing or malformed: %v", err)}
	}
	unknown = append(unknown, pruning.PruneWithOptions(object, d.structure, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, d.structure)
	defaulting.Default(object, d.structure)
	delete(object, "status")
	meta.Namespace = "" // The server clears it on an object that has no namespace.

	errs := metavalidation.ValidateObjectMeta(meta, false, metavalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	errs = append(errs, validation.ValidateCustomResource(nil, object, d.schema)...)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, d.structure, object)...)
	if replicas, _, _ := unstructured.NestedInt64(object, "spec", "replicas"); d.scales && replicas > math.MaxInt32 {
		errs = append(errs, field.Invalid(field.NewPath("spec", "replicas"), replicas, "too large for the scale subresource"))
	}
	if len(errs) == 0 {
		errs, _ = d.rules.Validate(context.Background(), nil, d.structure, object, nil, celconfig.RuntimeCELCostBudget)
	}

	var refusals []string
	for _, path := range unknown {
		refusals = append(refusals, "unknown field "+path)
	}
	for _, err := range errs {
		refusals = append(refusals, err.Error())
	}
	return refusals
}
