//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

type sample struct{ seconds, mib float64 }

// compare checks that both sides judge, then times them in alternation. The
// ratio is the median of the rounds' own, which a slow spell moves least.
func compare(s *suites, r row, rounds int) (ours, peer sample, ratio float64, err error) {
	sides := [...]side{r.ours, r.peer}
	var dirs [len(sides)]string
	for i, side := range sides {
		if dirs[i], err = s.folder(side); err == nil {
			err = checkJudges(dirs[i], side)
		}
		if err != nil {
			return ours, peer, 0, err
		}
	}
	var seconds, mib [len(sides)][]float64
	var ratios []float64
	for round := range rounds {
		for i, side := range sides {
			got, err := timed(dirs[i], side)
			if err != nil {
				return ours, peer, 0, err
			}
			seconds[i], mib[i] = append(seconds[i], got.seconds), append(mib[i], got.mib)
		}
		ratios = append(ratios, seconds[0][round]/seconds[1][round])
	}
	return sample{median(seconds[0]), median(mib[0])}, sample{median(seconds[1]), median(mib[1])}, median(ratios), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// checkJudges fails a side that passes with a wrong expected result.
func checkJudges(dir string, s side) error {
	if s.suite == nil || s.update {
		return nil
	}
	restore, err := spoil(dir, s)
	if err != nil {
		return err
	}
	if _, err := measure(dir, s.command); err == nil {
		return fmt.Errorf("%q passes although an expected result is wrong", s.command)
	}
	return restore()
}

// timed measures one run. An update starts with no transcripts, and must write the right ones.
func timed(dir string, s side) (sample, error) {
	if !s.update {
		return measure(dir, s.command)
	}
	if err := eachTranscript(dir, s, func(path, _ string) error { return os.Remove(path) }); err != nil {
		return sample{}, err
	}
	syscall.Sync() // to keep the removals out of the timing
	got, err := measure(dir, s.command)
	return got, errors.Join(err, eachTranscript(dir, s, func(path, text string) error {
		if data, err := os.ReadFile(path); err != nil || string(data) != text {
			return fmt.Errorf("the update did not write %s as it should be", path)
		}
		return nil
	}))
}

// A child's peak memory starts at its parent's, so each is measured from a
// fresh, small copy of this program.
const measureWord = "measure"

func measure(dir string, command []string) (got sample, err error) {
	self, err := os.Executable()
	if err != nil {
		return got, err
	}
	var stderr bytes.Buffer
	cmd := exec.Command(self, append([]string{measureWord}, command...)...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return got, fmt.Errorf("%q: %w\n%.2000s", command, err, &stderr)
	}
	_, err = fmt.Sscan(string(out), &got.seconds, &got.mib)
	return got, err
}

func measureChild(command []string) (exit int) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	elapsed := time.Since(start)
	mib := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // it counts bytes, not KiB
		mib /= 1024
	}
	fmt.Println(elapsed.Seconds(), mib)
	return 0
}
