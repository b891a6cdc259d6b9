package usercode

// GrowStack gives a new goroutine the stack that a small case needs, in one step.
// Left alone it would double three times, each time adjusting every frame so far,
// which was a third of such a case's time. Call it first, while there are few frames.
func GrowStack() { withLargeFrame(-1) }

// withLargeFrame is never given an index, so the frame is made and not even cleared.
//
//go:noinline
func withLargeFrame(index int) byte {
	if index < 0 {
		return 0
	}
	var frame [10 << 10]byte // makes it 16 KiB, the largest size that the runtime keeps at hand
	frame[index/2] = 1
	return frame[index]
}
