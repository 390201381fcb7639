//go:build e2e

// Package rehearsal plays synthesized templates against the real Karpenter controller, a real Kubernetes
// control plane and a mock of AWS. The script named run starts it, and docs/rehearsal.md describes it.
package rehearsal

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/jsii-runtime-go"
	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

var (
	tools    = flag.String("tools", "", "the folder into which the run script installs")
	upstream = flag.String("upstream", "", "the folder of the karpenter-provider-aws module")
)

// cdkJobs carries work to the one goroutine that may call jsii.
var cdkJobs = make(chan func())

func TestMain(m *testing.M) {
	flag.Parse()
	if *tools == "" || *upstream == "" {
		fmt.Fprintln(os.Stderr, "Start the rehearsal with `make e2e`, which installs the programs that it needs.")
		os.Exit(2)
	}
	log.SetLogger(logr.Discard())
	defer jsii.Close()
	go func() {
		defer close(cdkJobs)
		m.Run()
	}()
	for job := range cdkJobs {
		job()
	}
}

// program is the path of an installed program.
func program(name string) string { return filepath.Join(*tools, "conda", "bin", name) }

// standIn is the path of a file in the standins folder.
func standIn(t *testing.T, name string) string {
	return must(filepath.Abs(filepath.Join("standins", name)))(t)
}
