package gotest

import (
	"sync"
	"testing"
)

// MarkSkipped makes a test end as a skip, unless it fails. Unlike SkipNow, it returns.
// In a Cleanup function, SkipNow would drop the report of the test and of all its parallel
// subtests.
func MarkSkipped(t testing.TB) { //nolint:thelper // it prints no position
	var skipper sync.WaitGroup
	skipper.Go(t.SkipNow) // which ends only that goroutine
	skipper.Wait()
}
