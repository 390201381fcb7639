package conformance

// Keeps the module's requirements in place until tests import them.
import (
	_ "github.com/aws/aws-cdk-go/awscdk/v2/awseks"
	_ "github.com/cdkkarpenter/cdkkarpenter/internal/field"
	_ "github.com/stretchr/testify/require"
	_ "go.yaml.in/yaml/v3"
	_ "helm.sh/helm/v3/pkg/chart/loader"
	_ "helm.sh/helm/v3/pkg/engine"
	_ "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	_ "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	_ "sigs.k8s.io/karpenter/pkg/apis/v1"
)
