package controller

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/nag"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/roles"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
)

// addQueue leaves the names to CloudFormation: those built from a long cluster name would pass their limits.
func (c *Config) addQueue() (Interruptions, needs) {
	if c.GivenQueue != nil {
		return Interruptions{Queue: c.GivenQueue}, needs{c.GivenQueue}
	}
	if !c.HandleInterruptions {
		return Interruptions{}, nil
	}
	queue := awssqs.NewQueue(c.Scope, new("Queue"), &awssqs.QueueProps{
		RetentionPeriod: awscdk.Duration_Minutes(new(5.0)),
		Encryption:      awssqs.QueueEncryption_SQS_MANAGED, // EventBridge cannot use the AWS managed KMS key
		EnforceSSL:      new(true),
	})
	nag.Suppress(c.Pin(queue, stacks.Queue), nag.NoDeadLetters)
	arn := queue.QueueArn()

	rule := awsevents.NewCfnRule(c.Scope, new("InterruptionRule"), &awsevents.CfnRuleProps{
		EventPattern: c.eventPattern(),
		Targets:      []any{&awsevents.CfnRule_TargetProperty{Id: new("Queue"), Arn: arn}},
	})
	c.Pin(rule, stacks.InterruptionRule)

	queue.AddToResourcePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Principals: &[]awsiam.IPrincipal{roles.Service("events.amazonaws.com")},
		Actions:    jsii.Strings("sqs:SendMessage"),
		Resources:  &[]*string{arn},
		Conditions: &map[string]any{"ArnEquals": map[string]any{"aws:SourceArn": rule.AttrArn()}},
	}))
	c.Pin(cdkx.Child(queue, cdkx.QueuePolicy), stacks.QueuePolicy)
	return Interruptions{Queue: queue, Rule: rule}, needs{queue, rule}
}

func (c *Config) eventPattern() map[string][]string {
	var sources, detailTypes []string
	for _, line := range c.Target.Karpenter.Lines() {
		for _, event := range line.Events {
			if !slices.Contains(sources, event.Source) {
				sources = append(sources, event.Source)
			}
			detailTypes = append(detailTypes, event.DetailType)
		}
	}
	return map[string][]string{"source": sources, "detail-type": detailTypes}
}
