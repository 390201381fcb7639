//go:build e2e

package rehearsal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

const nestedStack = "AWS::CloudFormation::Stack"

// properties are those that the rehearsal reads, of all types of resource together.
type properties struct {
	AssumeRolePolicyDocument, PolicyDocument, EventPattern document

	Policies []struct {
		PolicyName     string
		PolicyDocument document
	}
	RoleName, PolicyName, InstanceProfileName, QueueName string
	Roles                                                []string
	Targets                                              []map[string]any

	ClusterName, Namespace, ServiceAccount, RoleArn, PrincipalArn, Type string

	Role, Handler string
	Code          struct{ ZipFile string }
}

// A document is JSON, which a template may hold as an object or as text.
type document string

func (d *document) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(d))
	}
	*d = document(data)
	return nil
}

func (d document) text() *string { return (*string)(&d) }

func (r *resource) read() (p properties, err error) {
	data, err := json.Marshal(r.properties)
	if err != nil {
		return p, err
	}
	return p, json.Unmarshal(data, &p)
}

// putAWS creates a resource in the mock, or changes one that is old.
func (s *stack) putAWS(ctx context.Context, r, old *resource) error {
	p, err := r.read()
	if err != nil {
		return err
	}
	if old != nil && r.Type != "AWS::IAM::Policy" {
		return fmt.Errorf("the rehearsal cannot change a resource of type %s", r.Type)
	}
	if strings.HasPrefix(r.Type, "AWS::EKS::") && p.ClusterName != clusterName {
		return fmt.Errorf("there is no cluster named %q", p.ClusterName)
	}
	r.name = cmp.Or(p.RoleName, p.InstanceProfileName, p.QueueName, r.name)
	r.ref = r.name

	switch r.Type {
	case "AWS::IAM::Role":
		return s.account.createRole(ctx, r, p)
	case "AWS::IAM::Policy":
		return s.account.putPolicy(ctx, r, p)
	case "AWS::IAM::ManagedPolicy":
		return s.account.createManagedPolicy(ctx, r, p)
	case "AWS::IAM::InstanceProfile":
		return s.account.createInstanceProfile(ctx, r, p)
	case "AWS::SQS::Queue":
		return s.account.createQueue(ctx, r)
	case "AWS::Events::Rule":
		return s.account.createRule(ctx, r, p)
	case "AWS::EKS::PodIdentityAssociation":
		r.remove, err = remember(&s.proxy.roles, podAccessKey(p.Namespace, p.ServiceAccount), p.RoleArn)
	case "AWS::EKS::AccessEntry":
		r.remove, err = remember(&s.accessEntries, p.PrincipalArn, p.Type)
	case "AWS::Lambda::Function":
		return s.createFunction(r, p)
	case nestedStack: // The CDK's kubectl provider, which is all that the rehearsal's apps nest.
		r.arn = kubectlProvider
	case "AWS::SQS::QueuePolicy", "AWS::EKS::Addon": // Nothing here would heed them.
	default:
		return fmt.Errorf("the rehearsal cannot create a resource of type %s", r.Type)
	}
	return err
}

func failure[T any](_ T, err error) error { return err }

func (a *account) createRole(ctx context.Context, r *resource, p properties) error {
	r.arn = iamARN("role/" + r.name)
	err := failure(a.iam.CreateRole(ctx, &iam.CreateRoleInput{RoleName: &r.name, AssumeRolePolicyDocument: p.AssumeRolePolicyDocument.text()}))
	for _, policy := range p.Policies {
		err = errors.Join(err, a.putInline(ctx, r.name, policy.PolicyName, policy.PolicyDocument))
	}
	r.remove = func(ctx context.Context) (err error) {
		for _, policy := range p.Policies {
			err = errors.Join(err, a.deleteInline(ctx, r.name, policy.PolicyName))
		}
		return errors.Join(err, failure(a.iam.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &r.name})))
	}
	return err
}

func (a *account) putInline(ctx context.Context, role, name string, policy document) error {
	return failure(a.iam.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: &role, PolicyName: &name, PolicyDocument: policy.text()}))
}

func (a *account) deleteInline(ctx context.Context, role, name string) error {
	return failure(a.iam.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &role, PolicyName: &name}))
}

func (p properties) eachRole(do func(role string) error) (err error) {
	for _, role := range p.Roles {
		err = errors.Join(err, do(role))
	}
	return err
}

func (a *account) putPolicy(ctx context.Context, r *resource, p properties) error {
	r.remove = func(ctx context.Context) error {
		return p.eachRole(func(role string) error { return a.deleteInline(ctx, role, p.PolicyName) })
	}
	return p.eachRole(func(role string) error { return a.putInline(ctx, role, p.PolicyName, p.PolicyDocument) })
}

func (a *account) createManagedPolicy(ctx context.Context, r *resource, p properties) error {
	r.ref = iamARN("policy/" + r.name)
	r.remove = func(ctx context.Context) error {
		err := p.eachRole(func(role string) error {
			return failure(a.iam.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &role, PolicyArn: &r.ref}))
		})
		return errors.Join(err, failure(a.iam.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: &r.ref})))
	}
	err := failure(a.iam.CreatePolicy(ctx, &iam.CreatePolicyInput{PolicyName: &r.name, PolicyDocument: p.PolicyDocument.text()}))
	return errors.Join(err, p.eachRole(func(role string) error {
		return failure(a.iam.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: &role, PolicyArn: &r.ref}))
	}))
}

func (a *account) createInstanceProfile(ctx context.Context, r *resource, p properties) error {
	r.arn = iamARN("instance-profile/" + r.name)
	r.remove = func(ctx context.Context) error {
		err := p.eachRole(func(role string) error {
			return failure(a.iam.RemoveRoleFromInstanceProfile(ctx, &iam.RemoveRoleFromInstanceProfileInput{RoleName: &role, InstanceProfileName: &r.name}))
		})
		return errors.Join(err, failure(a.iam.DeleteInstanceProfile(ctx, &iam.DeleteInstanceProfileInput{InstanceProfileName: &r.name})))
	}
	err := failure(a.iam.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: &r.name}))
	return errors.Join(err, p.eachRole(func(role string) error {
		return failure(a.iam.AddRoleToInstanceProfile(ctx, &iam.AddRoleToInstanceProfileInput{RoleName: &role, InstanceProfileName: &r.name}))
	}))
}

func (a *account) createQueue(ctx context.Context, r *resource) error {
	queue, err := a.sqs.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: &r.name})
	if err != nil {
		return err
	}
	r.ref, r.arn = *queue.QueueUrl, arn("sqs", r.name)
	r.remove = func(ctx context.Context) error {
		return failure(a.sqs.DeleteQueue(ctx, &sqs.DeleteQueueInput{QueueUrl: queue.QueueUrl}))
	}
	return nil
}

func (a *account) createRule(ctx context.Context, r *resource, p properties) error {
	r.arn = arn("events", "rule/"+r.name)
	r.remove = func(ctx context.Context) (err error) {
		for _, target := range p.Targets {
			err = errors.Join(err, a.events(ctx, "RemoveTargets", map[string]any{"Rule": r.name, "Ids": []any{target["Id"]}}))
		}
		return errors.Join(err, a.events(ctx, "DeleteRule", map[string]any{"Name": r.name}))
	}
	return errors.Join(
		a.events(ctx, "PutRule", map[string]any{"Name": r.name, "EventPattern": p.EventPattern}),
		a.events(ctx, "PutTargets", map[string]any{"Rule": r.name, "Targets": p.Targets}),
	)
}
