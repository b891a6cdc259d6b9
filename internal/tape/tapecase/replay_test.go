package tapecase_test

import (
	"context"
	"testing"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/runtime/function"
	"github.com/trigate/trigate/internal/runtime/tri"
)

// wrapper runs the runtime inside so often, and then reports a success.
func wrapper(runs int) func(runner.Runtime) runner.Runtime {
	return func(inner runner.Runtime) runner.Runtime {
		return function.Wrap(inner, func(ctx context.Context, call runner.Call) (runner.Result, error) {
			for range runs {
				_, _ = inner.Run(ctx, call)
			}
			return runner.Result{}, nil
		})
	}
}

func TestAWrapperCannotPassWhatWasNotReplayed(t *testing.T) {
	p := newProject(t, "x.tri", "#{ tape = \"x.tape\" }\nprint(random.below(6))")
	p.bind, p.wrap = func(*tri.Bindings) {}, wrapper(1)
	p.run("record update", pass, "x.tape: 1 read, SHA-256")
	recorded := p.read("x.tape")

	p.wrap = wrapper(2)
	p.edit("x.tri", "below(6)", "below(8)")
	p.run("update", fail, "read 1 has other arguments", "record the tape anew with RECORD")

	p.wrap = wrapper(0)
	p.run("update", fail, "nothing was replayed")
	p.run("record update", fail, "x.tape is not recorded")
	if got := p.read("x.tape"); got != recorded {
		t.Errorf("the tape has become\n%s", got)
	}
}
