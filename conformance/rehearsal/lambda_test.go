//go:build e2e

package rehearsal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const (
	helmChart = "Custom::AWSCDK-EKS-HelmChart"
	manifest  = "Custom::AWSCDK-EKS-KubernetesResource"

	// kubectlProvider is the service token of the CDK's own handler.
	kubectlProvider = "arn:aws:lambda:" + region + ":" + accountID + ":function:kubectl-provider"
)

// A function is Python code that serves custom resources.
type function struct{ folder, handler, accessKey string }

func (s *stack) putFunction(r *resource, p *properties) error {
	if p.Code.ZipFile == "" { // Only the CDK's kubectl provider has its code in assets.
		r.arn = kubectlProvider
		return nil
	}
	f := function{folder: s.t.TempDir(), handler: p.Handler, accessKey: r.name}
	r.arn = arn("lambda", "function:"+r.name)
	s.functions[r.arn] = f
	r.remove = remember(&s.proxy.roles, f.accessKey, p.Role)
	return os.WriteFile(filepath.Join(f.folder, "index.py"), []byte(p.Code.ZipFile), 0o600)
}

// putCustom sends a custom resource's function a Create, or an Update if the resource is old.
func (s *stack) putCustom(ctx context.Context, r, old *resource) (err error) {
	r.remove = func(ctx context.Context) error { return failure(s.invoke(ctx, r, "Delete", nil)) }
	if old == nil {
		r.ref, err = s.invoke(ctx, r, "Create", nil)
	} else {
		r.ref, err = s.invoke(ctx, r, "Update", old.properties)
	}
	return err
}

// invoke returns the physical id with which the function answers.
func (s *stack) invoke(ctx context.Context, r *resource, requestType string, oldProperties map[string]any) (string, error) {
	s.t.Logf("%s %s", requestType, r.ID)
	token := fmt.Sprint(r.properties["ServiceToken"])
	f, ok := s.functions[token]
	if !ok {
		return "", fmt.Errorf("no function has the service token %s", token)
	}
	responseFile := filepath.Join(s.t.TempDir(), "response.json")
	event := map[string]any{
		"RequestType": requestType, "ResourceType": r.Type, "LogicalResourceId": r.ID, "ResponseURL": responseFile,
		"StackId": arn("cloudformation", "stack/rehearsal"), "RequestId": "request", "ResourceProperties": asText(r.properties),
	}
	if requestType != "Create" {
		event["PhysicalResourceId"] = r.ref
	}
	if oldProperties != nil {
		event["OldResourceProperties"] = asText(oldProperties)
	}
	if err := s.run(ctx, f, event); err != nil {
		return "", err
	}
	if token == kubectlProvider {
		// The CDK's framework answers for this handler, and keeps the physical id.
		if r.Type == helmChart {
			return r.name, s.syncController(ctx)
		}
		return r.name, nil
	}

	var response struct{ Status, Reason, PhysicalResourceID string }
	data, err := os.ReadFile(responseFile)
	if err != nil {
		return "", fmt.Errorf("the function sent no response: %w", err)
	}
	if err := json.Unmarshal(data, &response); err != nil || response.Status != "SUCCESS" {
		return "", fmt.Errorf("the function answered %s", data)
	}
	return response.PhysicalResourceID, nil
}

// run executes the function with nothing but stand-ins on its PATH, and the proxy as its way to AWS.
func (s *stack) run(ctx context.Context, f function, event map[string]any) error {
	input, err := json.Marshal(event)
	if err != nil {
		return err
	}
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	cmd := exec.CommandContext(ctx, program("python"), "-B", standIn(s.t, "invoke.py"), f.folder, f.handler)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	cmd.Stdin = bytes.NewReader(input)
	scratch := s.t.TempDir()
	cmd.Env = append(s.proxy.environment(f.accessKey),
		"PATH="+standIn(s.t, "bin"), "HOME="+scratch, "TMPDIR="+scratch, "TEST_OUTDIR="+scratch,
		"REHEARSAL_CLUSTER="+clusterName, "REHEARSAL_PROGRAMS="+program(""), "REHEARSAL_RELEASES="+releases())
	if s.cluster != nil {
		cmd.Env = append(cmd.Env, "REHEARSAL_KUBECONFIG="+s.cluster.kubeconfig)
	}
	handler, err := start(s.t, "functions", cmd)
	if err != nil {
		return err
	}

	err = poll(func() error {
		if handler.alive() == nil {
			return errors.New("the function is still running")
		}
		return nil
	}, func() error { return cmp.Or(context.Cause(ctx), s.proxy.denied(), s.stranded(ctx)) })
	kill()
	<-handler.exited
	if err == nil && !cmd.ProcessState.Success() {
		return handler.alive()
	}
	return err
}

// asText turns every number and boolean into a string, as CloudFormation does for a custom resource.
func asText(value any) any {
	switch value := value.(type) {
	case map[string]any:
		members := map[string]any{}
		for name, member := range value {
			members[name] = asText(member)
		}
		return members
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, asText(item))
		}
		return items
	}
	return fmt.Sprint(value)
}
