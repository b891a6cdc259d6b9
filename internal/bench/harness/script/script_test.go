package script

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/bench/work"
)

func TestScript(t *testing.T) {
	upper := func(ts *testscript.TestScript, mustFail bool, args []string) {
		if exit := work.Upper([]byte(ts.ReadFile(args[0])), ts.Stdout(), ts.Stderr()); (exit != 0) != mustFail {
			ts.Fatalf("exit status %d", exit)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"upper": upper},
	})
}
