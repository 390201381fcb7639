package conformance

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/validate"
)

func TestWeWarnOfEachScriptThatAL2023WouldNotRun(t *testing.T) {
	options := &amifamily.Options{ClusterName: "demo", ClusterCIDR: new("10.100.0.0/16")}
	for _, script := range []string{
		"#!/bin/bash\necho hello",
		"#!/bin/bash\necho 'limit: 5' > /etc/limit",
		"#!/bin/bash\necho a: b\necho a: c",
		"#!/bin/bash\nset -e\necho 'limit: 5' > /etc/limit",
		"#!/bin/bash\n{ date; id; } > /var/log/boot",
		"#!/bin/bash\n[ -f /a ] || touch /a",
		"#cloud-config\npackages: [htop]",
		"#!/bin/bash",
		"#!/bin/bash\n# echo hello\n",
		"\n",
	} {
		encoded, err := amifamily.GetAMIFamily(awsv1.AMIFamilyAL2023, options).
			UserData(&awsv1.KubeletConfiguration{}, nil, nil, nil, nil, &script, nil).Script(t.Context())
		require.NoError(t, err)
		archive, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)

		class := plainClass()
		class.Spec.UserData, class.Spec.AMISelectorTerms[0].Alias = &script, "al2023@latest"
		problems := validate.Object(class, release.Target{Karpenter: versionOf(release.Lines[0])})
		warned := slices.ContainsFunc(problems, func(p field.Problem) bool { return p.Rule == "not-node-config" })
		assert.Equal(t, !strings.Contains(string(archive), "text/x-shellscript"), warned, script)
	}
}
