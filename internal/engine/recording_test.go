package engine

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/verdict"
)

// fakeTapes are their own recording, and note whether it is kept.
type fakeTapes struct {
	recordErr, finishErr error
	finished             string
}

func (*fakeTapes) Check(*runner.File, *casefile.Case) error { return nil }
func (*fakeTapes) Name() string                             { return "x.tape" }

func (*fakeTapes) Begin(_ context.Context, call runner.Call) (runner.Call, error) { return call, nil }

func (f *fakeTapes) Record(context.Context, *runner.File, *casefile.Case) (runner.Recording, error) {
	if f.recordErr != nil {
		return nil, f.recordErr
	}
	return f, nil
}

func (f *fakeTapes) Finish(keep bool) (string, error) {
	if !keep {
		f.finished = "dropped"
		return "", f.finishErr
	}
	f.finished = "kept"
	return "recorded", f.finishErr
}

func TestWhichRecordingsAreKept(t *testing.T) {
	const dropped = "dropped [x.tape is not recorded] 1"
	for _, c := range []struct {
		args, run string
		tapes     fakeTapes
		want      string // the verdict, the recording's fate, the preface, and how often the case ran
	}{
		{want: "pass kept [recorded] 2"},
		{args: `"exit:1"`, want: "fail kept [recorded] 2"},
		{args: `"error:no"`, want: "fail " + dropped},
		{args: `"hold:no"`, want: "hold " + dropped},
		{args: `"blocked"`, want: "fail " + dropped},
		{args: `"out:HOLD: no", "exit:2"`, want: "hold " + dropped},
		{args: `"block:fails", "block:one/holds"`, want: "fail " + dropped},
		{args: `"block:one"`, run: "x/one", want: "pass kept [recorded] 2"},
		{args: `"block:one/fails"`, run: "x/one/other", want: "fail dropped [] 2"},
		{tapes: fakeTapes{recordErr: runner.NotRecordedError("it stays")}, want: "pass  [it stays] 1"},
		{tapes: fakeTapes{recordErr: errors.New("no")}, want: "fail  [] 0"},
		{tapes: fakeTapes{finishErr: errors.New("no")}, want: "fail kept [x.tape is not recorded] 1"},
	} {
		f := newSuite(t, "x_test.tri", `#{ tape = "x.tape", http = { API = "http://example.test" }, args = [`+c.args+`] }`)
		f.Run.Tapes = &c.tapes
		f.filter(c.run, "")
		out := f.only()
		assert.Equal(t, fmt.Sprintf("%v %s %v %d", out.Verdict, c.tapes.finished, out.Preface, f.runtime.calls.Load()), c.want, "%+v", out)
		if c.tapes.recordErr != nil && out.Verdict == verdict.Fail {
			assert.ErrorIs(t, out.Err, c.tapes.recordErr)
		}
		assert.Equal(t, out.Blocked, c.args == `"blocked"`)
	}
}
