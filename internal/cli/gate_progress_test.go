package cli

import (
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
)

func TestGateProgress(t *testing.T) {
	a, b := &plan.Leaf{Name: "unit"}, &plan.Leaf{Name: "a-name-too-long-for-the-line"}
	for width, want := range map[int][]string{
		0: {"wait  unit: busy\nrun   unit: forced\nrun   " + b.Name + ": forced\nfail  unit: broke\n"},
		12: {
			"", "wait  unit: busy\n[0/2] ", "run   unit: forced\n[0/2] unit ", "run   " + b.Name + ": forced\n[0/2] unit ",
			"fail  unit: broke\n[1/2] a-nam", "",
		},
	} {
		var out strings.Builder
		p := newGateProgress(&out, 2, width)
		p.Waiting(a, "busy")
		p.Started(a, "forced")
		p.Started(b, "forced")
		p.Ended(gate.Outcome{Leaf: a, Cause: "broke"})
		p.Ended(gate.Outcome{Leaf: b, Stands: true})
		if want := strings.Join(want, eraseLine); out.String() != want {
			t.Errorf("width %d:\n got %q\nwant %q", width, out.String(), want)
		}
	}
}
