package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

const upstreamModule = "github.com/aws/karpenter-provider-aws"

// The go command will not fetch a module that asks for a newer Go than its own, even to read it. Nothing is built with this one.
const downloadToolchain = "go1.27.3"

// sourceDirs holds a func() (string, error) for each minor version.
var sourceDirs sync.Map

// sourceDir returns the folder of upstream's source for a version's line: the release that this module requires if it
// is of that line, or else the line's first.
func sourceDir(v release.Version) (string, error) {
	find, _ := sourceDirs.LoadOrStore(v.Minor, sync.OnceValues(func() (string, error) {
		download := exec.Command("go", "mod", "download", "-json", upstreamModule)
		if required, _ := release.Parse(release.Default); v.Minor != required.Minor {
			download = exec.Command("go", "mod", "download", "-json", fmt.Sprintf("%s@v1.%d.0", upstreamModule, v.Minor))
			download.Dir = os.TempDir() // outside the module, whose go.sum it would add to
			download.Env = append(os.Environ(), "GOTOOLCHAIN="+downloadToolchain)
		}
		download.Stderr = os.Stderr
		out, err := download.Output()
		if err != nil {
			return "", fmt.Errorf("%s: %w: %s", download, err, out)
		}
		var module struct{ Dir string }
		err = json.Unmarshal(out, &module)
		return module.Dir, err
	}))
	return find.(func() (string, error))()
}
