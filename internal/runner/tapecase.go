package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/verdict"
)

// Tapes is what a runtime knows about the tapes of the cases that it runs.
type Tapes struct {
	Record bool // the suite is to record them anew

	mu     sync.Mutex
	claims map[string]TapeClaims // by suite folder
}

// TapeClaims has, for each tape of a suite, the cases that name it.
type TapeClaims map[string][]string

// Claims returns those of the suite in the folder root. It calls find only once.
func (t *Tapes) Claims(root string, find func() TapeClaims) TapeClaims {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.claims == nil {
		t.claims = map[string]TapeClaims{}
	}
	if _, known := t.claims[root]; !known {
		t.claims[root] = find()
	}
	return t.claims[root]
}

// TapeName returns the slash path of c's tape from the suite's folder, which it
// must not leave. The tape need not exist.
func (f *File) TapeName(c *casefile.Case) (string, error) {
	name := path.Join(path.Dir(f.ID), c.Tape)
	switch {
	case path.IsAbs(c.Tape) || filepath.IsAbs(c.Tape) || !filepath.IsLocal(name):
		return "", c.Errorf("tape", "%q is outside the suite's folder", c.Tape)
	case strings.Contains(c.Tape, `\`):
		return "", c.Errorf("tape", "%q holds a backslash: part its folders with /", c.Tape)
	case path.Ext(name) != tape.Ext: // or a recording could replace any file of the suite
		return "", c.Errorf("tape", "%q is not named as a tape is: NAME%s", c.Tape, tape.Ext)
	}
	// Even a link that stays inside would give one tape two names.
	for part := name; part != "."; part = path.Dir(part) {
		if info, err := os.Lstat(filepath.Join(f.Root, part)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return "", c.Errorf("tape", "%q is reached by the link %s: name the tape itself, inside the suite's folder", c.Tape, part)
		}
	}
	return name, nil
}

// OpenTape opens the tape of c, which the caller must close by calling done.
func (f *File) OpenTape(ctx context.Context, c *casefile.Case) (_ *tape.Tape, done func(), err error) {
	name, err := f.TapeName(c)
	if err != nil {
		return nil, nil, err
	}
	root, err := os.OpenRoot(f.Root)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	shown := filepath.Join(filepath.Dir(f.Path), c.Tape)
	file, err := openPlain(root.Stat, root.Open, name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && c.TapeDigest == "":
		return nil, nil, c.Errorf("tape", "%s is missing: record it with go test -gate.record", shown)
	case err != nil:
		return nil, nil, c.Errorf("tape", "%s cannot be read: %v", shown, err)
	}
	done = func() { _ = file.Close() } // only read
	opened, err := tape.Open(ctx, shown, file, c.TapeDigest)
	if err != nil {
		done()
		return nil, nil, err
	}
	return opened, done, nil
}

// replayCase has a result only if the replay of the case's tape completes.
func (t *Tri) replayCase(ctx context.Context, call *Call) (int, error) {
	from, done, err := call.File.OpenTape(ctx, call.Case)
	if err != nil {
		return 0, err
	}
	defer done()
	if err := sameArgs(call.Case, &from.Start); err != nil {
		return 0, err
	}
	replay, err := t.Replay(ctx, call, from)
	switch {
	case err != nil:
		return 0, err
	case replay.Outcome.Verdict == tape.Completed:
		return replay.Exit, replay.Held
	case TapeVerdict(replay.Outcome.Verdict) == verdict.Hold && call.File.SourceTest && replay.Exit != 0: // a fail outranks a hold
		call.Notes = append(call.Notes, replay.Outcome.Error())
		return replay.Exit, nil
	}
	return 0, asCaseError(replay.Outcome)
}

// sameArgs holds the header's args to those that the tape was recorded with. A
// header need not repeat those of a run in the field.
func sameArgs(c *casefile.Case, start *tape.Start) error {
	kept := start.Args
	if start.Case != nil {
		kept = start.Case.Args
	} else if len(c.Args) == 0 {
		return nil
	}
	if want := tape.Convert[string](kept); !slices.Equal(want, c.Args) {
		reason := c.Errorf("args", "the arguments differ\n  tape:   %q\n  replay: %q", want, c.Args)
		return &tape.Outcome{Verdict: tape.Diverged, Reason: reason.Error()}
	}
	return nil
}

// runTaped is play for a run with a tape. All its test blocks run, since the tape
// holds the reads of all, and a case with no code runs its project's program.
func (t *Tri) runTaped(ctx context.Context, call *Call, d deck) (int, error) {
	call.Select = nil
	own := call.File
	header := parse(own.Abs, "", own.Source)
	if call.Case.Tape == "" || len(header.Stmts)+len(header.Refusals) > 0 {
		return t.play(ctx, call, d)
	}
	main, err := t.projectMain(own)
	if err != nil {
		return 0, call.Case.Errorf("tape", "the case has no code, so it runs its project's a/main.tri: %v", err)
	}
	ownCase := call.Case
	defer func() { call.File, call.Case = own, ownCase }()
	if call.File = main; len(ownCase.Arguments.Keys()) == 0 {
		call.Case = main.Header.Case(0)
		return t.play(ctx, call, d)
	}
	return t.play(ctx, call, func(ctx context.Context, program *interp.Program, in *interp.Input) (interp.Result, error) {
		in.ArgumentsFrom = header.Source
		return d(ctx, program, in)
	})
}

func (t *Tri) projectMain(of *File) (main *File, err error) {
	project := t.project(filepath.Dir(of.Abs))
	if project == "" {
		return nil, errors.New("no folder above it holds a folder a")
	}
	main = &File{Abs: filepath.Join(project, "a", "main.tri"), Path: "a/main.tri"}
	if main.Source, err = readModule(main.Abs); err != nil {
		return nil, err
	}
	main.Header, err = casefile.Parse(main.Path, main.Source)
	return main, err
}
