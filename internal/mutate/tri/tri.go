// Package tri makes and judges the mutants of .tri files.
package tri

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
	embedded "github.com/trigate/trigate/internal/runtime/tri"
)

// Language is .tri.
type Language struct{}

// Syntax returns how .tri files are named and commented.
func (Language) Syntax() mutate.Syntax { return mutate.Syntax{Extension: ".tri", Comment: "#"} }

// Find returns the modules that p names. In a directory, those are the modules of
// projects, and the files that have test blocks of their own.
func (Language) Find(ctx context.Context, p mutate.Pattern) (paths []string, err error) {
	if p.File != "" {
		s, err := mutate.Open(p.File)
		if err != nil || isCase(s) {
			return nil, err
		}
		return []string{p.File}, nil
	}
	if p.Dir == "" {
		return nil, nil
	}
	abs, err := filepath.Abs(p.Dir)
	if err != nil {
		return nil, err
	}
	// To name a project is to name its modules, which are further down.
	recursive := p.Recursive || embedded.Project(abs) == abs
	// The separator lets the walk start from a link.
	root := p.Dir + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, fs.ErrPermission) && path != root:
			return nil // as the go command passes over it
		case err != nil:
			return err
		case entry.IsDir() && path != root && (!recursive || isIgnored(entry.Name())):
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(path) != ".tri" || strings.HasPrefix(entry.Name(), "."):
			return nil
		}
		s, err := mutate.Open(path)
		if err == nil && !isCase(s) && (projectOf(s) != "" || embedded.HasBlocks([]byte(s.Text))) {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

func isCase(s *mutate.Source) bool { return isSourceTest(s) || hasTranscript(s) }

// isIgnored reports whether ./... passes over a directory of this name, as it does for Go.
func isIgnored(name string) bool {
	return name[0] == '.' || name[0] == '_' || slices.Contains([]string{"testdata", "vendor", "node_modules"}, name)
}
