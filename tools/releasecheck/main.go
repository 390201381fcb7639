// Releasecheck shows that an upgrade of the library deletes nothing from a deployed stack. For each commit in
// api/releases, it builds that commit's examples and cluster shapes twice, against that commit's library and against
// the work tree, and compares what they synthesize. Run it from the module's root:
//
//	go run ./tools/releasecheck [-exact]
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	releasesFile = "api/releases"
	cacheFolder  = ".tools/release-check"
)

func main() {
	log.SetFlags(0)
	exact := flag.Bool("exact", false, "demand the same bytes in every template, and the same construct paths")
	flag.Parse()
	list, err := os.ReadFile(releasesFile)
	if err != nil {
		log.Fatal("releasecheck: ", err)
	}
	failed := false
	for line := range strings.Lines(string(list)) {
		commit := strings.TrimSpace(line)
		if commit == "" || strings.HasPrefix(commit, "#") {
			continue
		}
		if err := check(commit, *exact); err != nil {
			log.Printf("releasecheck: %.12s: %v", commit, err)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}

func check(commit string, exact bool) error {
	// The programs come from the commit, so only a change to the code that runs them can outdate the cache.
	dir, err := filepath.Abs(filepath.Join(cacheFolder, fmt.Sprintf("%.12s-%.4x", commit, sha256.Sum256([]byte(driverTemplate)))))
	if err != nil {
		return err
	}
	workTree, err := os.Getwd()
	if err != nil {
		return err
	}
	source, programs := filepath.Join(dir, "source"), filepath.Join(dir, "programs")
	released, current := filepath.Join(dir, "released"), filepath.Join(dir, "current")
	if err := extract(commit, source); err != nil {
		return err
	}
	if err := writePrograms(source, programs); err != nil {
		return err
	}
	if _, err := os.Stat(released); err != nil {
		log.Printf("Synthesizing the apps of %.12s with its own library. The result is kept.", commit)
		if err := synthesize(programs, source, source, released); err != nil {
			return err
		}
	}
	log.Printf("Synthesizing the apps of %.12s with the work tree.", commit)
	if err := synthesize(programs, source, workTree, current); err != nil {
		return err
	}

	found, err := compare(os.DirFS(released), os.DirFS(current), exact)
	if err != nil {
		return err
	}
	if len(found.differences) > 0 {
		fmt.Println(strings.Join(found.differences, "\n"))
		return fmt.Errorf("%d differences; compare %s with %s", len(found.differences), released, current)
	}
	verdict := "keep their logical ids, types, names and manifests"
	if exact {
		verdict = "are the same byte for byte, and so are the construct paths"
	}
	fmt.Printf("%.12s: the %d templates of %d apps %s.\n", commit, found.templates, found.apps, verdict)
	return nil
}

// extract writes a commit's files to a folder.
func extract(commit, dir string) error {
	if err := emptyFolder(dir); err != nil {
		return err
	}
	if exec.Command("git", "cat-file", "-e", commit).Run() != nil {
		if err := run(exec.Command("git", "fetch", "--quiet", "--unshallow")); err != nil {
			return fmt.Errorf("this clone lacks the commit, and fetching its history failed: %w", err)
		}
	}
	archive := dir + ".tar"
	defer os.Remove(archive)
	if err := run(exec.Command("git", "archive", "--output", archive, commit)); err != nil {
		return err
	}
	return run(exec.Command("tar", "-x", "-f", archive, "-C", dir))
}

func emptyFolder(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o755)
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
