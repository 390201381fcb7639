// Bench measures what Karpenter adds to the synthesis of an app. It runs whole processes in alternating order, and
// prints medians as ratios to the same app without Karpenter. It also counts round trips to Node, which have no noise.
// It needs Linux. Run it from the module's root:
//
//	go run ./tools/bench -rounds 7 -cases provisioners=3,provisioners=100
//	go run ./tools/bench -trips
//	go run ./tools/bench -command
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A case is a flag of the app, without its dash.
const (
	baseline  = "provisioners=0"
	fewPools  = "pools=100"
	manyPools = "pools=1000"
)

// cost is what one run took: seconds, and MiB.
type cost struct{ wall, cpu, memory float64 }

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 7, "how often to run each case")
	cases := flag.String("cases", "provisioners=3,provisioners=100,"+fewPools+","+manyPools,
		"what to compare with the app without Karpenter: provisioners=N in its stack, or pools=N spread over stacks")
	onlyTrips := flag.Bool("trips", false, "only count round trips to Node, which takes one run of each case")
	ofCommand := flag.Bool("command", false, "measure \"cdkkarpenter check\" instead, against the app without Karpenter")
	flag.Parse()
	if *rounds < 1 {
		log.Fatalf("bench: -rounds is %d, want at least 1", *rounds)
	}
	names := append([]string{baseline}, strings.Split(*cases, ",")...)
	if err := bench(names, *rounds, *onlyTrips, *ofCommand); err != nil {
		log.Fatal("bench: ", err)
	}
}

func bench(names []string, rounds int, onlyTrips, ofCommand bool) error {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	app := filepath.Join(dir, "app")
	if out, err := exec.Command("go", "build", "-o", app, "./tools/bench/app").CombinedOutput(); err != nil {
		return fmt.Errorf("building the app: %w\n%s", err, out)
	}
	if ofCommand {
		return benchCommand(app, rounds)
	}
	// Counting comes first, because it also fills jsii's package cache for the timed runs.
	trips := map[string]int{}
	for _, name := range names {
		if trips[name], err = countTrips(app, name); err != nil {
			return err
		}
	}
	reportTrips(os.Stdout, names, trips)
	if onlyTrips {
		return nil
	}
	costs, err := measure(names, rounds, func(name string) (cost, error) { return run(app, name) })
	if err != nil {
		return err
	}
	fmt.Println()
	report(names, costs)
	return nil
}

func measure(names []string, rounds int, runCase func(name string) (cost, error)) (map[string][]cost, error) {
	costs, order := map[string][]cost{}, slices.Clone(names)
	for round := range rounds {
		log.Printf("round %d of %d", round+1, rounds)
		for _, name := range order {
			c, err := runCase(name)
			if err != nil {
				return nil, err
			}
			costs[name] = append(costs[name], c)
		}
		slices.Reverse(order)
	}
	return costs, nil
}

func run(app, name string) (cost, error) {
	assembly := app + ".out"
	defer os.RemoveAll(assembly)

	var stderr strings.Builder
	cmd := exec.Command(app, "-"+name)
	cmd.Stderr = &stderr
	// The CDK's built-in validator is on by default, so it is on here, whatever the caller's environment says.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CDK_VALIDATION=") })
	cmd.Env = append(cmd.Env, "CDK_OUTDIR="+assembly, "AWS_EC2_METADATA_DISABLED=true")

	start := time.Now()
	out, err := cmd.Output()
	wall := time.Since(start)
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", name, err, &stderr)
	}
	var kib float64
	if _, err := fmt.Sscan(string(out), &kib); err != nil {
		return cost{}, fmt.Errorf("%s printed %q, want its peak memory: %w", name, out, err)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return cost{wall: wall.Seconds(), cpu: cpu.Seconds(), memory: kib / 1024}, nil
}
