//go:build !unix

package proc

// CheckTerminal returns an error that wraps [ErrNoTerminal] if no program can be given a terminal here.
func CheckTerminal() error { return ErrNoTerminal }
