package tapecase

import (
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/vault"
)

// newVault returns that of a recording.
func newVault(call runner.Call, program []byte) *vault.Vault {
	return vault.New(call.Case.Redact, string(call.File.Source)+string(program))
}

// unnamed is the stand-in of an inherited variable whose value is an ordinary word. That
// is replaced only in the places of credentials, but a replay must still have the variable.
const unnamed = "trigate-unset"

// recordedSecrets returns the variables to keep off a new tape, and how that lists them.
func recordedSecrets(call runner.Call) (variables []vault.Variable, listed []tape.Variable) {
	all := call.InheritedSecrets()
	for _, name := range call.Case.Secrets {
		all = append(all, secret.Variable{Name: name, Value: envvar.Get(call.Env, name)})
	}
	for _, v := range all {
		// On a tape of reads, a value is hidden in the program's output too, which may spell it by itself.
		if v.Guessed && !hasHTTP(call.Case) && strings.Contains(string(call.File.Source), v.Value) {
			continue
		}
		standIn := unnamed
		if !v.Guessed || !secret.Ordinary(v.Value) {
			standIn = v.StandIn()
			variables = append(variables, vault.Variable{Variable: v, OnTape: standIn})
		}
		// Outside a suite a program has all the user's variables, and most are none of its business.
		if call.Work != nil || !v.Guessed {
			listed = append(listed, tape.Variable{Name: v.Name, StandIn: tape.Text(standIn)})
		}
	}
	return variables, listed
}

// replayedSecrets returns today's values of the variables that a tape has stand-ins for.
func replayedSecrets(call runner.Call, start *tape.Start) (variables []vault.Variable) {
	add := func(name, standIn string) {
		v := secret.Variable{Name: name, Value: envvar.Get(call.Env, name)}
		v.Guessed = !slices.Contains(call.Case.Secrets, name)
		variables = append(variables, vault.Variable{Variable: v, OnTape: standIn})
	}
	for _, v := range start.Secrets {
		if v.StandIn != unnamed {
			add(v.Name, string(v.StandIn))
		}
	}
	// A later tape lists all that it has, and knows any other credential by its place.
	if start.Version < tape.Version3 {
		for _, name := range call.Case.Secrets {
			add(name, "")
		}
	}
	return variables
}

// withStandIns gives each secret that is not set a value, so that a replay needs none.
// An empty one counts as not set, as that is how a CI passes a secret that it withholds.
func withStandIns(call runner.Call, start *tape.Start) runner.Call {
	fill := func(name, standIn string) {
		if envvar.Get(call.Env, name) == "" {
			call.Env = append(slices.Clip(call.Env), name+"="+standIn)
		}
	}
	for _, v := range start.Secrets {
		fill(v.Name, string(v.StandIn))
	}
	for _, name := range call.Case.Secrets {
		fill(name, secret.StandIn(name))
	}
	return call
}

// needSecrets holds a recording that would only keep the server's refusal.
func needSecrets(call runner.Call) error {
	for _, name := range call.Case.Secrets {
		if envvar.Get(call.Env, name) == "" {
			return &verdict.HoldError{Cause: "a recording needs the secret " + name + ", which is not set"}
		}
	}
	return nil
}

// inPlaces replaces the secrets that the answer to a read shows to be such.
func inPlaces(v *vault.Vault, read *tape.Read) *tape.Read {
	if read.Name == "env.get" && len(read.Args) == 1 && len(read.Values) > 0 {
		name, value := string(read.Args[0].Text), string(read.Values[0].Text)
		if !v.Has(name) && v.Names.InVariable(name, value) && v.CanHideEverywhere(value) {
			v.Declare(guessed(name, value))
		}
		if v.Names.Excepts(name) {
			return read
		}
	}
	return read.WithAnswer(func(field, text string) string {
		if kind := v.Names.KindOf(field, text); kind != secret.Public {
			return v.Read(field, v.HideVariables(text), kind)
		}
		return v.InPlaces(text, v.Read)
	})
}

func guessed(name, value string) vault.Variable {
	v := secret.Variable{Name: name, Value: value, Guessed: true}
	return vault.Variable{Variable: v, OnTape: v.StandIn()}
}

// recordedArgs returns a program's arguments without the secrets, also in --password VALUE.
func recordedArgs(v *vault.Vault, args []string) (hidden []tape.Text) {
	flag := ""
	for _, arg := range args {
		text := v.HideVariables(arg)
		if kind := v.Names.KindOf(flag, text); kind != secret.Public && !strings.HasPrefix(arg, "-") {
			text = v.Read(flag, text, kind)
		} else {
			text = v.InPlaces(text, v.Read)
		}
		hidden, flag = append(hidden, tape.Text(v.Hide(text))), ""
		if strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			flag = strings.TrimLeft(arg, "-")
		}
	}
	return hidden
}

// masks take a case's secrets out of a text for its tape, and put them back.
type masks struct{ hide, restore tape.Edit }

// replayMasks returns those for a tape without `http`.
func replayMasks(call runner.Call, start *tape.Start) masks {
	variables := replayedSecrets(call, start)
	if len(variables) == 0 && start.Version < tape.Version3 {
		return masks{}
	}
	v := vault.New(call.Case.Redact, "")
	v.Declare(variables...)
	same := func(text string) string { return text }
	restore := v.Restorer(same)
	return masks{v.Hide, func(text string) string {
		// The tape does not list what a program has merely read. If today's environment has
		// that variable, the program gets its value, from which it may compute something.
		for i := 0; i < len(call.Env) && secret.IsStandIn("", text); i++ {
			name := envvar.Name(call.Env[i])
			value := envvar.Get(call.Env, name)
			isAskedFor := start.Version >= tape.Version3 && secret.IsStandIn(name, text)
			if isAskedFor && !v.Has(name) && v.Names.InVariable(name, value) {
				v.Declare(guessed(name, value))
				restore = v.Restorer(same)
			}
		}
		return restore(text)
	}}
}

// edited returns a program's arguments as a tape has them, or the other way round.
func edited[To, From ~string](texts []From, edit tape.Edit) (to []To) {
	for _, text := range texts {
		to = append(to, To(edit.Apply(string(text))))
	}
	return to
}
