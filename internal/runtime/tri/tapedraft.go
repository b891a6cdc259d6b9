package tri

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// A draftTape is a recording beside the tape that it is to replace.
type draftTape struct {
	recording *Recording
	shown     string
	file      *safefile.Draft // nil until the program has compiled
}

// Record implements runner.Rules.
func (t *Runtime) Record(ctx context.Context, f *runner.File, c *casefile.Case) (runner.Recording, error) {
	if !t.Tapes.Record || c.Tape == "" {
		return t.Defaults.Record(ctx, f, c)
	}
	target, err := tapecase.Target(f, c)
	if err != nil {
		return nil, err
	}
	draft := &draftTape{shown: tapecase.Shown(f, c)}
	if args := t.fieldArgs(ctx, f, c); len(args) > 0 && len(c.Args) == 0 {
		return nil, fmt.Errorf("%s is not recorded: tri recorded it with the arguments %q; give the case those `args`, or pin it with `tapeDigest`", draft.shown, args)
	}
	draft.recording = &Recording{Begin: func(program *runner.File) (io.Writer, tape.Start, error) {
		if draft.file != nil {
			return nil, tape.Start{}, errors.New("a tape has one run, and the suite's runtime made a second")
		}
		from, err := filepath.Rel(filepath.Dir(target), program.Abs)
		if err == nil {
			draft.file, err = safefile.Create(target, tape.Mode)
		}
		return draft.file, tape.Start{
			Program: tape.Text(filepath.ToSlash(from)),
			Case:    &tape.Case{Name: tape.Text(c.Name)},
		}, err
	}}
	return draft, nil
}

// fieldArgs returns the arguments on a case's tape, if no case recorded it.
func (t *Runtime) fieldArgs(ctx context.Context, f *runner.File, c *casefile.Case) []tape.Text {
	old, done, err := t.Tapes.Open(ctx, f, c)
	if err != nil {
		return nil
	}
	defer done()
	if old.Start.Case != nil {
		return nil
	}
	return old.Start.Args
}

func (d *draftTape) Name() string { return d.shown }

func (d *draftTape) Finish(keep bool) (string, error) {
	switch {
	case d.file == nil:
		return "", nil
	case !keep:
		return "", d.file.Discard()
	}
	summary, _ := d.recording.Summary()
	return fmt.Sprintf("recorded %s: %s, SHA-256 %s", d.shown, tape.Reads(summary.Reads), summary.Digest), d.file.Commit()
}
