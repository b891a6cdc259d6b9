package tapecase

import (
	"context"
	"errors"
	"fmt"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/httptape"
)

// A Replay is the session of a case whose HTTP tape answers it.
type Replay struct {
	mode  Mode
	c     *casefile.Case
	http  *httptape.Replay
	reads *tape.Replayer
	close func()
}

func (s *Suite) beginReplay(ctx context.Context, call runner.Call) (runner.Call, error) {
	from, closeTape, err := s.Mode.Open(ctx, call.File, call.Case)
	if err != nil {
		return call, err
	}
	var servers []httptape.Server
	for _, server := range call.Case.Extra().HTTP {
		if variable.MatchString(server.Address) { // which need not be set for a replay
			server.Address = ""
		}
		servers = append(servers, httptape.Server(server))
	}
	r := &Replay{mode: s.Mode, c: call.Case, close: closeTape}
	r.reads, err = from.Replay()
	if err == nil {
		r.http, err = httptape.StartReplay(configOf(call, servers), from)
	}
	if err != nil {
		closeTape()
		return call, s.Mode.Explain(call.Case, err)
	}
	call.Session = r
	return withEndpoints(call, r.http.Endpoints()), nil
}

// Ready implements runner.Session.
func (r *Replay) Ready(call runner.Call) (runner.Call, error) {
	call = withStandIns(call) // again, as Setup may have passed on an empty variable
	r.http.SetSecrets(secretsOf(call))
	return call, nil
}

// Answer returns the recorded answer to an outside read of a .tri program.
func (r *Replay) Answer(asked *tape.Read) (*tape.Read, error) {
	kept, err := r.reads.Answer(asked.Edited(r.http.Hide))
	if err != nil {
		return nil, err
	}
	return kept.Edited(r.http.Restore), nil
}

// End implements runner.Session. Whatever the program made of its answers, the case has a
// result only if the replay completes.
func (r *Replay) End(err error) error {
	defer r.close()
	ctx, cancel := graceful()
	defer cancel()
	out := r.http.Finish(ctx, err != nil)

	readErr := r.reads.Stopped()
	if err == nil {
		readErr = r.reads.EndOfReads()
	}
	var ofReads *tape.Outcome
	switch {
	case errors.As(readErr, &ofReads):
		out, err = worse(out, ofReads), nil // the case's own error only repeats it
	case readErr != nil:
		return readErr
	}
	switch {
	case out.Verdict == tape.Diverged && err != nil: // as text: a hold must not hide the failure
		return r.mode.Explain(r.c, fmt.Errorf("%w\nand then: %s", out, err.Error()))
	case out.Verdict == tape.Completed || err != nil:
		return err
	}
	return r.mode.Explain(r.c, CaseError(out))
}

func worse(a, b *tape.Outcome) *tape.Outcome {
	if b.Verdict < a.Verdict {
		return b
	}
	return a
}
