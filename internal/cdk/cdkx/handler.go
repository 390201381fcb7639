package cdkx

import (
	"maps"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
)

// The properties in which the CDK passes JSON text to its kubectl handler.
const (
	manifestProperty = "Manifest"
	valuesProperty   = "Values"
)

// HandlerResourceBytes is about what a resource of the kubectl handler takes in a template, without its manifest or patch.
const HandlerResourceBytes = 1000

// SetManifest replaces the objects that the resource of a KubernetesManifest applies.
func SetManifest(resource awscdk.CfnResource, text string) {
	resource.AddPropertyOverride(new(manifestProperty), text)
}

// SetValues replaces the values that the resource of a HelmChart installs.
func SetValues(resource awscdk.CfnResource, text string) {
	resource.AddPropertyOverride(new(valuesProperty), text)
}

// Pattern is the type and properties of a KubernetesManifest's resource, from which to make others like it.
type Pattern struct {
	resourceType *string
	properties   map[string]any
}

// TakePattern copies the resource of a manifest that was made for that purpose, and removes the manifest from its scope.
func TakePattern(scope constructs.Construct, id string, sample constructs.IConstruct) Pattern {
	defer Node(scope).TryRemoveChild(&id)
	resource := ResourceOf(sample)
	return Pattern{resource.CfnResourceType(), *resource.CfnProperties()}
}

// WithManifest returns the props of a resource that applies other objects than the pattern.
func (p Pattern) WithManifest(text string) *awscdk.CfnResourceProps {
	properties := maps.Clone(p.properties)
	properties[manifestProperty] = text
	return &awscdk.CfnResourceProps{Type: p.resourceType, Properties: &properties}
}

// Handler returns the function that applies such manifests, and the role that it assumes. Either is "" if there is none.
func (p Pattern) Handler() (serviceToken, roleArn string) {
	serviceToken, _ = p.properties["ServiceToken"].(string)
	roleArn, _ = p.properties["RoleArn"].(string)
	return serviceToken, roleArn
}

// Patch returns the props of a KubernetesPatch that merges JSON text into an object of kube-system, or of no namespace.
func (p Pattern) Patch(object, apply, restore string) *awscdk.CfnResourceProps {
	return p.as("Custom::AWSCDK-EKS-KubernetesPatch", map[string]any{
		"ResourceName": object, "ResourceNamespace": systemNamespace, "PatchType": "merge",
		"ApplyPatchJson": apply, "RestorePatchJson": restore,
	})
}

// Get returns the props of a KubernetesObjectValue, which runs "kubectl get FIRST SECOND" in kube-system until the
// JSONPath has some output.
func (p Pattern) Get(first, second, path string, seconds int) *awscdk.CfnResourceProps {
	return p.as("Custom::AWSCDK-EKS-KubernetesObjectValue", map[string]any{
		"ObjectType": first, "ObjectName": second, "ObjectNamespace": systemNamespace, "JsonPath": path, "TimeoutSeconds": seconds,
	})
}

const systemNamespace = "kube-system"

func (p Pattern) as(resourceType string, properties map[string]any) *awscdk.CfnResourceProps {
	for _, name := range []string{"ServiceToken", "ClusterName", "RoleArn"} {
		if value := p.properties[name]; value != nil {
			properties[name] = value
		}
	}
	return &awscdk.CfnResourceProps{Type: &resourceType, Properties: &properties}
}

// ValueOf is the output of a resource that was made with Get.
func ValueOf(resource awscdk.CfnResource) string {
	return *resource.GetAtt(new("Value"), "").ToString()
}
