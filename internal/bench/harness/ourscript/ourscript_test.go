package ourscript

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/gatetest/script"
	"github.com/trigate/trigate/internal/bench/work"
)

// TestScript is that of package script, with the one line changed.
func TestScript(t *testing.T) {
	upper := func(ts *testscript.TestScript, mustFail bool, args []string) {
		if exit := work.Upper([]byte(ts.ReadFile(args[0])), ts.Stdout(), ts.Stderr()); (exit != 0) != mustFail {
			ts.Fatalf("exit status %d", exit)
		}
	}
	script.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"upper": upper},
	})
}

func TestOutput(t *testing.T) { script.Run(t, testscript.Params{Dir: "testdata"}, script.Output) }
