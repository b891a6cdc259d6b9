//go:build !unix

package proc

import "os"

func brokenPipe() []os.Signal { return nil }

func pipeSignal(os.Signal) (isPipe, isOurs bool) { return false, false }
