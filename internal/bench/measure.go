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

// A sample is one run's seconds of wall time and of CPU time, and its peak memory.
type sample struct{ wall, cpu, mib float64 }

func medianOf(samples []sample) sample {
	median := func(field func(sample) float64) float64 {
		values := make([]float64, len(samples))
		for i, s := range samples {
			values[i] = field(s)
		}
		return slices.Sorted(slices.Values(values))[len(values)/2]
	}
	return sample{
		median(func(s sample) float64 { return s.wall }),
		median(func(s sample) float64 { return s.cpu }),
		median(func(s sample) float64 { return s.mib }),
	}
}

// compare checks that both sides judge, then times them in alternation. The
// ratio is the median of the rounds' own, which a slow spell moves least.
func compare(s *suites, r row, rounds int) (ours, peer, ratio sample, err error) {
	sides := [...]side{r.ours, r.peer}
	var dirs [len(sides)]string
	for i, side := range sides {
		dirs[i], err = s.directory(side)
		if err == nil {
			err = checkJudges(dirs[i], side)
		}
		if err != nil {
			return ours, peer, ratio, err
		}
	}
	var samples [len(sides)][]sample
	var ratios []sample
	for round := range rounds {
		for i, side := range sides {
			got, err := timed(dirs[i], side)
			if err != nil {
				return ours, peer, ratio, err
			}
			samples[i] = append(samples[i], got)
		}
		a, b := samples[0][round], samples[1][round]
		ratios = append(ratios, sample{wall: a.wall / b.wall, cpu: a.cpu / b.cpu})
	}
	return medianOf(samples[0]), medianOf(samples[1]), medianOf(ratios), nil
}

// checkJudges fails a side that passes with a wrong expected result.
func checkJudges(dir string, s side) error {
	if s.suite == nil || s.update {
		return nil
	}
	restore, err := spoil(dir, s)
	if err != nil {
		return err
	}
	if err := prepare(dir, s); err != nil {
		return err
	}
	if _, err := measure(dir, s.command); err == nil {
		return fmt.Errorf("%q passes although an expected result is wrong", s.command)
	}
	return restore()
}

func prepare(dir string, s side) error {
	if s.before == "" {
		return nil
	}
	_, err := measure(dir, []string{"sh", "-c", s.before})
	return err
}

// timed measures one run. An update starts with no transcripts, and must write the right ones.
func timed(dir string, s side) (sample, error) {
	if err := prepare(dir, s); err != nil {
		return sample{}, err
	}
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
	_, err = fmt.Sscan(string(out), &got.wall, &got.cpu, &got.mib)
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
	// The times include those of the processes that it started and waited for.
	fmt.Println(elapsed.Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), mib)
	return 0
}
