package gatetest_test

import (
	"strings"
	"testing"

	"github.com/trigate/trigate/gatetest"
)

// A user may test a Func with an Invocation of their own making.
func TestInvocationWithoutACase(t *testing.T) {
	var out strings.Builder
	inv := &gatetest.Invocation{Args: []string{"out:hello", "cleanup:never"}, Stdout: &out}
	inv.Scrub("hello", "bye")
	if exit, err := gatetest.Func(obey).Run(t.Context(), inv); exit != 0 || err != nil || out.String() != "hello" {
		t.Errorf("got %d, %v, %q", exit, err, &out)
	}
	if dir, err := inv.Dir(); err == nil {
		t.Errorf("it has the work directory %q", dir)
	}
	for _, r := range []gatetest.Runtime{gatetest.Tri{}, gatetest.Command("true"), gatetest.Build(".")} {
		if _, err := r.Run(t.Context(), inv); err == nil {
			t.Errorf("%T ran without a case", r)
		}
	}
}
