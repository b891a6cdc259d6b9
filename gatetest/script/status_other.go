//go:build !unix

package script

import "os"

func status(state *os.ProcessState) int { return state.ExitCode() }

// isCrashSignal is false, as a crash is an exit status here.
func isCrashSignal(int) bool { return false }
