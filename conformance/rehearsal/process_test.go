//go:build e2e

package rehearsal

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// must turns a value and an error into the value or the test's end: must(f())(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// A process is a program that runs until it is stopped or its test ends.
type process struct {
	name, log string
	cmd       *exec.Cmd
	exited    chan struct{}
}

// start runs the command, with its output in the test's artifacts.
// The command gets only the environment that it was given.
func start(t *testing.T, name string, cmd *exec.Cmd) (*process, error) {
	log, err := os.OpenFile(filepath.Join(t.ArtifactDir(), name+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Env = append(cmd.Env, "AWS_EC2_METADATA_DISABLED=true")
	cmd.Stderr = log
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{name: name, log: log.Name(), cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Whoever waits on the process notices that it is gone.
		close(p.exited)
	}()
	t.Cleanup(p.stop)
	return p, nil
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // It may have exited.
	<-p.exited
}

// alive returns an error, with the end of the output, once the process has exited.
func (p *process) alive() error {
	select {
	case <-p.exited:
		output, err := os.ReadFile(p.log)
		ending := output[max(0, len(output)-1500):]
		return errors.Join(fmt.Errorf("%s has stopped (%s): ...%s", p.name, p.cmd.ProcessState, ending), err)
	default:
		return nil
	}
}

// poll repeats check until it passes. It gives up early when hopeless returns an error.
func poll(check, hopeless func() error) error {
	deadline := time.Now().Add(*patience)
	for {
		if err := hopeless(); err != nil {
			return err
		}
		err := check()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", patience, err)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// get returns the body of a URL that answers 200.
func get(client *http.Client, url string) (string, error) {
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answers %s", url, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// answers is a check that the URL returns 200.
func answers(client *http.Client, url string) func() error {
	return func() error { return failure(get(client, url)) }
}

var portsTaken atomic.Int32

// freePort counts up, below the range from which the system picks, so that no two callers get the same port.
func freePort() (port string, err error) {
	for range 1000 {
		port = fmt.Sprint(21000 + portsTaken.Add(1))
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", err
}
