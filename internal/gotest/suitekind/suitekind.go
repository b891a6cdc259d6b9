// Package suitekind lets a package beside gatetest add a runtime that has a format
// of its own. gatetest cannot import such a package, or everyone would link it.
package suitekind

import (
	"io"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
)

// A Kind is what such a runtime makes of its suite.
type Kind struct {
	Name string // of the runtime's type, for messages
	// Start returns the engine's form of the runtime.
	Start func(Adapter) (Runtime, error)
}

// A Runtime is closed when its suite has ended.
type Runtime interface {
	runner.Runtime
	io.Closer
	Format() format.Format
}

// An Adapter returns the engine's form of a runtime that another one uses as a
// program. Here and below, any is a gatetest.Runtime, which this package cannot name.
type Adapter func(program any) (runner.Runtime, error)

var recognisers []func(runtime any) *Kind

// Register adds a function that returns the Kind of its own runtimes, and nil for
// any other. Call it from init.
func Register(recognise func(runtime any) *Kind) { recognisers = append(recognisers, recognise) }

// Of returns the Kind of a runtime, or nil if its expectations are transcripts.
func Of(runtime any) *Kind {
	for _, recognise := range recognisers {
		if kind := recognise(runtime); kind != nil {
			return kind
		}
	}
	return nil
}
