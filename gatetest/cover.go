package gatetest

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/sys/disk"
)

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

// writeCoverage writes the LCOV of the suite's .tri modules, if that is asked for.
func (s *session) writeCoverage(cfg *engine.Config) error {
	runtime, embedded := s.embedded()
	if s.cover == nil || !embedded {
		return nil
	}
	root := gotest.ModuleRoot()
	dir := disk.From(root, s.settings.CoverDir)
	// One test may run several suites, and names may differ only in what is cut.
	identity := fmt.Sprint(gotest.Package(), s.test, cfg.Dir, cfg.Match, cfg.Format, cfg.Shard)
	label := unsafeInName.ReplaceAllString(filepath.Base(gotest.Package())+"."+s.test, "_")
	name := fmt.Sprintf("%.150s.%08x.lcov", label, crc32.ChecksumIEEE([]byte(identity)))
	var lcov bytes.Buffer
	err := errors.Join(runtime.CountModules(cfg), s.cover.WriteLCOV(&lcov, root), os.MkdirAll(dir, 0o777))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), lcov.Bytes(), 0o666)
}
