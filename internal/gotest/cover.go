package gotest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// CoverDir returns the directory whose counters go test -cover adds up, or "".
func CoverDir() string {
	if testing.CoverMode() == "" {
		return ""
	}
	return flagValue("test.gocoverdir")
}

// AdoptCoverage hands the counters in dir to go test. It reads only files whose
// name contains the hash of the test binary's own coverage data, so that is put in.
func AdoptCoverage(ctx context.Context, dir string) error {
	to := CoverDir()
	files, err := os.ReadDir(dir)
	if to == "" || len(files) == 0 {
		return err
	}
	hash, err := coverageHash(ctx, filepath.Join(filepath.Dir(dir), "probe"))
	for i := 0; err == nil && i < len(files); i++ {
		kind, rest, _ := strings.Cut(files[i].Name(), ".")
		var data []byte
		if data, err = os.ReadFile(filepath.Join(dir, files[i].Name())); err == nil {
			err = os.WriteFile(filepath.Join(to, kind+"."+hash+rest), data, 0o666)
		}
	}
	if err != nil {
		return fmt.Errorf("the built program's coverage is not counted: %w", err)
	}
	return nil
}

const probeVariable = "GATE_COVERAGE_PROBE"

// coverageHash learns the hash from the one place that shows it before the tests
// end: the name of the file that this binary writes when it exits.
func coverageHash(ctx context.Context, dir string) (string, error) {
	self, err := os.Executable()
	if err = errors.Join(err, os.Mkdir(dir, 0o777)); err != nil {
		return "", err
	}
	probe := exec.CommandContext(ctx, self, "-test.run=^$")
	probe.Env = append(append(os.Environ(), probeVariable+"=1"), ChildEnv(dir)...)
	if err := probe.Run(); err != nil && probe.ProcessState == nil {
		return "", err
	}
	files, err := os.ReadDir(dir)
	for _, f := range files {
		if hash, ok := strings.CutPrefix(f.Name(), "covmeta."); ok {
			return hash, nil
		}
	}
	return strings.Repeat("0", 32), err // the hash of a binary without a covered package
}

// exitBeforeTests makes the probe exit once coverage is set up, which is after
// every init, but before the user's TestMain could do anything twice. All that
// runs between the two is testing.Init, which complains if its flag is taken.
func exitBeforeTests() {
	flag.Bool("test.short", false, "")
	flag.CommandLine.SetOutput(exitOnWrite{})
}

type exitOnWrite struct{}

func (exitOnWrite) Write([]byte) (int, error) {
	os.Exit(0)
	return 0, nil
}
