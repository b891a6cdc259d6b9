package script_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/gatetest/script"
)

var t *testing.T // each example is the body of a test function

// The scripts run as under testscript, and each command's status and output are also compared with a transcript.
func ExampleRun() {
	script.Run(t, testscript.Params{Dir: "testdata"}, script.Output)
}

// Keys are set for many scripts, and none of them is edited.
func ExampleHeader() {
	script.Run(t, testscript.Params{Dir: "testdata"}, script.Output,
		script.Header{Text: `scrub = ["port"]`},
		script.Header{Match: []string{"git_*.txtar"}, Text: `requires = ["exec:git"]`},
	)
}
