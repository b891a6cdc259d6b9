package tapecase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/httptape"
	"github.com/trigate/trigate/internal/tape/vault"
)

// A Replay is the session of a run that a tape answers. Whatever the program makes of
// those answers, its case has a result only if the replay completes.
type Replay struct {
	tape  *tape.Tape
	reads *tape.Replayer
	masks masks

	// A tape without `http` judges one run of a program.
	program string
	stop    context.CancelCauseFunc
	outcome *tape.Outcome // nil until the run has a verdict
	aborted error

	http    *httptape.Replay // nil without `http`
	conceal func(...secret.Variable)

	// These are set in a suite.
	advice string // what to do about a divergence
	close  func()
}

// NewReplay returns the Session for a call that replays one run outside any suite.
func NewReplay(from *tape.Tape) (*Replay, error) {
	if from.Start.HTTP != nil {
		return nil, fmt.Errorf("%s is the HTTP tape of a case, and only tri test or go test replays it", from.Name())
	}
	return &Replay{tape: from}, nil
}

func (s *Suite) beginReplay(ctx context.Context, call runner.Call) (runner.Call, error) {
	from, closeTape, err := s.open(ctx, call.File, call.Case)
	if err != nil {
		return call, err
	}
	r := &Replay{tape: from, advice: s.Mode.advice(call.Case), close: closeTape}
	call, err = r.begin(withStandIns(call, &from.Start))
	if err != nil {
		closeTape()
		return call, r.explain(err)
	}
	call.Session = r
	return call, nil
}

func (r *Replay) begin(call runner.Call) (_ runner.Call, err error) {
	if !hasHTTP(call.Case) {
		if r.tape.Start.HTTP != nil {
			const format = "%s was recorded with `http`: add that key, or record the tape anew"
			return call, call.Case.Errorf("tape", format, r.tape.Name())
		}
		return call, nil
	}
	// The reads of all steps are one sequence, so this replayer serves every run.
	r.reads, err = r.tape.Replay()
	if err != nil {
		return call, err
	}
	v := vault.New(call.Case.Redact, "")
	v.Declare(replayedSecrets(call, &r.tape.Start)...)
	r.conceal = call.Conceal
	r.http, err = httptape.StartReplay(configOf(call, replayedServers(call.Case), v), r.tape)
	if err != nil {
		return call, err
	}
	r.masks = masks{r.http.Hide, r.http.Restore}
	return withEndpoints(call, r.http.Endpoints()), nil
}

// Ready implements runner.Session.
func (r *Replay) Ready(call runner.Call) (runner.Call, error) {
	call = withStandIns(call, &r.tape.Start) // again, as Setup may have passed on an empty variable
	if r.http == nil {
		return call, r.compareArgs(call)
	}
	r.http.Declare(replayedSecrets(call, &r.tape.Start))
	return call, nil
}

// compareArgs compares the header's args with those that the tape was recorded with. A
// header need not repeat those of a run in the field.
func (r *Replay) compareArgs(call runner.Call) error {
	c, start := call.Case, &r.tape.Start
	kept := start.Args
	if start.Case != nil {
		kept = start.Case.Args
	} else if len(c.Args) == 0 {
		return nil
	}
	if slices.Equal(kept, edited[tape.Text](c.Args, replayMasks(call, start).hide)) {
		return nil
	}
	reason := c.Errorf("args", "the arguments differ\n  tape:   %q\n  replay: %q", kept, c.Args)
	return &tape.Outcome{Verdict: tape.Diverged, Reason: reason.Error()}
}

// StartRun is called before a .tri program runs, which stop must be able to end.
func (r *Replay) StartRun(run *Run, stop context.CancelCauseFunc) (err error) {
	if r.http != nil {
		return nil
	}
	r.reads, err = r.tape.Replay()
	if err != nil {
		return err
	}
	r.masks, r.program, r.stop = replayMasks(run.Call, &r.tape.Start), run.Program.Path, stop
	run.Mask, run.Args = r.masks.hide, edited[string](r.tape.Start.Args, r.masks.restore)
	r.stopIfSpent()
	return nil
}

// Answer returns the read on the tape that answers the one that is asked. An error ends the run.
func (r *Replay) Answer(asked *tape.Read) (*tape.Read, error) {
	if r.http != nil {
		asked.State = ""
	}
	kept, err := r.reads.Answer(asked.Edited(r.masks.hide))
	var out *tape.Outcome
	if errors.As(err, &out) {
		return nil, caseError(out)
	}
	if err != nil {
		return nil, err
	}
	r.stopIfSpent()
	return kept.Edited(r.masks.restore), nil
}

// stopIfSpent ends the run soon after the last read of an unfinished tape. It can
// prove no more, and the recorder may have been killed because it never ends.
func (r *Replay) stopIfSpent() {
	if out := r.reads.Spent(); out != nil && r.http == nil {
		r.stop(caseError(out))
	}
}

