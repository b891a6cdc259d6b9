package tapecase

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/tape/httptape"
)

// grace is how long the requests that are under way when a case ends may still take.
const grace = 5 * time.Second

// Begin implements runner.Tapes.
func (s *Suite) Begin(ctx context.Context, call runner.Call) (runner.Call, error) {
	if call.Recording == nil {
		call = withStandIns(call)
	}
	if !HasHTTP(call.Case) {
		call.Session = readsOnly{}
		return call, nil
	}
	call.Select = nil // the tape has the requests of all test blocks
	if recording, ok := call.Recording.(*Recording); ok {
		return recording.begin(call)
	}
	return s.beginReplay(ctx, call)
}

// readsOnly is the session of a tape without `http`, which the embedded runtime plays itself.
type readsOnly struct{}

func (readsOnly) Ready(call runner.Call) (runner.Call, error) {
	if call.Recording != nil {
		return call, needSecrets(call)
	}
	return withStandIns(call), nil // again, as Setup may have passed on an empty variable
}

func (readsOnly) End(err error) error { return err }

func configOf(call runner.Call, servers []httptape.Server) httptape.Config {
	return httptape.Config{
		Servers: servers, Secrets: secretsOf(call),
		Literals: call.ReplaceLiterals, Patterns: call.ReplacePatterns, Identities: call.Case.Extra().Scrub.Identities,
	}
}

// withEndpoints gives the case the variables of its servers, and keeps their ports out of its output.
func withEndpoints(call runner.Call, endpoints []httptape.Endpoint) runner.Call {
	for _, e := range endpoints {
		call.Env = append(slices.Clip(call.Env), e.Name+"="+e.URL())
		call.Work.Scrub(e.URL(), "$"+e.Name)
		call.Work.Scrub(e.Host, "$"+e.Name+"_HOST")
		call.Work.Scrub(url.QueryEscape(e.Host), "$"+e.Name+"_HOST")
	}
	return call
}

func graceful() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), grace) // not the case's own, which may be over
}
