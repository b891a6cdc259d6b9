package suite

import (
	"context"
	"fmt"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/verdict"
	"github.com/trigate/trigate/transcript"
)

func worst(blocks []runner.Block) verdict.Verdict {
	v := verdict.Pass
	for _, b := range blocks {
		v = verdict.Worse(v, verdict.Worse(b.Verdict, worst(b.Blocks)))
	}
	return v
}

func held(cause string) Outcome {
	return Outcome{Verdict: verdict.Hold, Report: "HOLD: " + strings.ReplaceAll(cause, "\n", " ") + "\n"}
}

func noResult(result *runner.Result) Outcome {
	if cause, ok := verdict.Held(result.Err); ok {
		return held(cause)
	}
	out := Outcome{Report: excerpt(result.Err.Error()), TimedOut: runner.TimedOut(result.Err)}
	if n := len(result.Runs); n > 0 {
		out.Report += streams(result.Runs[n-1])
	}
	return out
}

// beforeHold judges the steps that ended before one held, since a fail outranks a hold.
func (e *engine) beforeHold(j job, result *runner.Result, hold Outcome) Outcome {
	if len(result.Runs) < 2 {
		return hold
	}
	done := *result
	done.Runs = done.Runs[:len(done.Runs)-1]
	if j.file.SourceTest {
		if out := judgeSource(&done); out.Verdict == verdict.Fail {
			return out
		}
		return hold
	}
	got := j.block(&done)
	report := againstKind(j.c, &done)
	if stored := j.file.expected(got.Name); report == "" && stored != nil && len(stored.Runs) > len(got.Runs) {
		want := *stored
		want.Runs = want.Runs[:len(got.Runs)]
		report = e.mismatch(j.file, &want, got)
	}
	if report == "" {
		return hold
	}
	return Outcome{Report: excerpt(report)}
}

// judgeSource passes a source test whose every step exits 0.
func judgeSource(result *runner.Result) Outcome {
	for i, run := range result.Runs {
		if run.Exit == 0 {
			continue
		}
		if cause := holdLine(run); run.Exit == verdict.Hold.Exit() && !result.Embedded && cause != "" {
			return held(cause)
		}
		var out Outcome
		if len(result.Runs) > 1 {
			out.Report = fmt.Sprintf("step %d: ", i+1)
		}
		if result.Embedded && (run.Stderr != "" || worst(result.Blocks) != verdict.Pass) {
			out.Report += excerpt(run.Stderr) + streams(transcript.Run{Stdout: run.Stdout})
		} else {
			out.Report += fmt.Sprintf("exit=%d, but a source test must exit 0\n", run.Exit) + streams(run)
		}
		return out
	}
	return Outcome{Verdict: verdict.Pass}
}

// holdLine returns the cause on a run's line "HOLD: cause". Exit 2 alone is no
// hold, since a Go panic and a shell's syntax error exit 2 as well.
func holdLine(run transcript.Run) string {
	for line := range strings.Lines(run.Stderr + "\n" + run.Stdout) {
		if cause, ok := strings.CutPrefix(line, "HOLD: "); ok {
			return strings.TrimSpace(cause)
		}
	}
	return ""
}

func (e *engine) judgeTranscript(ctx context.Context, j job, result *runner.Result) Outcome {
	// Its refusal for having no main would pass for the one that the header declares.
	if result.Blocked && j.c.Tape == "" && j.file.OnlyHeader() {
		return failed("%s has no code: if it is a case for a program, run it by go test, in a suite with that Runtime", j.file.Path)
	}
	got := j.block(result)
	want := j.file.expected(got.Name)
	if broken := againstKind(j.c, result); broken != "" {
		return Outcome{Report: broken + "\n" + e.mismatch(j.file, want, got)}
	}
	if want != nil && want.Equal(got) {
		return Outcome{Verdict: verdict.Pass}
	}
	refusal := undeclared(j.c, want, result)
	if e.Update && refusal == "" {
		return e.record(ctx, j, got)
	}
	out := Outcome{Report: e.mismatch(j.file, want, got), Updatable: !e.NoUpdate && refusal == ""}
	switch {
	case e.NoUpdate:
		out.Report += "this suite has NoUpdate: another suite records its transcripts\n"
	case refusal != "":
		out.Report += "an update does not record this: " + refusal + "\n"
	}
	return out
}

// block returns a result as its transcript would hold it.
func (j job) block(result *runner.Result) *transcript.Case {
	return &transcript.Case{Name: j.id().Case, Stepped: len(j.c.Steps) > 0, Runs: result.Runs}
}

func (e *engine) mismatch(f *file, want, got *transcript.Case) string {
	name := e.shown(f.transcript)
	if want == nil {
		what := "the transcript is missing"
		if f.stored != nil {
			what = "the transcript has no block for this case"
		}
		return fmt.Sprintf("%s: %s; the case gave:\n%s", name, what, excerpt(string(transcript.Format(*got))))
	}
	line, diff := transcript.Diff(want, got)
	if line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d: the result differs from the transcript\n%s", name, line, diff)
}

// stepOf returns the step of c that made its i-th run, and how a message names it.
func stepOf(c *casefile.Case, i int) (step *casefile.Step, label string) {
	if len(c.Steps) == 0 {
		return &c.Step, ""
	}
	return &c.Steps[i], fmt.Sprintf("step %d: ", i+1)
}

// againstKind says how a status breaks its declared kind, or "".
func againstKind(c *casefile.Case, result *runner.Result) string {
	for i, run := range result.Runs {
		step, label := stepOf(c, i)
		var want string
		switch {
		case step.Kind == casefile.Run && run.Exit != 0:
			want = "0"
		case step.Kind == casefile.Refuse && result.Embedded && run.Exit != runner.ExitRefused:
			want = fmt.Sprint(runner.ExitRefused)
		case step.Kind == casefile.Fault && result.Embedded && run.Exit != runner.ExitFault:
			want = fmt.Sprint(runner.ExitFault)
		case step.Kind != "" && step.Kind != casefile.Run && run.Exit == 0:
			want = "with a status other than 0"
		default:
			continue
		}
		return c.Errorf("kind", "%sexit=%d, but kind = %q must exit %s", label, run.Exit, step.Kind, want).Error()
	}
	return ""
}

// undeclared says which status may be recorded only once the header declares it, or "".
func undeclared(c *casefile.Case, want *transcript.Case, result *runner.Result) string {
	for i, run := range result.Runs {
		step, label := stepOf(c, i)
		switch {
		case step.Kind != "" || run.Exit == 0:
		case result.Embedded && run.Exit == runner.ExitRefused:
			return label + `the program is refused; if that is the point of the case, add kind = "refuse" to its header`
		case result.Embedded && run.Exit == runner.ExitFault:
			return label + `the program faults; if that is the point of the case, add kind = "fault" to its header`
		case want == nil || i >= len(want.Runs) || want.Runs[i].Exit != 0:
		case result.Embedded:
			return fmt.Sprintf("%sthe status went from 0 to %d; if that is meant, change it in the transcript by hand first", label, run.Exit)
		default:
			return fmt.Sprintf(`%sthe status went from 0 to %d; if that is meant, add kind = "refuse" or "fault" to the header`, label, run.Exit)
		}
	}
	return ""
}
