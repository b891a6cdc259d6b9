package gatetest

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/proc"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/suite"
)

// testCoverDir returns the folder whose counters go test -cover adds up, or "".
func testCoverDir() string {
	if testing.CoverMode() == "" {
		return ""
	}
	return flagValue("test.gocoverdir")
}

// adoptCoverage hands the counters in dir to go test. It reads only files whose
// name holds the hash of the test binary's own coverage data, so that is put in.
func adoptCoverage(ctx context.Context, dir string) error {
	to := testCoverDir()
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
	env := append(append(os.Environ(), probeVariable+"=1"), childEnv(dir)...)
	if _, err := proc.Run(ctx, proc.Spec{Path: self, Args: []string{"-test.run=^$"}, Env: env}); err != nil {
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

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// writeCoverage writes the LCOV of the suite's .tri modules, if that is asked for.
func (s *session) writeCoverage(cfg *suite.Config) error {
	tri, embedded := cfg.Run.Runtime.(*runner.Tri)
	if s.cover == nil || !embedded {
		return nil
	}
	root, dir := moduleRoot(), s.settings.coverDir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(root, dir)
	}
	// One test may run several suites, and names may differ only in what is cut.
	identity := fmt.Sprint(testPackage(), s.test, cfg.Dir, cfg.Match, cfg.Variant, cfg.Shard)
	label := unsafeInName.ReplaceAllString(filepath.Base(testPackage())+"."+s.test, "_")
	name := fmt.Sprintf("%.150s.%08x.lcov", label, crc32.ChecksumIEEE([]byte(identity)))
	var lcov bytes.Buffer
	if err := errors.Join(suite.CountModules(*cfg, tri), s.cover.WriteLCOV(&lcov, root), os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), lcov.Bytes(), 0o666)
}
