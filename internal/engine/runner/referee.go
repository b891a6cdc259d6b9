package runner

import (
	"io"
	"sync/atomic"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/ending"
)

// A Referee applies one kind to several commands, each with a status of its own. A
// command's status cannot show a crash, since it may be that of one program among
// many, so the runtime brings each program's ending here. It is safe for concurrent use.
type Referee struct {
	keys      *casefile.Case
	attempt   *Attempt
	fulfilled atomic.Bool
}

// Referee returns the Referee of the kind in keys, which are the case's or a block's.
// From then on the engine leaves the call's kind to it.
func (c Call) Referee(keys *casefile.Case) *Referee {
	c.attempt.refereed = true
	return &Referee{keys: keys, attempt: c.attempt}
}

// Judge returns an error if a program's ending fails the case. If the ending only
// stops a recording, the engine learns of that with the next run that ends.
func (r *Referee) Judge(end ending.Ending, check ending.Check) error {
	ruling := end.Under(r.keys.Kind, check)
	if ruling == ending.Forbidden && end.Class == ending.NotStarted {
		return end.Err() // no evidence about the program, so not of a known bug either
	}
	if ruling == ending.Forbidden {
		return Misbehaviour(end.Err())
	}
	if ruling == ending.Unrecordable {
		r.attempt.unrecordable.CompareAndSwap(nil, &end)
	}
	if end.Fulfils(r.keys.Kind) {
		r.fulfilled.Store(true)
	}
	return nil
}

// Close returns an error if the kind has announced a failure or a crash that never came.
func (r *Referee) Close() error {
	kind := r.keys.Kind
	if kind == "" || r.fulfilled.Load() {
		return nil
	}
	what := "failed"
	if kind == casefile.Crash {
		what = "crashed"
	}
	return Misbehaviour(r.keys.Errorf("kind", "nothing %s, but kind = %q says that something does", what, kind))
}

// endStep ends the run of a call that is one program, and rules on its ending. It
// returns the call's error, unless that is a crash which the step's kind allows.
func (a *Attempt) endStep(call Call, result Result, err error) error {
	kind := call.Keys().Kind
	death, isCrash := ending.OfError(err)
	switch {
	case isCrash && death.Under(kind, ending.AllChecked) == ending.Allowed:
		result.Exit, result.Ending, err = death.Status, death, nil
		_, _ = io.WriteString(call.Stderr, death.LastWords) // finish reports a crossed limit
	case isCrash:
		err = death.Err()
	}
	run := a.takeRun(result)
	// Go code has no process to watch, and a wrapper may give a status of its own.
	if result.Ending.Class == ending.Exited && err == nil {
		stderr := run.Stderr
		if a.merged {
			stderr = run.Stdout
		}
		result.Ending = ending.OfFunction(result.Exit, stderr)
	}
	result.Ending.Status = result.Exit
	if result.Ending.Under(kind, ending.AllChecked) != ending.Allowed {
		end := result.Ending
		result.Unrecordable = &end
	}
	if kind == casefile.Crash && result.Ending.Class == ending.Crashed {
		run.Stdout, run.Stderr = ending.WithoutTrace(run.Stdout), ending.WithoutTrace(run.Stderr)
	}
	a.Runs, a.Results = append(a.Runs, run), append(a.Results, result)
	return err
}
