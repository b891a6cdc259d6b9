// Package sourcetest is the document of a file that judges itself: nothing is stored
// for it, and a case passes if its program exits 0.
package sourcetest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// suffix ends the name of a file that is a source test wherever it lies.
const suffix = "_test.tri"

// RoleOf says whether a path makes its file a source test. Give it no more of the
// path than the user named: any directory above a project could be called _test.
func RoleOf(path string) runner.Role {
	if strings.HasSuffix(path, suffix) || strings.Contains("/"+filepath.ToSlash(path), "/_test/") {
		return runner.SelfJudged
	}
	return runner.Compared
}

// Open returns the cases that f's header declares.
func Open(f *runner.File) format.Document {
	f.Narrow = narrow
	return document{f.Header, f.Path}
}

func narrow(offers keys.Offers, c *casefile.Case) keys.Offers {
	uncompared := keys.Transcript
	if len(c.Expect) == 0 { // otherwise its comments are compared with its output
		uncompared |= keys.Output
	}
	return offers.
		Without(uncompared, "a source test has no transcript; a file named *_test.tri or under _test is one").
		Without(keys.Failing, "a source test must pass; a refusal or a fault belongs in a transcript case")
}

type document struct {
	*casefile.File
	path string
}

func (d document) Named() bool { return d.File.Named }
func (document) Load() error   { return nil }

// Judge goes by the first run that does not exit 0.
func (d document) Judge(
	c *casefile.Case, runs []transcript.Run, results []runner.Result, extent format.Extent,
) outcome.Outcome {
	for i := range runs {
		run, result := &runs[i], &results[i]
		if run.Exit == 0 {
			continue
		}
		interpreted := result.Statuses.Reserved()
		if cause := holdCause(run); cause != "" && !interpreted {
			return outcome.Held(cause)
		}
		saysWhy := run.Stderr != "" || outcome.Worst(result.Blocks) != verdict.Pass
		status := &outcome.WrongStatus{Exit: run.Exit, Explained: interpreted && saysWhy}
		if len(runs) > 1 {
			status.Step = i + 1
		}
		return outcome.Outcome{Status: status, Presentation: outcome.Presentation{Output: run}}
	}
	if extent != format.Whole {
		return outcome.Outcome{Verdict: verdict.Pass}
	}
	return d.judgeOutput(c, runs, results)
}

// judgeOutput fails a program's case that prints what nothing checks. Many projects keep the
// inputs of their program in a directory _test, and do not mean that only the status counts.
func (d document) judgeOutput(c *casefile.Case, runs []transcript.Run, results []runner.Result) outcome.Outcome {
	isMeant := strings.HasSuffix(d.path, suffix) || len(c.Expect) > 0 || slices.Contains(c.Keys(), "strict")
	for i := range runs {
		run := &runs[i]
		if isMeant || results[i].Statuses.Reserved() || unfit.IsBlank(run.Stdout+run.Stderr) {
			continue
		}
		out := outcome.Failure(fmt.Errorf("%s is a source test, since it lies under _test, so nothing checks its "+
			"output: to compare that, make the directory the Dir of a suite; "+
			"if only the status counts, set strict = false in its header or in Suite.Headers", d.path))
		out.Output = run
		return out
	}
	return outcome.Outcome{Verdict: verdict.Pass}
}

// Explains is true of a test that is its own program and was given nothing: it has
// said itself where it failed.
func (document) Explains(ran *outcome.Command, result *runner.Result) bool {
	return result.Statuses.Reserved() && len(ran.Words) == 0 && ran.Stdin == ""
}

// holdCause returns why a program says that it cannot run here, or "". Exit 2 alone
// is no hold, since a Go panic and a shell's syntax error exit 2 as well.
func holdCause(run *transcript.Run) string {
	if run.Exit != verdict.Hold.Exit() {
		return ""
	}
	for line := range strings.Lines(run.Stderr + "\n" + run.Stdout) {
		if cause, ok := verdict.CutHoldLine(line); ok {
			return cause
		}
	}
	return ""
}
