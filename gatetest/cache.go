package gatetest

import (
	"path/filepath"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/suite"
)

func trackSuite(cfg *suite.Config) {
	if cfg.Run.InPlace {
		gotest.ForbidCaching()
	}
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return // the engine reports it
	}
	gotest.TrackOutside(dir)
	if _, embedded := cfg.Run.Runtime.(*runner.Tri); embedded {
		if project := runner.Project(dir); project != "" && project != dir && !gotest.InModule(project) {
			gotest.ForbidCaching() // its cases may read any of the project, which may be of any size
		}
	}
}
