package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

const smallTemplate = `
Resources:
  Nodes: {Type: "AWS::IAM::Role"}
  Inbox: {Type: "AWS::SQS::Queue"}
  Text:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument: !Sub |
        {"Statement": [{
          "Sid": "Pass", "Effect": "Allow", "Action": "iam:PassRole", "Resource": "${Nodes.Arn}",
          "Condition": {"StringEquals": {"tag/${ClusterName}": ["b", "a"]}}
        }]}
  Map:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Statement:
          - {Sid: Poll, Effect: Allow, Action: [sqs:Read, sqs:Delete], Resource: [!GetAtt Inbox.Arn]}
  Rule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern: {source: [aws.ec2], detail-type: [Stop]}
`

func smallSetup() setup {
	return setup{
		events: []release.Event{{Source: "aws.ec2", DetailType: "Stop"}},
		statements: []cfn.Statement{
			{Sid: "Poll", Effect: "Allow", Action: []string{"sqs:Delete", "sqs:Read"}, Resource: []string{"${QueueArn}"}},
			{
				Sid: "Pass", Effect: "Allow", Action: []string{"iam:PassRole"}, Resource: []string{"${NodeRoleArn}"},
				Condition: map[string]map[string][]string{"StringEquals": {"tag/${ClusterName}": {"a", "b"}}},
			},
		},
	}
}

func TestCompare(t *testing.T) {
	const clause = `Condition StringEquals tag/${ClusterName} ["a" "b"]`
	roleGrant := func(service string) func(*setup) {
		return func(s *setup) {
			s.statements = append(s.statements, cfn.Statement{
				Sid: "Role", Effect: "Allow", Action: []string{"iam:CreateServiceLinkedRole"},
				Condition: map[string]map[string][]string{"StringEquals": {"iam:AWSServiceName": {service}}},
			})
		}
	}
	for name, tc := range map[string]struct {
		change func(ours *setup)
		want   []string
	}{
		"equal but for order": {change: func(*setup) {}},
		"the Spot grant":      {change: roleGrant("spot.amazonaws.com")},
		"another role grant":  {roleGrant("rds.amazonaws.com"), []string{"statement Role: only we have it"}},
		"missing statement":   {func(s *setup) { s.statements = s.statements[1:] }, []string{"statement Poll: only upstream has it"}},
		"repeated Sid": {
			func(s *setup) { s.statements = append(s.statements, s.statements[0]) },
			[]string{"statement Poll (again): only we have it"},
		},
		"missing action": {
			func(s *setup) { s.statements[0].Action = []string{"sqs:Read"} },
			[]string{"statement Poll: only upstream has Action sqs:Delete"},
		},
		"extra action": {
			func(s *setup) { s.statements[0].Action = []string{"sqs:Read", "sqs:Delete", "sqs:Purge"} },
			[]string{"statement Poll: only we have Action sqs:Purge"},
		},
		"other resource": {
			func(s *setup) { s.statements[0].Resource = []string{"*"} },
			[]string{"statement Poll: only upstream has Resource ${QueueArn}", "statement Poll: only we have Resource *"},
		},
		"other effect": {
			func(s *setup) { s.statements[0].Effect = "Deny" },
			[]string{"statement Poll: only upstream has Effect Allow", "statement Poll: only we have Effect Deny"},
		},
		"no condition": {func(s *setup) { s.statements[1].Condition = nil }, []string{"statement Pass: only upstream has " + clause}},
		"wider condition": {
			func(s *setup) {
				s.statements[1].Condition["StringEquals"]["tag/${ClusterName}"] = []string{"a", "b", "c"}
			},
			[]string{"statement Pass: only upstream has " + clause, "statement Pass: only we have Condition"},
		},
		"narrower condition": {
			func(s *setup) { s.statements[0].Condition = s.statements[1].Condition },
			[]string{"statement Poll: only we have " + clause},
		},
		"missing event": {func(s *setup) { s.events = nil }, []string{`events: only upstream has "Stop" from aws.ec2`}},
		"extra event": {
			func(s *setup) { s.events = append(s.events, release.Event{Source: "aws.health", DetailType: "Stop"}) },
			[]string{`events: only we have "Stop" from aws.health`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			theirs, err := readTemplate([]byte(smallTemplate))
			require.NoError(t, err)
			ours := smallSetup()
			tc.change(&ours)
			got := compare(ours, theirs)
			require.Len(t, got, len(tc.want))
			for i, want := range tc.want {
				assert.Contains(t, got[i], want)
			}
		})
	}
}

func TestAFolderForgivesOnlyUpstreamsOwnCorrections(t *testing.T) {
	folder := t.TempDir()
	for _, line := range release.Lines {
		text := smallTemplate
		if line.Minor <= 12 {
			text = strings.Replace(text, "Sid: Poll", "Sid: LaterRenamed", 1)
		}
		require.NoError(t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("cloudformation-1.%d.yaml", line.Minor)), []byte(text), 0o600))
	}
	var out bytes.Buffer
	assert.Equal(t, exitDifferent, run([]string{folder}, &out, &out))
	for _, line := range release.Lines {
		assert.Contains(t, out.String(), fmt.Sprintf("1.%d: statement Pass: only upstream has it", line.Minor))
	}
	assert.Contains(t, out.String(), "1.11: statement LaterRenamed")
	assert.NotContains(t, out.String(), "1.12: statement LaterRenamed")
}

func TestRun(t *testing.T) {
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "template.yaml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	for name, tc := range map[string]struct {
		args []string
		code int
		want string
	}{
		"different":    {[]string{file(smallTemplate)}, 1, "statement AllowScopedDeletion: only we have it"},
		"empty folder": {[]string{t.TempDir()}, 2, "cloudformation-1.9.yaml"},
		"no path":      {nil, 2, "usage"},
		"no file":      {[]string{"absent.yaml"}, 2, "absent.yaml"},
		"old version":  {[]string{"-version", "0.37.0", file(smallTemplate)}, 2, `-version: got "0.37.0"`},
		"empty":        {[]string{file("")}, 2, "found no AWS::IAM::ManagedPolicy"},
		"not YAML":     {[]string{file("a: [")}, 2, "template.yaml: yaml:"},
		"bad policy":   {[]string{file(strings.Replace(smallTemplate, "}]}", "", 1))}, 2, "Text: reading a policy document"},
		"finer filter": {[]string{file(strings.Replace(smallTemplate, "[Stop]", "[Stop], detail: {}", 1))}, 2, "Rule: got the pattern"},
	} {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			assert.Equal(t, tc.code, run(tc.args, &out, &out))
			assert.Contains(t, out.String(), tc.want)
		})
	}
}
