//go:build unix

// Command bench times trigate against its peers on the same work, and prints
// the tables of docs/performance.md. From the repository's root:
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
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == measureWord {
		os.Exit(measureChild(os.Args[2:]))
	}
	cases := flag.Int("cases", 10_000, "cases in a suite; the rows on growth also run ten times as many")
	rounds := flag.Int("rounds", 5, "timed runs of each side; the medians are printed")
	only := flag.String("only", "", "run the rows whose name matches this `regexp`")
	flag.Parse()
	filter, err := regexp.Compile(*only)
	if err != nil || *cases < 1 || *rounds < 1 {
		log.Fatal("want a valid -only, and -cases and -rounds of 1 or more")
	}
	dir, err := os.MkdirTemp("", "trigate-bench-")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(dir, *cases, *rounds, filter), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

func run(dir string, cases, rounds int, filter *regexp.Regexp) error {
	bin := filepath.Join(dir, "bin") + "/"
	for _, args := range [][]string{
		{"build", "-o", bin, "./cmd/...", "github.com/trigate/trigate/gatetest/cmd/tri"},
		{"test", "-c", "-o", bin, "./harness/..."},
	} {
		if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("go %s: %w\n%s", args[0], err, out)
		}
	}
	if err := os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
		return err
	}
	fmt.Printf("%s, %s/%s, %d cores; medians of %d runs in alternation\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), rounds)
	fmt.Println("| what | time | against | ratio | target | peak memory | against |\n|---|---|---|---|---|---|---|")
	suites := &suites{dir: dir, made: map[string]bool{}}
	for _, r := range rows(cases) {
		if !filter.MatchString(r.name) {
			continue
		}
		ours, peer, ratio, err := compare(suites, r, rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		target := fmt.Sprint(r.target)
		if ratio > r.target {
			target += ", missed"
		}
		fmt.Printf("| %s | %.3f s | %.3f s | **%.2f** | %s | %.0f MiB | %.0f MiB |\n", r.name, ours.seconds, peer.seconds, ratio, target, ours.mib, peer.mib)
	}
	return nil
}
