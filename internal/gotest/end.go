package gotest

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"
)

// field returns a pointer to an unexported field of a test, or nil if it has none of that type.
func field[T any](t testing.TB, name string) *T { //nolint:thelper // it prints no position
	switch t.(type) {
	case *testing.T, *testing.B, *testing.F:
		if f := reflect.ValueOf(t).Elem().FieldByName(name); f.IsValid() && f.Type() == reflect.TypeFor[T]() {
			return (*T)(unsafe.Pointer(f.UnsafeAddr()))
		}
	}
	return nil
}

// Owner returns the test that t reports to: t itself, unless synctest has made it for a bubble.
func Owner(t testing.TB) testing.TB { //nolint:thelper // it prints no position
	if inBubble := field[bool](t, "isSynctest"); inBubble == nil || !*inBubble {
		return t
	}
	// The parent is the part that all kinds of test have in common, with which a T starts.
	return (*testing.T)(reflect.ValueOf(t).Elem().FieldByName("parent").UnsafePointer())
}

// AtEnd calls f when all else of a test is over, and tells it whether the test has passed. Unlike
// t.Cleanup, that is also after the clean-ups that came before, in which a mock fails its test.
func AtEnd(t testing.TB, f func(passed bool)) { //nolint:thelper // it prints no position
	end := func() { f(!t.Failed() && !t.Skipped() && !isPanicking()) }
	mu, cleanups := field[sync.RWMutex](t, "mu"), field[[]func()](t, "cleanups")
	if mu == nil || cleanups == nil {
		t.Cleanup(end)
		return
	}
	mu.Lock()
	defer mu.Unlock()
	*cleanups = slices.Insert(*cleanups, 0, end)
}

// isPanicking is needed since a test that panics is marked as failed only after its clean-ups.
func isPanicking() bool {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		if frame.Function == "runtime.gopanic" || !more {
			return frame.Function == "runtime.gopanic"
		}
	}
}

// Started returns when the process began, by the real clock.
func Started() time.Time { return started }

// Now returns the time by the real clock, but no earlier than Started. In a synctest bubble,
// time.Now is in the year 2000.
func Now() time.Time {
	if now := time.Now(); now.After(started) {
		return now
	}
	return started
}
