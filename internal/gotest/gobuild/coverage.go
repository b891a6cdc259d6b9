package gobuild

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/gotest"
)

// A Coverage collects the counters of programs that were built with -cover, and
// hands them to go test. It is nil, and does nothing, if the test measures none.
type Coverage struct{ temp string }

// NewCoverage returns a Coverage that the caller must Close.
func NewCoverage() (*Coverage, error) {
	if testing.CoverMode() == "" {
		return nil, nil //nolint:nilnil // the nil Coverage works
	}
	temp, err := tempDir("trigate-cover-")
	if err != nil {
		return nil, err
	}
	c := &Coverage{temp}
	if err := os.Mkdir(c.counters(), 0o777); err != nil {
		return nil, errors.Join(err, os.RemoveAll(temp))
	}
	return c, nil
}

func (c *Coverage) counters() string { return filepath.Join(c.temp, "counters") }

// Env returns what a Go program needs if it was built as the test was.
func (c *Coverage) Env() []string {
	if c == nil {
		return gotest.ChildEnv("")
	}
	return gotest.ChildEnv(c.counters())
}

// buildFlags returns the flags that instrument pkg for the test's -cover and -coverpkg.
func (c *Coverage) buildFlags(ctx context.Context, g *goTool, flags []string, pkg string) ([]string, error) {
	if c == nil {
		return nil, nil
	}
	cover := []string{"-cover", "-covermode=" + testing.CoverMode()}
	selection := gotest.CoverPackages()
	if len(selection.Patterns) == 0 {
		return cover, nil
	}
	selected, err := c.importPaths(ctx, selection)
	if err != nil {
		return nil, err
	}
	// A program writes its counters only if its main package has some.
	main, err := g.importPaths(ctx, flags, pkg)
	return append(cover, "-coverpkg="+strings.Join(slices.Concat(selected, main), ",")), err
}

func (c *Coverage) importPaths(ctx context.Context, selection gotest.CoverSelection) ([]string, error) {
	if selection.Enforced {
		return selection.Patterns, nil // go test has resolved them
	}
	g := &goTool{dir: selection.Dir, temp: c.temp}
	return g.importPaths(ctx, append(gotest.BuildFlags(), "-buildvcs=false"), selection.Patterns...)
}

// Close hands the counters to go test, unless ctx has ended, and removes them.
func (c *Coverage) Close(ctx context.Context) (err error) {
	if c == nil {
		return nil
	}
	if ctx.Err() == nil {
		err = c.adopt(ctx)
	}
	if err != nil {
		err = fmt.Errorf("the program's coverage is not counted: %w", err)
	}
	return errors.Join(err, os.RemoveAll(c.temp))
}

func (c *Coverage) adopt(ctx context.Context) error {
	dir := c.counters()
	if files, err := os.ReadDir(dir); len(files) == 0 {
		return err
	}
	if selection := gotest.CoverPackages(); !selection.Enforced {
		// go test would count every package of the program, so drop the others first.
		selected, err := c.importPaths(ctx, selection)
		if len(selected) == 0 {
			return err
		}
		all := dir
		dir = filepath.Join(c.temp, "selected")
		if err := os.Mkdir(dir, 0o777); err != nil {
			return err
		}
		g := &goTool{dir: selection.Dir, temp: c.temp}
		only := "-pkg=" + strings.Join(selected, ",")
		if _, err := g.run(ctx, "tool", "covdata", "merge", "-pcombine", only, "-i="+all, "-o="+dir); err != nil {
			return err
		}
	}
	return gotest.AdoptCoverage(ctx, dir)
}
