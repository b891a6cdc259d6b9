package command

import (
	"context"
	"errors"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/proc"
)

// Dialogue returns the dialogue that a `terminal` key describes, or nil without the key.
func Dialogue(key []casefile.Exchange) *proc.Dialogue {
	if key == nil {
		return nil
	}
	exchanges := make([]proc.Exchange, len(key))
	for i, exchange := range key {
		exchanges[i] = proc.Exchange(exchange)
	}
	return proc.NewDialogue(exchanges)
}

// runOnTerminal runs the process of a step that has the key terminal.
func runOnTerminal(ctx context.Context, spec proc.Spec, call runner.Call, watcher *ending.Watcher) (int, error) {
	dialogue := Dialogue(call.Case.StepAt(call.Step).Terminal)
	// A panic or a race report now comes by way of the screen.
	spec.Terminal = &proc.Terminal{Screen: watched(spec.Stdout, watcher), Dialogue: dialogue}
	spec.Stdout, spec.Stderr = nil, nil
	// Without a Stdin the program would read the terminal, and not the empty file.
	if spec.Stdin == nil && call.Keys().StdinFile != "" {
		spec.Stdin = call.Stdin
	}
	exit, err := proc.Run(ctx, spec)
	if errors.Is(err, proc.ErrNoTerminal) {
		return exit, &verdict.HoldError{Cause: "`terminal`: " + proc.ErrNoTerminal.Error()}
	}
	if err != nil {
		return exit, err
	}
	return exit, dialogue.Unfinished()
}
