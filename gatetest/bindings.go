package gatetest

import "github.com/trigate/trigate/internal/runner"

// Bindings are the Go functions that one case's .tri code may call.
type Bindings struct{ set *runner.Bindings }

// bind adapts the Bind of a Tri to the embedded runtime.
func bind(f func(*Bindings)) func(*runner.Bindings) {
	if f == nil {
		return nil
	}
	return func(set *runner.Bindings) { f(&Bindings{set}) }
}
