//go:build e2e

package rehearsal

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
)

// An evaluator is the program that holds checks against policies.
type evaluator struct {
	mu        sync.Mutex
	questions *json.Encoder
	answers   *json.Decoder
}

func startEvaluator(t *testing.T) *evaluator {
	cmd := exec.Command("node", standIn(t, "evaluate.js"))
	cmd.Env = []string{"NODE_PATH=" + filepath.Join(*tools, "npm", "node_modules")}
	e := &evaluator{questions: json.NewEncoder(must(cmd.StdinPipe())(t)), answers: json.NewDecoder(must(cmd.StdoutPipe())(t))}
	must(start(t, "evaluator", cmd))(t)
	return e
}

// allow returns an error that names the first check which the policies do not allow.
func (e *evaluator) allow(role string, policies []json.RawMessage, checks []check) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.questions.Encode(map[string]any{"account": accountID, "role": role, "policies": policies, "checks": checks}); err != nil {
		return fmt.Errorf("asking the evaluator: %w", err)
	}
	var verdicts []string
	if err := e.answers.Decode(&verdicts); err != nil {
		return fmt.Errorf("reading the evaluator's answer: %w", err)
	}
	for i, check := range checks {
		if verdicts[i] != "Allowed" {
			return fmt.Errorf("%s may not %s on %s, given %v", role, check.Action, check.Resource, check.Context)
		}
	}
	return nil
}

// policiesOf returns the documents that a role has at this moment, inline and attached. Those managed by AWS are left out.
func (a *account) policiesOf(ctx context.Context, roleARN string) (policies []json.RawMessage, err error) {
	details, err := a.iam.GetAccountAuthorizationDetails(ctx, &iam.GetAccountAuthorizationDetailsInput{
		Filter: []iamtypes.EntityType{iamtypes.EntityTypeRole, iamtypes.EntityTypeLocalManagedPolicy},
	})
	if err != nil {
		return nil, err
	}
	managed := map[string]string{}
	for _, policy := range details.Policies {
		for _, version := range policy.PolicyVersionList {
			if version.IsDefaultVersion {
				managed[*policy.Arn] = *version.Document
			}
		}
	}
	var encoded []string
	for _, role := range details.RoleDetailList {
		if *role.Arn != roleARN {
			continue
		}
		for _, policy := range role.RolePolicyList {
			encoded = append(encoded, *policy.PolicyDocument)
		}
		for _, policy := range role.AttachedManagedPolicies {
			encoded = append(encoded, managed[*policy.PolicyArn])
		}
	}
	for _, text := range encoded {
		document, err := url.PathUnescape(text)
		if err != nil {
			return nil, err
		}
		policies = append(policies, json.RawMessage(document))
	}
	return policies, nil
}
