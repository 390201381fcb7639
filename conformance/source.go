package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

const upstreamModule = "github.com/aws/karpenter-provider-aws"

// builtLines finds the source of each Karpenter line that a module here builds, by minor version.
// A new row brings that line's charts and CRDs into every test.
var builtLines = map[int]func() (string, error){
	14: requiredBy("."),
	15: requiredBy("karpenter115", "GOTOOLCHAIN=go1.27.3"),
}

// IsBuilt reports whether a module here builds the version's line. Only such a line's charts can be rendered.
func IsBuilt(v release.Version) bool { return builtLines[v.Minor] != nil }

// sourceDir returns the folder of upstream's source for a line that is built.
func sourceDir(v release.Version) (string, error) {
	if !IsBuilt(v) {
		return "", fmt.Errorf("no module in conformance builds Karpenter 1.%d", v.Minor)
	}
	return builtLines[v.Minor]()
}

// requiredBy finds the release that a module requires. The module's folder is relative to conformance, and env holds
// what the go command needs there, such as a GOTOOLCHAIN.
func requiredBy(folder string, env ...string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		goMod, err := exec.Command("go", "env", "GOMOD").Output()
		if err != nil {
			return "", fmt.Errorf("go env GOMOD: %w", err)
		}
		download := exec.Command("go", "mod", "download", "-json", upstreamModule)
		download.Dir = filepath.Join(filepath.Dir(strings.TrimSpace(string(goMod))), folder)
		download.Env = append(download.Environ(), env...)
		download.Stderr = os.Stderr
		out, err := download.Output()
		if err != nil {
			return "", fmt.Errorf("%s: %w: %s", download, err, out)
		}
		var module struct{ Dir string }
		err = json.Unmarshal(out, &module)
		return module.Dir, err
	})
}
