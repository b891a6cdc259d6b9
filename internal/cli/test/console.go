package test

import (
	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/format/markdown"
	"github.com/trigate/trigate/internal/runtime/console"
)

// useConsole makes a suite one of console cases, whose programs come from PATH.
func useConsole(cfg *engine.Config) {
	cfg.Format, cfg.Run.Runtime, cfg.Match = markdown.Format{}, new(console.Runtime), []string{markdown.Glob}
	if cfg.File != "" {
		cfg.Match = []string{"**"} // the one that was named, however it is spelled
	}
}
