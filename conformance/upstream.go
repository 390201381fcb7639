package conformance

import (
	"os"
	"path/filepath"
	"testing"
)

// upstreamVariable is set by `make conformance UPSTREAM=folder`.
const upstreamVariable = "KARPENTER_UPSTREAM"

// Upstream returns a path in the folder of Karpenter's own files, which are not part of this repository.
// It skips the test if no folder is given, and fails it if the folder lacks the path.
func Upstream(t testing.TB, elements ...string) string {
	t.Helper()
	folder := os.Getenv(upstreamVariable)
	if folder == "" {
		t.Skipf("%s is not set: fill a folder as CONTRIBUTING.md says, and run make conformance UPSTREAM=folder", upstreamVariable)
	}
	path := filepath.Join(folder, filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%s is incomplete, and CONTRIBUTING.md says how to fill it: %v", upstreamVariable, err)
	}
	return path
}
