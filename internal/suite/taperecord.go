package suite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/testname"
	"github.com/trigate/trigate/internal/verdict"
)

// recordsTapes returns the suite's runtime if this run is to record tapes, else nil.
func (e *engine) recordsTapes() *runner.Tri {
	if tri, embedded := e.Run.Runtime.(*runner.Tri); embedded && tri.Tapes.Record {
		return tri
	}
	return nil
}

// judgeNewTape records a case's tape and then replays it. As the verdict comes
// from the replay, a transcript that is updated in the same run agrees with the tape.
func (e *engine) judgeNewTape(ctx context.Context, tri *runner.Tri, j job) (out Outcome, selected bool) {
	recorded := e.recordTape(ctx, tri, j)
	if recorded.Verdict != verdict.Pass {
		return recorded, true
	}
	out, selected = e.judgeRun(ctx, j)
	out.Report = recorded.Report + out.Report
	return out, selected
}

// recordTape passes if the case can go on to be replayed.
func (e *engine) recordTape(ctx context.Context, tri *runner.Tri, j job) Outcome {
	name, err := j.file.TapeName(j.c)
	if err != nil {
		return failed("%v", err)
	}
	if j.c.TapeDigest != "" {
		return Outcome{Verdict: verdict.Pass, Report: e.shown(name) + " is pinned by tapeDigest, so it is not recorded anew\n"}
	}
	if args := fieldArgs(ctx, j); len(args) > 0 && len(j.c.Args) == 0 {
		return failed("%s is not recorded: tri recorded it with the arguments %q; give the case those `args`, or pin it with `tapeDigest`", e.shown(name), args)
	}
	root, err := os.OpenRoot(e.root)
	if err != nil {
		return failed("%v", err)
	}
	defer root.Close() //nolint:errcheck // it buffers nothing
	draft := &draftTape{root: root, name: name}
	recording := &runner.Recording{Tri: tri, Begin: func(program *runner.File) (io.Writer, tape.Start, error) {
		from, err := filepath.Rel(filepath.Dir(e.abs(name)), program.Abs)
		start := tape.Start{
			Program: tape.Text(filepath.ToSlash(from)),
			Case:    &tape.Case{Name: tape.Text(j.c.Name), Args: tape.Convert[tape.Text](j.c.Args)},
		}
		return draft, start, errors.Join(err, draft.create())
	}}
	out, whole := e.runRecording(ctx, recording, j)
	if err := draft.finish(whole); err != nil {
		out = failed("%s%v", out.Report, err)
	}
	switch summary, _ := recording.Summary(); {
	case out.Verdict != verdict.Pass:
		out.Report = e.shown(name) + " is not recorded\n" + out.Report
	case whole:
		out.Report = fmt.Sprintf("recorded %s: %s, SHA-256 %s\n", e.shown(name), tape.Reads(summary.Reads), summary.Digest)
	}
	return out
}

// fieldArgs returns the arguments on a case's tape, if no case recorded it.
func fieldArgs(ctx context.Context, j job) []tape.Text {
	old, done, err := j.file.OpenTape(ctx, j.c)
	if err != nil {
		return nil
	}
	if done(); old.Start.Case != nil {
		return nil
	}
	return old.Start.Args
}

// runRecording reports whether the tape is one to keep. That of a hold is not:
// it would only ever replay this host's lack.
func (e *engine) runRecording(ctx context.Context, recording *runner.Recording, j job) (out Outcome, keep bool) {
	opts := e.Run
	opts.Runtime = recording
	recorder := runner.New(opts)
	result := recorder.Run(ctx, &j.file.File, j.c, nil)
	result.Release(false)
	switch err := recorder.Close(); {
	case err != nil:
		return failed("%v", err), false
	case result.Err != nil:
		return noResult(result), false
	case result.Blocked:
		return Outcome{Report: streams(result.Runs[0]), Blocked: j.file.SourceTest}, false
	case anyHeld(result.Blocks): // behind a failure, which outranks it
		return Outcome{Blocks: result.Blocks}, false
	}
	return Outcome{Verdict: verdict.Pass}, j.match != testname.Inside || e.selectsAny(j.id().String(), result.Blocks)
}

func anyHeld(blocks []runner.Block) bool {
	return slices.ContainsFunc(blocks, func(b runner.Block) bool { return b.Verdict == verdict.Hold || anyHeld(b.Blocks) })
}

// A draftTape is a recording beside the tape that it is to replace.
type draftTape struct {
	*os.File   // nil until it is created
	root       *os.Root
	name, temp string
}

func (d *draftTape) create() (err error) {
	d.temp = path.Join(path.Dir(d.name), fmt.Sprintf(".trigate-%016x.tmp", rand.Uint64()))
	if err = d.root.MkdirAll(path.Dir(d.name), 0o777); err == nil {
		d.File, err = d.root.OpenFile(d.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, tape.Mode)
	}
	return err
}

// finish puts the draft in the tape's place, or else removes it.
func (d *draftTape) finish(keep bool) error {
	if d.File == nil {
		return nil
	}
	err := errors.Join(d.Sync(), d.Close())
	if keep && err == nil {
		if err = d.root.Rename(d.temp, d.name); err == nil {
			return nil
		}
	}
	return errors.Join(err, d.root.Remove(d.temp))
}
