package gatetest

import (
	"path/filepath"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/runtime/tri"
)

func (s *session) trackSuite(cfg *engine.Config) {
	if cfg.Run.InPlace {
		gotest.ForbidCaching()
	}
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return // the engine reports it
	}
	gotest.TrackOutside(dir)
	if _, embedded := s.embedded(); embedded {
		if project := tri.Project(dir); project != "" && project != dir && !gotest.InModule(project) {
			gotest.ForbidCaching() // its cases may read any of the project, which may be of any size
		}
	}
}
