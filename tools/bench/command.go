package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// The sources that the command checks. An assembly is what the app writes for that case.
const (
	smallAssembly = "assembly of 100 pools"
	largeAssembly = "assembly of 1,000 pools"
	smallYAML     = "YAML of 1,000 pools"
	largeYAML     = "YAML of 4,000 pools"
)

// benchCommand compares "cdkkarpenter check" with the synthesis of the app without Karpenter.
func benchCommand(app string, rounds int) error {
	command := filepath.Join(filepath.Dir(app), "cdkkarpenter")
	if out, err := exec.Command("go", "build", "-o", command, "./cmd/cdkkarpenter").CombinedOutput(); err != nil {
		return fmt.Errorf("building the command: %w\n%s", err, out)
	}
	if err := writeSources(app, command); err != nil {
		return err
	}
	names := []string{baseline, smallAssembly, largeAssembly, smallYAML, largeYAML}
	costs, err := measure(names, rounds, func(name string) (cost, error) {
		if name == baseline {
			return run(app, name)
		}
		return check(command, name)
	})
	if err != nil {
		return err
	}

	base := medians(costs[baseline])
	fmt.Printf("Medians of %d runs of check, against a synthesis without Karpenter.\n\n", rounds)
	fmt.Printf("%-24s %-15s %-14s %-15s %s\n", "", "time", "95% interval", "CPU time", "memory")
	for _, name := range names {
		c := medians(costs[name])
		low, high := timeInterval(costs[name], costs[baseline])
		fmt.Printf("%-24s %.3fx %5.2f s  %.3f-%.3fx   %.3fx %5.2f s  %4.0f MiB\n",
			strings.Replace(name, baseline, "synthesis", 1), c.wall/base.wall, c.wall, low, high, c.cpu/base.cpu, c.cpu, c.memory)
	}
	fmt.Println()
	for _, pair := range [][2]string{{smallAssembly, largeAssembly}, {smallYAML, largeYAML}} {
		small, large := medians(costs[pair[0]]), medians(costs[pair[1]])
		fmt.Printf("%s against %s: %.1fx time, %.1fx CPU time, %.1fx memory\n",
			pair[1], pair[0], large.wall/small.wall, large.cpu/small.cpu, large.memory/small.memory)
	}
	return nil
}

// writeSources puts each source beside the command, under its name.
func writeSources(app, command string) error {
	dir := filepath.Dir(command)
	for name, flag := range map[string]string{smallAssembly: fewPools, largeAssembly: manyPools} {
		log.Printf("synthesizing the %s", name)
		cmd := exec.Command(app, "-"+flag)
		cmd.Env = append(os.Environ(), "CDK_OUTDIR="+filepath.Join(dir, name), "AWS_EC2_METADATA_DISABLED=true")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", flag, err, out)
		}
	}
	rendered, err := exec.Command(command, "render", filepath.Join(dir, largeAssembly)).Output()
	if err != nil {
		return fmt.Errorf("rendering the %s: %w", largeAssembly, err)
	}
	var copies []string
	for _, prefix := range []string{"a", "b", "c", "d"} {
		copies = append(copies, strings.NewReplacer("team-", prefix+"-team-", "class-", prefix+"-class-").Replace(string(rendered)))
	}
	if err := os.WriteFile(filepath.Join(dir, smallYAML), rendered, 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, largeYAML), []byte(strings.Join(copies, "---\n")), 0o600)
}

// objects are the pools and classes of each source, which a run must report that it has checked.
var objects = map[string]int{smallAssembly: 101, largeAssembly: 1010, smallYAML: 1010, largeYAML: 4040}

func check(command, name string) (cost, error) {
	cmd := exec.Command(command, "check", filepath.Join(filepath.Dir(command), name))
	start := time.Now()
	out, err := cmd.CombinedOutput()
	wall := time.Since(start)
	if err != nil {
		return cost{}, fmt.Errorf("checking the %s: %w\n%s", name, err, out)
	}
	if want := fmt.Sprintf("Checked %d objects", objects[name]); !strings.Contains(string(out), want) {
		return cost{}, fmt.Errorf("checking the %s printed %s, want %q", name, out, want)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	kib := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	return cost{wall: wall.Seconds(), cpu: cpu.Seconds(), memory: float64(kib) / 1024}, nil
}
