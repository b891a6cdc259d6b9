package runner

import (
	"fmt"
	"syscall"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/usercode"
	"github.com/trigate/trigate/transcript"
)

const (
	traceback = "Traceback (most recent call last):\n  File \"tool.py\", line 3\nNameError\n"
	goPanic   = "panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n"
)

var errKilled = &proc.SignalError{Path: "tool", Signal: syscall.SIGKILL}

// summary spells what became of an attempt: each status, with a ! if no update records it.
func summary(a *Attempt) (text string) {
	if a.Err != nil && a.ProgramRan() {
		return "misbehaves"
	}
	if a.Err != nil {
		return "no evidence"
	}
	for i, result := range a.Results {
		text += fmt.Sprint(" ", a.Runs[i].Exit)
		if result.Unrecordable != nil {
			text += "!"
		}
	}
	return text[1:]
}

func TestTheEndingOfAStep(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		keys, stderr string
		exit         int
		err          error
		want         string
	}{
		{``, "error\n", 1, nil, "1"},
		{``, traceback, 1, nil, "1!"},
		{`normalize = ["merge"]`, traceback, 1, nil, "1!"},
		{`scrub = [{ pattern = "Traceback", with = "" }]`, traceback, 1, nil, "1!"},
		{`kind = "refuse"`, traceback, 1, nil, "1!"},
		{`steps = [{ kind = "fault" }, {}, { kind = "crash" }]`, traceback, 1, nil, "1 1! 1"},
		{``, "", 139, nil, "139!"},
		{``, "", 0, errKilled, "misbehaves"},
		{`kind = "fault"`, "", 0, errKilled, "misbehaves"},
		{`kind = "crash"`, "", 0, errKilled, "137"},
		{`kind = "crash"`, "", 0, usercode.ErrRace, "misbehaves"},
		{`kind = "crash"`, "", 0, &proc.StartError{}, "no evidence"},
	} {
		a := attempt(t, with(func(call Call) (Result, error) {
			fmt.Fprint(call.Stderr, row.stderr)
			return Result{Exit: row.exit}, row.err
		}), row.keys)
		assert.Check(t, summary(a) == row.want, "%+v gave %s", row, summary(a))
	}
}

func TestADeclaredPanicIsStoredWithoutItsTrace(t *testing.T) {
	t.Parallel()
	function := func(Call) (Result, error) { return Result{}, &usercode.PanicError{Value: "boom"} }
	process := func(call Call) (Result, error) {
		_, err := fmt.Fprint(call.Stderr, goPanic)
		return Result{Exit: 2, Ending: ending.Classify(2, goPanic)}, err
	}
	for _, b := range []body{function, process} {
		a := attempt(t, with(b), `kind = "crash"`)
		assert.NilError(t, a.Err)
		assert.DeepEqual(t, a.Runs, []transcript.Run{{Exit: 2, Stderr: "panic: boom\n"}})
	}
	assert.Equal(t, attempt(t, with(process), `kind = "fault"`).Runs[0].Stderr, goPanic)
}

func TestASignalNamesTheKindThatWouldAllowIt(t *testing.T) {
	t.Parallel()
	a := attempt(t, with(func(Call) (Result, error) { return Result{}, errKilled }), `kind = "fault"`)
	assert.ErrorIs(t, a.Err, errKilled)
	assert.ErrorContains(t, a.Err, `declare kind = "crash"`)
}

func TestAProgramThatDidNotStartDidNotRun(t *testing.T) {
	t.Parallel()
	assert.Assert(t, !attempt(t, with(func(Call) (Result, error) { return Result{Exit: 127}, nil }), "").ProgramRan())
}

func TestReferee(t *testing.T) {
	t.Parallel()
	signal, _ := ending.OfError(errKilled)
	endings := map[rune]ending.Ending{
		'0': {}, '1': {Status: 1}, 'k': signal,
		't': ending.Classify(1, traceback), 'p': ending.Classify(2, goPanic),
		's': ending.Classify(139, ""), 'n': ending.Classify(127, ""),
	}
	for _, row := range []struct {
		keys, commands string
		stored         bool
		want           string
	}{
		{``, "01", false, "0 1"},
		{``, "0t0", false, "0 1! 0"},
		{``, "s", false, "misbehaves"},
		{``, "s", true, "139!"},
		{``, "p", true, "misbehaves"},
		{``, "n", false, "no evidence"},
		{`kind = "fault"`, "00", false, "misbehaves"},
		{`kind = "fault"`, "0tpsn0", false, "0 1 2 139 127 0"},
		{`kind = "fault"`, "k", true, "misbehaves"},
		{`kind = "crash"`, "01", false, "misbehaves"},
		{`kind = "crash"`, "0k1", false, "0 137 1"},
		{`kind = "crash"`, "kn", false, "no evidence"},
	} {
		a := attempt(t, with(func(call Call) (Result, error) {
			referee := call.Referee(call.Case)
			check := ending.StatusCompared | ending.StderrCompared
			if row.stored {
				check |= ending.StatusStored
			}
			for _, command := range row.commands {
				if err := referee.Judge(endings[command], check); err != nil {
					return Result{}, err
				}
				call.EndRun(Result{Exit: endings[command].Status})
			}
			return Result{}, referee.Close()
		}), row.keys)
		assert.Check(t, summary(a) == row.want, "%+v gave %s", row, summary(a))
	}
}

func TestWhatFollowsTheLastCommandIsKept(t *testing.T) {
	t.Parallel()
	a := attempt(t, with(func(call Call) (Result, error) {
		referee := call.Referee(call.Case)
		call.EndRun(Result{Exit: 137}) // the status of a wait, which is no program's own
		call.EndRun(Result{})
		return Result{Log: "all of it"}, referee.Judge(ending.Classify(1, traceback), ending.StderrCompared)
	}), "")
	assert.Equal(t, summary(a), "137 0!")
	assert.Equal(t, a.Findings().Log, "all of it")
	assert.Assert(t, a.Results[0].Refereed)
}
