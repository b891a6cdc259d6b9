package gate

import (
	"fmt"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

const documentVersion = 1

// document is what --json prints: a list has declared leaves and no verdict.
type document[L outcomeJSON | *plan.Leaf] struct {
	Version int           `json:"version"`
	Verdict string        `json:"verdict,omitempty"`
	Commit  string        `json:"commit,omitempty"`
	Leaves  []L           `json:"leaves"`
	Unasked []string      `json:"unasked,omitempty"`
	Ignored []outcomeJSON `json:"ignored,omitempty"`
}

type outcomeJSON struct {
	Name    string          `json:"name"`
	Host    string          `json:"host,omitempty"`
	Claim   string          `json:"claim,omitempty"`
	Verdict verdict.Verdict `json:"verdict"`
	Cause   string          `json:"cause,omitempty"`
	Flaky   string          `json:"flaky,omitempty"`
	Stands  bool            `json:"stands,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	Ran     *record.Ran     `json:"ran,omitempty"`
	Seconds float64         `json:"seconds"`
	Totals  *report.Totals  `json:"totals,omitempty"`
	Log     string          `json:"log,omitempty"`
	Tail    []string        `json:"tail,omitempty"`
	Receipt string          `json:"receipt,omitempty"`
}

func printJSON(a *app.App, s summary) error {
	return app.PrintJSON(a.Stdout, document[outcomeJSON]{
		Version: documentVersion, Verdict: gate.Worst(s.Outcomes).String(), Commit: s.Commit,
		Leaves: outcomesJSON(s.Outcomes), Unasked: s.Unasked, Ignored: outcomesJSON(s.Ignored),
	})
}

func outcomesJSON(outcomes []gate.Outcome) (leaves []outcomeJSON) {
	for _, o := range outcomes {
		leaf := outcomeJSON{
			Name: o.Leaf.Name, Host: o.Host, Claim: o.Leaf.Claim,
			Verdict: o.Verdict, Cause: o.Cause, Flaky: o.Flaky, Stands: o.Stands, Reason: o.Reason,
		}
		if r := o.Record; r != nil {
			leaf.Ran, leaf.Seconds, leaf.Totals, leaf.Log = r.Ran, r.Seconds, r.Totals, nearPath(o.RunDir.Log())
		}
		if o.Verdict == verdict.Pass {
			leaf.Receipt = nearPath(o.RunDir.Receipt())
		} else {
			leaf.Tail = o.Tail(tailLines)
		}
		leaves = append(leaves, leaf)
	}
	return leaves
}

func listLeaves(a *app.App, leaves []*plan.Leaf, asJSON bool) error {
	if asJSON {
		return app.PrintJSON(a.Stdout, document[*plan.Leaf]{Version: documentVersion, Leaves: leaves})
	}
	for _, leaf := range leaves {
		fmt.Fprintln(a.Stdout, leaf.Name)
	}
	return nil
}
