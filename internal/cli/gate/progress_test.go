package gate

import (
	"regexp"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
)

func TestGateProgress(t *testing.T) {
	a, b, c := &plan.Leaf{Name: "unit"}, &plan.Leaf{Name: "vet"}, &plan.Leaf{Name: "lint"}
	var out strings.Builder
	p := startProgress(&out, 3, 0)
	defer p.Stop()
	p.Waiting(a, "busy")
	p.Started(a, "forced")
	p.Started(b, "forced")
	p.Ended(gate.Outcome{Leaf: a, Cause: "broke"})
	p.Ended(gate.Outcome{Leaf: c, Stands: true})
	if want := "wait  unit: busy\nrun   unit: forced\nrun   vet: forced\nfail  unit: broke\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
	if got := p.liveLine(); !regexp.MustCompile(`^\[2/3\] vet \w+s$`).MatchString(got) {
		t.Errorf("the live line is %q", got)
	}
}

func TestGateTableAlignsWideCharacters(t *testing.T) {
	var out strings.Builder
	outcomes := []gate.Outcome{{Leaf: &plan.Leaf{Name: "単体試験"}}, {Leaf: &plan.Leaf{Name: "vet"}}}
	summary{Verification: gate.Verification{Outcomes: outcomes}}.print(&out)
	if want := "leaf      verdict  time\n単体試験  fail     -\nvet       fail     -\ngate: fail (2 fail)\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}
