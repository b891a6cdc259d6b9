package suite

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/internal/runner"
)

// CountModules enters each module of a suite into its runtime's coverage, so
// that one which no case loads counts as not run. They are those in the suite's
// folder, in the project that it is part of, and on the module path.
func CountModules(cfg Config, tri *runner.Tri) error {
	dir, err := filepath.Abs(filepath.Join(cfg.Dir, filepath.Dir(cfg.File)))
	if err != nil {
		return err
	}
	suites := []Config{{Dir: dir, Ignore: cfg.Ignore}}
	if project := runner.Project(dir); project != "" {
		if modules := filepath.Join(project, "a"); strings.HasPrefix(dir, modules+string(filepath.Separator)) {
			suites = []Config{{Dir: modules}}
		}
	}
	for _, dir := range tri.ModulePath {
		suites = append(suites, Config{Dir: dir})
	}
	for _, s := range suites {
		s.Variant, s.Run.Runtime = cfg.Variant, tri
		e, listErr := list(s, func(ID, func() Outcome) {})
		err = errors.Join(err, listErr)
		for _, module := range e.modules {
			err = errors.Join(err, tri.Cover.Add(module))
		}
	}
	return err
}
