package cdkkarpenter

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/jsii-runtime-go"
)

// addQueue leaves the names to CloudFormation: those built from a long cluster name would pass their limits.
func (k *karpenter) addQueue() {
	if k.queue = k.props.InterruptionQueue; k.queue != nil {
		k.require(k.queue)
		return
	}
	if !valueOr(k.props.HandleInterruptions, true) {
		return
	}
	k.queue = awssqs.NewQueue(k, new("Queue"), &awssqs.QueueProps{
		RetentionPeriod: awscdk.Duration_Minutes(new(5.0)),
		Encryption:      awssqs.QueueEncryption_SQS_MANAGED, // EventBridge cannot use the AWS managed KMS key
		EnforceSSL:      new(true),
	})
	explain(k.pin(k.queue, "Queue"), findingNoDeadLetters)
	arn := k.queue.QueueArn()

	var sources, detailTypes []string
	for _, line := range k.target.Karpenter.Lines() {
		for _, event := range line.Events {
			if !slices.Contains(sources, event.Source) {
				sources = append(sources, event.Source)
			}
			detailTypes = append(detailTypes, event.DetailType)
		}
	}
	rule := awsevents.NewCfnRule(k, new("InterruptionRule"), &awsevents.CfnRuleProps{
		EventPattern: map[string]any{"source": sources, "detail-type": detailTypes},
		Targets:      []any{&awsevents.CfnRule_TargetProperty{Id: new("Queue"), Arn: arn}},
	})
	k.pin(rule, "InterruptionRule")

	k.queue.AddToResourcePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Principals: &[]awsiam.IPrincipal{awsiam.NewServicePrincipal(new("events.amazonaws.com"), nil)},
		Actions:    jsii.Strings("sqs:SendMessage"),
		Resources:  &[]*string{arn},
		Conditions: &map[string]any{"ArnEquals": map[string]any{"aws:SourceArn": rule.AttrArn()}},
	}))
	k.pin(k.queue.Node().FindChild(new("Policy")), "QueuePolicy")
	k.require(k.queue, rule)
}
