package command

import (
	"context"
	"errors"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/proc"
)

// Dialogue returns the dialogue that a `terminal` key describes, or nil without the key.
func Dialogue(key []header.Exchange) *proc.Dialogue {
	if key == nil {
		return nil
	}
	exchanges := make([]proc.Exchange, len(key))
	for i, exchange := range key {
		exchanges[i] = proc.Exchange(exchange)
	}
	return proc.NewDialogue(exchanges)
}

// runWatched runs the process of a call, on a terminal if its step asks for one.
func runWatched(ctx context.Context, spec proc.Spec, call runner.Call) (exit int, watch *Watcher, err error) {
	dialogue := Dialogue(call.Case.Extra().Step(call.Step).Terminal)
	if dialogue == nil {
		watch = Watch(&spec)
		exit, err = proc.Run(ctx, spec)
		return exit, watch, err
	}
	// A panic or a race report now comes by way of the screen.
	watch = &Watcher{to: spec.Stdout}
	spec.Terminal = &proc.Terminal{Screen: watch, Dialogue: dialogue}
	spec.Stdout, spec.Stderr = nil, nil
	// Without a Stdin the program would read the terminal, and not the empty file.
	if spec.Stdin == nil && namesInputFile(call) {
		spec.Stdin = call.Stdin
	}
	exit, err = proc.Run(ctx, spec)
	if errors.Is(err, proc.ErrNoTerminal) {
		err = &verdict.HoldError{Cause: "`terminal`: " + proc.ErrNoTerminal.Error()}
	} else if err == nil {
		err = dialogue.Unfinished()
	}
	return exit, watch, err
}

func namesInputFile(call runner.Call) bool {
	if steps := call.Case.Steps; len(steps) > 0 {
		return steps[call.Step].StdinFile != ""
	}
	return call.Case.StdinFile != ""
}
