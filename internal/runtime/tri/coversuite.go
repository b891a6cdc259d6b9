package tri

import (
	"errors"
	"path/filepath"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/result/outcome"
)

// CountModules enters each module of a suite into t's coverage, so that one which
// no case loads counts as not run. They are those in the suite's directory, in the
// project that it is part of, and on the module path.
func (t *Runtime) CountModules(cfg *engine.Config) error {
	dir, err := filepath.Abs(filepath.Join(cfg.Dir, filepath.Dir(cfg.File)))
	if err != nil {
		return err
	}
	suites := []engine.Config{{Dir: dir, Ignore: cfg.Ignore}}
	if project := Project(dir); project != "" && inside(dir, filepath.Join(project, "a")) {
		suites = []engine.Config{{Dir: filepath.Join(project, "a")}}
	}
	for _, dir := range t.ModulePath {
		suites = append(suites, engine.Config{Dir: dir})
	}
	for _, s := range suites {
		s.Format, s.Run.Runtime = cfg.Format, t
		summary, listErr := engine.List(s, func(outcome.ID, func() outcome.Outcome) {})
		err = errors.Join(err, listErr)
		for _, module := range summary.Modules {
			err = errors.Join(err, t.Cover.Add(module))
		}
	}
	return err
}
