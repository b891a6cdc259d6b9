package golang

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestClockRunsOnlyWhileTestsDo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expired := make(chan error, 1)
		w := newGoWatch(10*time.Second, func(err error) { expired <- err })
		after := func(seconds int, action, pkg, test string) {
			time.Sleep(time.Duration(seconds) * time.Second)
			line := fmt.Appendf(nil, `{"Action":%q,"Package":%q,"Test":%q}`+"\n", action, pkg, test)
			_, _ = w.Write(line[:9])
			_, _ = w.Write(line[9:])
		}
		after(7200, "start", "one", "")
		after(9, "fail", "one", "")
		after(60, "start", "two", "")
		after(1, "start", "three", "")
		after(1, "pass", "three", "")
		after(8, "pass", "two", "TestA")
		if len(expired) > 0 || w.longest != 9*time.Second || fmt.Sprint(w.failed) != "[one]" {
			t.Fatalf("expired %d times; longest %v, failed %v", len(expired), w.longest, w.failed)
		}
		if err := <-expired; err.Error() != "the tests did not end within 10s" {
			t.Errorf("got %v", err)
		}
	})
}
