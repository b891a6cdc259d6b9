package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// CoverDir returns the directory whose counters go test -cover adds up, or "".
func CoverDir() string {
	if testing.CoverMode() == "" {
		return ""
	}
	return Flag("gocoverdir")
}

// A CoverSelection is what the test's -coverpkg selects.
type CoverSelection struct {
	Patterns []string // none without the flag, or if it cannot be learned
	Dir      string   // what relative patterns start from

	// Enforced says that go test leaves out the counters of other packages. It
	// does not if the flag selects no package that a test imports: then it counts
	// all that it is given.
	Enforced bool
}

// CoverPackages returns what the test's -coverpkg selects.
func CoverPackages() CoverSelection {
	// go test lists the selected packages here, if there are any.
	var listed struct{ ImportPaths []string }
	if dir := CoverDir(); dir != "" {
		data, err := os.ReadFile(filepath.Join(dir, "metafiles.txt"))
		if err == nil && json.Unmarshal(data, &listed) == nil && len(listed.ImportPaths) > 0 {
			return CoverSelection{Patterns: listed.ImportPaths, Dir: packageDir, Enforced: true}
		}
	}
	command := goCommand()
	values := FlagValues(slices.Concat(strings.Fields(os.Getenv("GOFLAGS")), command.args), "-coverpkg")
	if len(values) == 0 || values[len(values)-1] == "" {
		return CoverSelection{Enforced: true} // the package under test
	}
	return CoverSelection{Patterns: strings.Split(values[len(values)-1], ","), Dir: command.dir}
}

// AdoptCoverage hands the counters in dir to go test. It reads only files whose
// name contains the hash of the test binary's own coverage data, so that is put in.
func AdoptCoverage(ctx context.Context, dir string) error {
	to := CoverDir()
	files, err := os.ReadDir(dir)
	if to == "" || len(files) == 0 {
		return err
	}
	hash, err := coverageHash(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		kind, rest, _ := strings.Cut(f.Name(), ".")
		if kind != "covmeta" && kind != "covcounters" {
			continue // a program was ended while it wrote this
		}
		data, err := os.ReadFile(filepath.Join(dir, f.Name()))
		if err != nil {
			return err
		}
		if kind == "covmeta" {
			if err := setCoverMode(data); err != nil {
				return err
			}
		}
		if err := os.WriteFile(filepath.Join(to, kind+"."+hash+rest), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// setCoverMode gives a program's coverage description the test's -covermode, since
// go test gives up on any other. The counters mean "ran" or "did not run" in all modes.
func setCoverMode(meta []byte) error {
	const version1, modeOffset = "\x00cvm\x01\x00\x00\x00", 48
	if len(meta) <= modeOffset || !bytes.HasPrefix(meta, []byte(version1)) {
		return errors.New("its coverage data has an unknown format")
	}
	meta[modeOffset] = map[string]byte{"set": 1, "count": 2, "atomic": 3}[testing.CoverMode()]
	return nil
}

const probeVariable = "GATE_COVERAGE_PROBE"

// coverageHash learns the hash from the one place that shows it before the tests
// end: the name of the file that this binary writes when it exits.
func coverageHash(ctx context.Context) (hash string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "trigate-probe-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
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
