//go:build e2e

package rehearsal

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
)

// A check is one question to IAM. A call is allowed when all of its checks are.
type check struct {
	Action   string `json:"action"`
	Resource string `json:"resource"`
	// Context holds the condition keys, each a string or a list of strings.
	Context map[string]any `json:"context"`
}

func (c *call) check(action, resource string, resourceTags, requestTags map[string]string) check {
	keys := map[string]any{"aws:RequestedRegion": c.region}
	for key, value := range resourceTags {
		keys["aws:ResourceTag/"+key] = value
	}
	for key, value := range requestTags {
		keys["aws:RequestTag/"+key] = value
	}
	if len(requestTags) > 0 {
		keys["aws:TagKeys"] = slices.Sorted(maps.Keys(requestTags))
	}
	return check{action, resource, keys}
}

// checksFor works out what IAM would be asked. It refuses an action that it does not know.
func (a *account) checksFor(ctx context.Context, c *call) ([]check, error) {
	on := func(resource string) ([]check, error) { return []check{c.check(c.action, resource, nil, nil)}, nil }
	if strings.HasPrefix(c.action, "ec2:Describe") {
		return on("*")
	}
	switch c.action {
	case "pricing:GetProducts", "iam:ListInstanceProfiles":
		return on("*")
	case "eks:DescribeCluster":
		return on(arn("eks", "cluster/"+c.params.Get("Name")))
	case "sqs:GetQueueUrl":
		return on(arn("sqs", c.params.Get("QueueName")))
	case "sqs:ReceiveMessage", "sqs:DeleteMessage":
		return on(arn("sqs", path.Base(c.params.Get("QueueUrl"))))
	case "ssm:GetParameter":
		name := c.params.Get("Name")
		if strings.HasPrefix(name, publicParameters) {
			return on("arn:aws:ssm:" + region + "::parameter" + name)
		}
		return on(arn("ssm", path.Join("parameter", name)))
	case "iam:GetInstanceProfile":
		return on(iamARN("instance-profile/" + c.params.Get("InstanceProfileName")))
	case "iam:CreateInstanceProfile":
		profile := iamARN(path.Join("instance-profile", c.params.Get("Path"), c.params.Get("InstanceProfileName")))
		tags := c.tags("Tags.member")
		return []check{c.check(c.action, profile, nil, tags), c.check("iam:TagInstanceProfile", profile, tags, tags)}, nil
	case "iam:AddRoleToInstanceProfile", "iam:RemoveRoleFromInstanceProfile", "iam:DeleteInstanceProfile":
		return a.profileChecks(ctx, c)
	case "ec2:CreateLaunchTemplate":
		return c.creationChecks(c.action, c.tagSpecifications(), "launch-template"), nil
	case "ec2:DeleteLaunchTemplate":
		_, checks, err := a.launchTemplate(ctx, c, c.params.Get("LaunchTemplateName"), c.action)
		return checks, err
	case "ec2:CreateFleet", "ec2:RunInstances":
		return a.launchChecks(ctx, c)
	case "ec2:TerminateInstances", "ec2:CreateTags", "ec2:DeleteTags":
		return a.existingResourceChecks(ctx, c)
	}
	return nil, fmt.Errorf("the rehearsal does not know how IAM checks %s", c.action)
}

func (c *call) passRole(role string) check {
	pass := c.check("iam:PassRole", role, nil, nil)
	pass.Context["iam:PassedToService"] = "ec2.amazonaws.com"
	return pass
}

func (a *account) profileChecks(ctx context.Context, c *call) ([]check, error) {
	answer, err := a.iam.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: new(c.params.Get("InstanceProfileName"))})
	if err != nil {
		return nil, err
	}
	tags := map[string]string{}
	for _, tag := range answer.InstanceProfile.Tags {
		tags[*tag.Key] = *tag.Value
	}
	checks := []check{c.check(c.action, *answer.InstanceProfile.Arn, tags, nil)}
	if c.action == "iam:AddRoleToInstanceProfile" {
		checks = append(checks, c.passRole(iamARN("role/"+c.params.Get("RoleName"))))
	}
	return checks, nil
}

