//go:build unix

// Command bench times trigate against its peers on the same work, and prints
// the tables of docs/more/performance.md. From the repository's root:
//
//	go -C internal/bench run .
//
// It is a module of its own, to keep starlark-go out of our users' builds.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == measureWord {
		os.Exit(measureChild(os.Args[2:]))
	}
	cases := flag.Int("cases", 10_000, "cases in a suite; the rows on growth also run ten times as many")
	rounds := flag.Int("rounds", 5, "timed runs of each side; the medians are printed")
	only := flag.String("only", "", "run the rows whose name matches this `regexp`")
	skip := flag.String("skip", "^$", "leave out the rows whose name matches this `regexp`")
	earlier := flag.String("earlier", "", "compare with the checkout in this `directory` instead of with the peers")
	flag.Parse()
	wanted, err := regexp.Compile(*only)
	unwanted, skipErr := regexp.Compile(*skip)
	filter := func(name string) bool { return wanted.MatchString(name) && !unwanted.MatchString(name) }
	if err != nil || skipErr != nil || *cases < 1 || *rounds < 1 {
		log.Fatal("want a valid -only and -skip, and -cases and -rounds of 1 or more")
	}
	dir, err := os.MkdirTemp("", "trigate-bench-")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(dir, *earlier, *cases, *rounds, filter), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

// build makes the programs and test binaries of the benchmark in that directory.
func build(bench, bin string) error {
	for _, args := range [][]string{
		{"build", "-C", bench, "-o", bin + "/", "./cmd/...", "github.com/trigate/trigate/gatetest/cmd/tri"},
		{"test", "-C", bench, "-c", "-o", bin + "/", "./harness/..."},
	} {
		if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("go %s: %w\n%s", args[0], err, out)
		}
	}
	return nil
}

func run(dir, earlier string, cases, rounds int, filter func(string) bool) error {
	bin, all := filepath.Join(dir, "bin"), rows(cases)
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	err = errors.Join(err,
		build(".", bin),
		// The programs that Build keeps are not to displace the user's own.
		os.Setenv("GOCACHE", strings.TrimSpace(string(goCache))),
		os.Setenv("XDG_CACHE_HOME", filepath.Join(dir, "cache")),
		os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")),
		// The check that a side judges fails a case, which is no change for the user to review.
		os.Setenv("GATE_PENDING", filepath.Join(dir, "pending")),
	)
	if err == nil && earlier != "" {
		earlierBin := filepath.Join(dir, "earlier")
		err = build(filepath.Join(earlier, "internal", "bench"), earlierBin)
		all = againstEarlier(all, earlierBin)
	}
	if err != nil {
		return err
	}
	fmt.Printf("%s, %s/%s, %d cores; medians of %d runs in alternation\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), rounds)
	fmt.Println("| what | wall time, s | ratio | CPU time, s | ratio | target | peak memory, MiB |\n|---|---|---|---|---|---|---|")
	suites := &suites{dir: dir, made: map[string]bool{}}
	for _, r := range all {
		if !filter(r.name) {
			continue
		}
		ours, peer, ratio, err := compare(suites, r, rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		fmt.Printf("| %s | %.3f / %.3f | **%.2f** | %.3f / %.3f | **%.2f** | %s | %.0f / %.0f |\n",
			r.name, ours.wall, peer.wall, ratio.wall, ours.cpu, peer.cpu, ratio.cpu, r.target.judge(ratio), ours.mib, peer.mib)
	}
	return nil
}

// judge returns the target as the table has it.
func (t target) judge(ratio sample) string {
	text, got := fmt.Sprint("wall ", t.ratio), ratio.wall
	if t.cpu {
		text, got = fmt.Sprint("CPU ", t.ratio), ratio.cpu
	}
	if got > t.ratio {
		text += ", missed"
	}
	return text
}
