package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/sourcetest"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/transcript"
)

// A fakeRuntime does what each of a call's arguments says.
type fakeRuntime struct {
	runner.Defaults
	calls  atomic.Int64
	during func() // if set, each call runs it
}

func (r *fakeRuntime) Role(f *runner.File, opts *runner.Options) (runner.Role, error) {
	if f.ID == "refused.tri" {
		return 0, errors.New("the runtime's reason")
	}
	if f.ID == "module.tri" {
		return runner.Module, nil
	}
	return r.Defaults.Role(f, opts)
}

func (r *fakeRuntime) Run(ctx context.Context, call runner.Call) (result runner.Result, err error) {
	n := r.calls.Add(1)
	if r.during != nil {
		r.during()
	}
	for _, order := range call.Args {
		switch verb, text, _ := strings.Cut(order, ":"); verb {
		case "out":
			fmt.Fprint(call.Stdout, text)
		case "count":
			fmt.Fprint(call.Stdout, n)
		case "exit":
			result.Exit, err = strconv.Atoi(text)
		case "crash":
			result.Ending = ending.Classify(139, "")
		case "failed":
			result.FailedTest = true
		case "reserved":
			result.Statuses = runner.Statuses{Refused: 65, Faulted: 70}
		case "hold":
			return result, &verdict.HoldError{Cause: text}
		case "error":
			return result, errors.New(text)
		case "shared":
			return result, runner.Shared(errors.New(text))
		case "misbehave":
			return result, runner.Misbehaviour(errors.New(text))
		case "diverge":
			return result, &runner.DivergenceError{Err: errors.New("it diverged"), Advice: "record it again"}
		case "hang":
			<-ctx.Done()
		case "env":
			fmt.Fprint(call.Stdout, envvar.Get(call.Env, text))
		case "port":
			fmt.Fprintf(call.Stdout, "localhost:%d\n", 8000+n)
		case "dir":
			_, err = call.Work.Dir()
		case "note":
			result.Notes = append(result.Notes, text)
		case "blocked":
			result.Blocked, result.CompileErrors = true, "no such name"
		case "referee":
			call.Referee(call.Case)
			defer func() { call.EndRun(result) }()
		case "vacuous":
			result.Vacuous = true
		case "block":
			runBlock(call, text, &result)
		case "sleep":
			time.Sleep(time.Second)
		case "once":
			if n > 1 {
				err = errors.New("it ran before")
			}
		case "holdLater":
			if n > 1 {
				err = &verdict.HoldError{Cause: "it ran before"}
			}
		}
	}
	return result, err
}

func (*fakeRuntime) HasBlocks(f *runner.File) bool {
	return strings.Contains(string(f.Source), "block:")
}

// runBlock runs the block NAME or OUTER/INNER, which fails or holds if its name says so.
func runBlock(call runner.Call, name string, result *runner.Result) {
	names := strings.Split(name, "/")
	if call.Select != nil && !call.Select(names[:1]) {
		result.Deselected = len(result.Blocks) == 0
		return
	}
	block := outcome.Block{Name: names[0], Verdict: verdict.Pass}
	own := &block
	if len(names) > 1 {
		block.Blocks = []outcome.Block{{Name: names[1], Verdict: verdict.Pass}}
		own = &block.Blocks[0]
	}
	switch own.Name {
	case "fails":
		own.Verdict = verdict.Fail
	case "holds":
		own.Verdict = verdict.Hold
	}
	fmt.Fprintln(call.Stdout, own.Name)
	result.Blocks, result.Deselected = append(result.Blocks, block), false
}

// In the fakeFormat, X.tri has a line "CASE STATUS STDOUT" for each case in X.want.
type fakeFormat struct{}

func (fakeFormat) Sift(s *format.Suite, dirs []format.Directory) (found []format.Entry) {
	for _, dir := range dirs {
		for _, base := range dir.Files {
			if name := dir.Join(base); s.Matches(name) && s.Selects(name) {
				found = append(found, format.Entry{Path: name})
			}
		}
	}
	return found
}

func (fakeFormat) Glob() string { return "**/*.tri" }

func (fakeFormat) Role(f *runner.File) runner.Role { return sourcetest.RoleOf(f.Place) }

func (fakeFormat) Read(_ *format.Suite, f *runner.File) (_ header.Header, _ format.Opener, err error) {
	f.Source, err = os.ReadFile(f.Abs)
	return header.Find(f.Path, f.Source), func(*format.Entry) (format.Document, error) {
		if f.Role == runner.SelfJudged {
			return sourcetest.Open(f), nil
		}
		return &fakeDocument{File: f.Header, path: strings.TrimSuffix(f.Abs, ".tri") + ".want"}, nil
	}, err
}

func (fakeFormat) Parts(_ string, content []byte) (map[string]change.Part, error) {
	parts := map[string]change.Part{}
	for line := range strings.Lines(string(content)) {
		name, text, _ := strings.Cut(line, " ")
		parts[name] = change.Part{Text: text}
	}
	return parts, nil
}

func (f fakeFormat) Write(path string, content []byte, edits []change.Edit) (file []byte, err error) {
	parts, err := f.Parts(path, content)
	for _, e := range edits {
		if strings.Contains(e.New, "unwritable") {
			return nil, errors.New("the disk is full")
		}
		parts[e.Part] = change.Part{Text: e.New}
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		file = append(file, name+" "+parts[name].Text...)
	}
	return file, err
}

type fakeDocument struct {
	*casefile.File
	path  string
	parts map[string]change.Part
}

func (d *fakeDocument) Named() bool                              { return d.File.Named }
func (d *fakeDocument) Locate(c *casefile.Case) (string, string) { return d.path, c.Name }
func (*fakeDocument) Editor() change.Editor                      { return fakeFormat{} }
func (*fakeDocument) Orphans() []format.Orphan                   { return nil }

func (d *fakeDocument) Load() error {
	content, err := change.Read(d.path)
	d.parts, _ = fakeFormat{}.Parts(d.path, content)
	return err
}

func line(runs []transcript.Run) string { return fmt.Sprintf("%d %s\n", runs[0].Exit, runs[0].Stdout) }

func (d *fakeDocument) compare(want string, runs []transcript.Run) []outcome.Mismatch {
	if want == line(runs) {
		return nil
	}
	m := outcome.Differs(d.path, "the file", 1, want, line(runs))
	m.Runs = []int{0}
	status, _, _ := strings.Cut(want, " ")
	if was, err := strconv.Atoi(status); err == nil && (was == 0) != (runs[0].Exit == 0) {
		m.Flips = []outcome.Flip{{Was: was, Now: runs[0].Exit}}
	}
	return []outcome.Mismatch{m}
}

func (d *fakeDocument) Judge(c *casefile.Case, runs []transcript.Run, _ []runner.Result, _ format.Extent) outcome.Outcome {
	return outcome.Compared(d.compare(d.parts[c.Name].Text, runs))
}

func (*fakeDocument) Explains(*outcome.Command, *runner.Result) bool { return false }

func (d *fakeDocument) Recheck(_ *casefile.Case, first, second []transcript.Run) []outcome.Mismatch {
	return d.compare(line(first), second)
}

func (d *fakeDocument) Edit(c *casefile.Case, runs []transcript.Run) (change.Edit, error) {
	edit := change.Edit{Path: d.path, Format: "fake", Part: c.Name, New: line(runs)}
	if part, ok := d.parts[c.Name]; ok {
		edit.Old = part.Digest()
	}
	return edit, nil
}
