// Package console runs Markdown files of commands and their output as tests:
//
//	```console
//	$ count -word rose poem.txt
//	2
//	$ count poem.txt
//	! usage: count -word WORD FILE
//	[exit 1]
//	```
//
// Give [gatetest.Run] a Suite whose Runtime is a [Shell]. go test -update rewrites
// the expected output and nothing else. docs/testing/console.md has the format.
//
// It is a package of its own so that only its users link a shell and a Markdown parser.
package console

import (
	"context"
	"errors"
	"fmt"

	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/suitekind"
	"github.com/trigate/trigate/internal/runtime/console"
)

// Shell is the runtime of console cases. With it, a Suite's Match defaults to
// **/*.{md,markdown,mdx}. No system shell is needed, and go test never caches the result.
type Shell struct {
	// Programs gives commands by name; any other is found on PATH.
	//
	// One of Build or Command is a process, and is on PATH for other programs too.
	// A Func runs in the test's process: its Invocation has the command's
	// arguments and streams, the shell's exported variables, and as its Dir the
	// shell's current directory.
	Programs map[string]gatetest.Runtime
}

// Run only reports an error. A case is many runs, not one, so a Shell must be the
// suite's Runtime itself; to change what a program gives, wrap that program.
func (Shell) Run(context.Context, *gatetest.Invocation) (int, error) {
	return 0, errors.New("console.Shell must be the suite's Runtime itself: wrap its Programs instead")
}

func init() { suitekind.Register(kindOf) }

func kindOf(runtime any) *suitekind.Kind {
	// By exact type: a struct that embeds a Shell has a Run of its own.
	if pointer, ok := runtime.(*Shell); ok && pointer != nil {
		runtime = *pointer
	}
	s, ok := runtime.(Shell)
	if !ok {
		return nil
	}
	return &suitekind.Kind{Name: "console.Shell", Start: s.start}
}

func (s Shell) start(adapt suitekind.Adapter) (suitekind.Runtime, error) {
	gotest.ForbidCaching() // any command may start a program from PATH
	programs := make(map[string]runner.Runtime, len(s.Programs))
	for name, program := range s.Programs {
		adapted, err := adapt(program)
		if err != nil {
			return nil, fmt.Errorf("in Shell.Programs[%q]: %w", name, err)
		}
		programs[name] = adapted
	}
	runtime, err := console.New(programs)
	if err != nil {
		return nil, fmt.Errorf("in Shell.Programs: %w", err)
	}
	return runtime, nil
}