var resourceTypes = map[string]string{"i": "instance", "subnet": "subnet", "sg": "security-group", "lt": "launch-template"}

func ec2ARN(id string) string {
	prefix, _, _ := strings.Cut(id, "-")
	if prefix == "ami" {
		return "arn:aws:ec2:" + region + "::image/" + id
	}
	return arn("ec2", resourceTypes[prefix]+"/"+id)
}

func (a *account) existingResourceChecks(ctx context.Context, c *call) (checks []check, err error) {
	for _, id := range c.all(`(InstanceId|ResourceId)\.\d+`) {
		tags, err := a.tags(ctx, id)
		if err != nil {
			return nil, err
		}
		checks = append(checks, c.check(c.action, ec2ARN(id), tags, c.tags("Tag")))
	}
	return checks, nil
}

// creationChecks cover new resources. Tags given at creation also need ec2:CreateTags.
func (c *call) creationChecks(action string, tags map[string]map[string]string, types ...string) (checks []check) {
	for _, resourceType := range types {
		resource := arn("ec2", resourceType+"/new")
		checks = append(checks, c.check(action, resource, nil, tags[resourceType]))
		if len(tags[resourceType]) > 0 {
			tagging := c.check("ec2:CreateTags", resource, nil, tags[resourceType])
			tagging.Context["ec2:CreateAction"] = strings.TrimPrefix(action, "ec2:")
			checks = append(checks, tagging)
		}
	}
	return checks
}

// launchTemplate returns a template's id, and a check of each action on it.
func (a *account) launchTemplate(ctx context.Context, c *call, name string, actions ...string) (id string, checks []check, err error) {
	answer, err := a.ec2.DescribeLaunchTemplates(ctx, &ec2.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{name}})
	if err != nil {
		return "", nil, err
	}
	template := answer.LaunchTemplates[0]
	for _, action := range actions {
		checks = append(checks, c.check(action, ec2ARN(*template.LaunchTemplateId), tagMap(template.Tags), nil))
	}
	return *template.LaunchTemplateId, checks, nil
}

// launchChecks cover all that a launch uses and makes. A fleet needs ec2:RunInstances as well as its own action.
func (a *account) launchChecks(ctx context.Context, c *call) (checks []check, err error) {
	const run = "ec2:RunInstances"
	actions := slices.Compact([]string{c.action, run})
	if c.action != run {
		checks = c.creationChecks(c.action, c.tagSpecifications(), "fleet", "instance", "volume")
	}
	for _, name := range c.all(`.*\.LaunchTemplateName`) {
		id, onTemplate, err := a.launchTemplate(ctx, c, name, actions...)
		if err != nil {
			return nil, err
		}
		checks = append(checks, onTemplate...)
		versions, err := a.ec2.DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &id})
		if err != nil {
			return nil, err
		}
		data := versions.LaunchTemplateVersions[0].LaunchTemplateData

		used := slices.Concat(c.all(`.*\.(SubnetId|ImageId)`), data.SecurityGroupIds, []string{*data.ImageId})
		for _, networkInterface := range data.NetworkInterfaces {
			used = append(used, networkInterface.Groups...)
		}
		for _, id := range used {
			for _, action := range actions {
				checks = append(checks, c.check(action, ec2ARN(id), nil, nil))
			}
		}

		tags := map[string]map[string]string{}
		for _, specification := range data.TagSpecifications {
			tags[string(specification.ResourceType)] = tagMap(specification.Tags)
		}
		maps.Copy(tags, c.tagSpecifications())
		checks = append(checks, c.creationChecks(run, tags, "instance", "volume", "network-interface")...)
		if c.params.Get("TargetCapacitySpecification.DefaultTargetCapacityType") == "spot" {
			checks = append(checks, c.creationChecks(run, tags, "spot-instances-request")...)
		}

		role, err := a.roleOf(ctx, *data.IamInstanceProfile.Name)
		if err != nil {
			return nil, err
		}
		checks = append(checks, c.passRole(role))
	}
	return checks, nil
}
