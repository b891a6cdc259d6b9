package tapecase

import (
	"slices"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/httptape"
)

func secretsOf(call runner.Call) (secrets []httptape.Secret) {
	for _, name := range call.Case.Secrets {
		secrets = append(secrets, httptape.Secret{Name: name, Value: envvar.Get(call.Env, name)})
	}
	return secrets
}

// withStandIns gives each secret that is not set a value, so that a replay needs none.
// An empty one counts as not set, as that is how a CI passes a secret that it withholds.
func withStandIns(call runner.Call) runner.Call {
	for _, s := range secretsOf(call) {
		if s.Value == "" {
			call.Env = append(slices.Clip(call.Env), s.Name+"="+secret.StandIn(s.Name))
		}
	}
	return call
}

// needSecrets holds a recording that would only keep the server's refusal.
func needSecrets(call runner.Call) error {
	for _, s := range secretsOf(call) {
		if s.Value == "" {
			return &verdict.HoldError{Cause: "a recording needs the secret " + s.Name + ", which is not set"}
		}
	}
	return nil
}

// masks take a case's secrets out of a text for its tape, and put them back.
type masks struct{ hide, restore tape.Edit }

// masksOf returns those of a call, which are nil if it has no secrets.
func masksOf(call runner.Call) masks {
	var out, back []string
	for _, s := range secretsOf(call) {
		out = append(out, s.Pairs()...)
		if s.Value != "" {
			back = append(back, secret.StandIn(s.Name), s.Value)
		}
	}
	if out == nil {
		return masks{}
	}
	return masks{secret.NewReplacer(out...).Replace, secret.NewReplacer(back...).ReplaceInStyle}
}

// edited returns a program's arguments as a tape has them, or the other way round.
func edited[To, From ~string](texts []From, edit tape.Edit) (to []To) {
	for _, text := range texts {
		to = append(to, To(edit.Apply(string(text))))
	}
	return to
}