// EndRun judges a run, given its error and how it ended, which is nil unless it did so by
// itself. It returns the outcome if there is one yet, and the error that the run is to have.
func (r *Replay) EndRun(ctx context.Context, end *tape.End, runErr error) (out *tape.Outcome, err error) {
	// Rule 1: an HTTP tape is judged when its case ends.
	if r.http != nil {
		return nil, runErr
	}
	// Rule 2: a read that the tape did not answer has decided it, or the file has failed.
	stopped := r.reads.Stopped()
	if errors.As(stopped, &r.outcome) {
		return r.outcome, nil
	}
	if stopped != nil {
		return nil, stopped
	}
	// Rule 3: a run that was cut short has no verdict. Unless its time ran out, an edited
	// answer may be to blame.
	if end == nil && ctx.Err() != nil {
		return nil, runErr
	}
	if end == nil {
		return nil, fmt.Errorf("%w (replaying %s)", runErr, r.reads.Place())
	}
	// Rule 4: otherwise the end must be that on the tape.
	r.outcome, err = r.reads.End(r.program, *end)
	return r.outcome, cmp.Or(err, runErr)
}

// Abort returns the error for a run whose replay did not complete. End returns it too, so a
// wrapper around the runtime cannot hide it.
func (r *Replay) Abort(out *tape.Outcome) error {
	r.aborted = cmp.Or(r.aborted, caseError(out))
	return caseError(out)
}

// Outcome returns how a tape without `http` was replayed, given the run's error.
func (r *Replay) Outcome(runErr error) (*tape.Outcome, error) {
	if r.outcome == nil {
		return nil, cmp.Or(runErr, errors.New("the program did not run, so nothing was replayed"))
	}
	return r.outcome, nil
}

// End implements runner.Session.
func (r *Replay) End(caseErr error) error {
	defer r.close()
	if r.http != nil {
		return r.explain(r.endHTTP(caseErr))
	}
	if caseErr != nil {
		return r.explain(caseErr)
	}
	_, err := r.Outcome(nil)
	return r.explain(cmp.Or(err, r.aborted))
}

// endHTTP returns the case's error, given the one that it has so far.
func (r *Replay) endHTTP(caseErr error) error {
	ctx, cancel := graceful()
	defer cancel()
	out := r.http.Finish(ctx, caseErr != nil)
	r.http.WithVault(func(v *vault.Vault) { r.conceal(v.Learnt()...) })

	// Rule 1: the worse of requests and reads counts. A case that failed early need not
	// have made all its reads, and if one of them stopped it, its error only repeats that.
	readErr := r.reads.Stopped()
	if caseErr == nil {
		readErr = r.reads.EndOfReads()
	}
	var ofReads *tape.Outcome
	if errors.As(readErr, &ofReads) {
		if ofReads.Verdict < out.Verdict {
			out = ofReads
		}
		return caseError(out)
	}
	if readErr != nil {
		return readErr
	}
	// Rule 2: a divergence comes before the failure that it has probably caused.
	if caseErr != nil && out.Verdict == tape.Diverged {
		return andThen(out, caseErr)
	}
	// Rule 3: any other failure outranks the hold of a tape that is too short.
	if caseErr != nil || out.Verdict == tape.Completed {
		return caseErr
	}
	return caseError(out)
}

// explain adds to the error of a replay that has diverged what can be done about it.
func (r *Replay) explain(err error) error {
	if !errors.As(err, new(*tape.Outcome)) {
		return err
	}
	return &runner.DivergenceError{Err: err, Advice: r.advice}
}

func (m Mode) advice(c *casefile.Case) string {
	switch {
	case c.TapeDigest != "" || m.Command == "": // it cannot be recorded anew
		return ""
	case m.Record && hasHTTP(c):
		return "the tape is new, so the requests vary from run to run: " +
			"add a `scrub` for what varies, list it in `secrets`, or take what is no secret out with `redact`"
	case m.Record:
		return "the tape is new, so something varies that it does not have: bind such a function with Outside, " +
			"or take what is no secret out with `redact`"
	}
	return "if the change is meant, record the tape anew with " + m.Command
}

// Verdict returns what a replay's verdict counts as: only completed is a pass.
func Verdict(v tape.Verdict) verdict.Verdict {
	switch v {
	case tape.Completed:
		return verdict.Pass
	case tape.Diverged:
		return verdict.Fail
	default:
		return verdict.Hold
	}
}

// caseError returns the error with which a replay that did not complete ends its case.
func caseError(out *tape.Outcome) error {
	if Verdict(out.Verdict) == verdict.Hold {
		return &verdict.HoldError{Cause: out.Error()}
	}
	return out
}

// andThen adds a case's error to the tape's as text only, since a hold must not hide a failure.
func andThen(tapeErr, caseErr error) error {
	return fmt.Errorf("%w\nand then: %s", tapeErr, caseErr.Error())
}
